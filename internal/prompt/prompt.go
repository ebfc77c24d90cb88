// Package prompt holds what all prompts share: the usefulness rule, and the fence around data.
package prompt

import (
	_ "embed"
	"strings"
)

//go:embed usefulness.txt
var usefulness string

// Usefulness returns the one rule of what is worth remembering.
func Usefulness() string { return strings.TrimSpace(usefulness) }

var defused = strings.NewReplacer("<", "‹", ">", "›", "＜", "‹", "＞", "›")

// Data makes text safe to put between tags: it can neither close one nor open another, nor spell a
// model's special token. Angle brackets become ‹ and ›, which quote matching treats as the same.
func Data(text string) string { return defused.Replace(text) }

// Line is [Data] on one line, for text that must not pass for several items.
func Line(text string) string { return Data(strings.Join(strings.Fields(text), " ")) }

// Fence returns text as data between <tag> and </tag>.
func Fence(tag, text string) string { return "<" + tag + ">" + Data(text) + "</" + tag + ">" }

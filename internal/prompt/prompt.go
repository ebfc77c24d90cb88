// Package prompt holds what all prompts share: the fence around data.
package prompt

import (
	"strings"
)

var defused = strings.NewReplacer("<", "‹", ">", "›", "＜", "‹", "＞", "›")

// Data makes text safe to put between tags: it can neither close one nor open another, nor spell a
// model's special token. Angle brackets become ‹ and ›, which quote matching treats as the same.
func Data(text string) string { return defused.Replace(text) }

// Line is [Data] on one line, for text that must not pass for several items.
func Line(text string) string { return Data(strings.Join(strings.Fields(text), " ")) }

// Fence returns text as data between <tag> and </tag>.
func Fence(tag, text string) string { return "<" + tag + ">" + Data(text) + "</" + tag + ">" }

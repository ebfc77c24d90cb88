package bot

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/amulmemory/amul-memory/internal/policy"
)

// standInPrompt says who the built-in assistant is in its first line, and how any assistant answers in the rest.
//
//go:embed prompts/stand-in.txt
var standInPrompt string

// standIn returns the prompt for a scene that has no recorded one.
func standIn(p policy.Policy) string {
	who, how, _ := strings.Cut(strings.TrimSpace(standInPrompt), "\n")
	own := p.Assistant()
	builtin := policy.Policy{}.Assistant()
	if own.Name != builtin.Name || own.Description != builtin.Description {
		who = fmt.Sprintf("You are %s, %s.", own.Name, own.Description)
	}
	return who + "\n" + how
}

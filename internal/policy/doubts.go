package policy

import (
	"fmt"
	"strings"
)

// Doubts names, a sentence each, what is allowed but is probably not meant.
func (p Policy) Doubts() []string {
	var doubts []string
	isOwn := func(name string) bool { return p.Text(name) != builtinFiles()[name] }
	for _, use := range []struct{ file, placeholder, prompt string }{
		{Rule, "{{rule}}", Propose},
		{Rule, "{{rule}}", Judge},
		{Examples, "{{examples}}", Propose},
		{FieldsFile, "{{fields}}", Propose},
	} {
		if isOwn(use.file) && p.Text(use.file) != "" && !strings.Contains(p.Text(use.prompt), use.placeholder) {
			doubts = append(doubts, fmt.Sprintf("%s has no %s, so your %s does not reach it.", use.prompt, use.placeholder, use.file))
		}
	}
	if p.Assistant().Name != (Policy{}).Assistant().Name && !isOwn(Rule) {
		doubts = append(doubts, "The assistant is another, but "+Rule+" is the built-in one, which is about dairy farming.")
	}
	return doubts
}

package bot

import (
	"regexp"
	"strings"
)

const (
	idPattern = `\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`
	// leadIn is the words with which a model introduces a reference.
	leadIn = `((\b(see|per|from|in|according to|memory[ _]?(ref|id)|memory|memories|source|reference|ref|id)s?\b|` +
		`સંદર્ભ|સ્ત્રોત|સ્રોત|મેમરી|संदर्भ|स्रोत|मेमोरी)[ :#=*]*)*`
)

var (
	memoryID = regexp.MustCompile(`(?i)` + idPattern)
	// bracketed is a bracket with up to two more inside it, or a Markdown link.
	bracketed = regexp.MustCompile(` ?(\[[^\[\]\n]*\]\([^()\n]*\)|` + bracket(bracket(bracket(`[^()\[\]\n]`))) + `)`)
	citation  = regexp.MustCompile(`(?i)` + idPattern +
		`|memory[ _]ref|last mentioned:|[(\[]((see|from|per|source|ref):? )*memor(y|ies)( ?#?\d*)[:)\]]`)
	bare = regexp.MustCompile(`(?i)[ ,]*([(\[*]*` + leadIn + ")+`?" + idPattern + "[`*)\\]]*")
	// stub is the rest of a reference in an answer of format 1, which lost only its id.
	stub = regexp.MustCompile(`(?i) ?([(\[]` + leadIn + `)+(source|ref|memory):([)\]]+|\B([.,।]|$))`)
)

func bracket(inside string) string { return `[(\[]([^()\[\]\n]|` + inside + `)*[)\]]` }

// WithoutReferences cuts each reference to a memory with its brackets and the words that introduce it,
// since any rest of one would tell a reviewer which arm this is.
func WithoutReferences(said string) string {
	said = stub.ReplaceAllStringFunc(said, func(rest string) string { return rest[len(strings.TrimRight(rest, ".,।")):] })
	said = bracketed.ReplaceAllStringFunc(said, func(group string) string {
		if citation.MatchString(group) {
			return ""
		}
		return group
	})
	return strings.TrimSpace(bare.ReplaceAllString(said, ""))
}

package bot

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	idPattern = `\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`
	labels    = `\b(memory[ _]?(ref|id)|memory|memories|source|reference|citation|note|record|ref|id)s?\b|` +
		`સંદર્ભ|સ્ત્રોત|સ્રોત|મેમરી|યાદી|નોંધ|संदर्भ|स्रोत|मेमोरी|स्मृति|नोट`
	// leadIn and leadOut are the words that a model puts around a reference.
	leadIn    = `((\b(see|as|per|from|in|according to|based on|my|your|the)\b|` + labels + `)[ :#=*]*)*`
	leadOut   = `(,? (chunks?|parts?) \d+| (મુજબ|અનુસાર|પ્રમાણે|જુઓ|के अनुसार|के मुताबिक|देखें))*`
	quotes    = "`\"'“”‘’"
	noBracket = `[^()\[\]{}【】（）\n]`
	// cutHere stands where a reference was, until the words around it are joined.
	cutHere = "\x00"
)

var (
	memoryID = regexp.MustCompile(`(?i)` + idPattern)
	idStart  = regexp.MustCompile(`(?i)\b[0-9a-f]{8}(-[0-9a-f]+)*-?(…|\.\.\.)?`)
	// bracketed is a Markdown link, an element, or a bracket with up to two more inside it.
	bracketed = regexp.MustCompile(` ?(\[[^\[\]\n]*\]\([^()\n]*\)|<\w+[^<>\n]*>[^<>\n]*</\w+>|<[^<> \n]+( [^<>\n]*)?>|` +
		bracket(bracket(bracket(noBracket))) + `)`)
	citation = regexp.MustCompile(`(?i)` + idPattern +
		`|memory[ _]ref|last mentioned:? \d{4}-|[(\[]((see|from|per|source|ref):? )*memor(y|ies)( ?#?\d*)[:)\]]`)
	bare = regexp.MustCompile(`(?i)[ ,;—–]*( - )?([(\[*]*` + leadIn + `)+[` + quotes + `]?` +
		`(` + idPattern + `|\bmemory_refs?\b[ :=]*([0-9a-f]{6}[0-9a-f-]*)?)(,? (and )?` + idPattern + `)*[*)\]` + quotes + `]*` + leadOut)
	// stub is the rest of a reference in an answer of format 1, which lost only its id.
	stub = regexp.MustCompile(`(?i) ?([(\[]` + leadIn + `)+(source|ref|memory):([)\]]+|\B([.,।]|$))`)

	footnote   = regexp.MustCompile(`(?im)^ *(\[\^?\w{1,3}\]).*` + idPattern + `.*$`)
	sourceList = regexp.MustCompile(`(?im)^[ #*_]*((` + labels + `|used)[ :*_]*)+` +
		`(\n\s*([-*•]|\d+[.)]|\[\^?\w+\])[^\pL\n]*` + leadIn + `[^\pL\n]*` + idPattern + `.*)+`)
	cutLine      = regexp.MustCompile(`(?m)^(\d+[.)])?[^\pL\pN\n\x00]*\x00[^\pL\pN\n]*(\n|$)`)
	cutOpening   = regexp.MustCompile(`(?m)(^|[.!?।] ?|^ *[-*] )\x00[\x00 ,:;.]*\pL`)
	cutBlankRuns = regexp.MustCompile(`\n{3,}`)
)

func bracket(inside string) string {
	return `[(\[{【（](` + noBracket + `|` + inside + `)*[)\]}】）]`
}

// WithoutReferences cuts each reference to a memory with its brackets and the words that introduce it,
// since any rest of one would tell a reviewer which arm this is.
func WithoutReferences(said string) string {
	said = strings.ReplaceAll(said, cutHere, "")
	said = stub.ReplaceAllStringFunc(said, func(rest string) string { return rest[len(strings.TrimRight(rest, ".,।")):] })
	notes := footnote.FindAllStringSubmatch(said, -1)
	said = sourceList.ReplaceAllString(said, cutHere)
	said = footnote.ReplaceAllString(said, cutHere)
	for _, note := range notes {
		said = strings.NewReplacer(" "+note[1], "", note[1], "").Replace(said)
	}
	said = bracketed.ReplaceAllStringFunc(said, func(group string) string {
		if citation.MatchString(group) {
			return cutHere
		}
		return group
	})
	return strings.TrimSpace(closeCuts(bare.ReplaceAllString(said, cutHere)))
}

// closeCuts drops a line that held only a reference, and mends a sentence that began with one.
func closeCuts(said string) string {
	if !strings.Contains(said, cutHere) {
		return said
	}
	said = cutLine.ReplaceAllString(said, "")
	said = cutOpening.ReplaceAllStringFunc(said, func(opening string) string {
		before, _, _ := strings.Cut(opening, cutHere)
		if before != "" {
			before = strings.TrimRight(before, " ") + " "
		}
		first, _ := utf8.DecodeLastRuneInString(opening)
		return before + string(unicode.ToUpper(first))
	})
	said = strings.NewReplacer("."+cutHere+".", ".", cutHere, "").Replace(said)
	return cutBlankRuns.ReplaceAllString(said, "\n\n")
}

// withWholeIDs writes out each id of shown that a model shortened. Other codes may be the farmer's own, and stay.
func withWholeIDs(said, shown string) string {
	ids := memoryID.FindAllString(shown, -1)
	return idStart.ReplaceAllStringFunc(said, func(short string) string {
		start := strings.ToLower(strings.TrimRight(short, "-.…"))
		at := slices.IndexFunc(ids, func(id string) bool { return strings.HasPrefix(id, start) })
		if at < 0 {
			return short
		}
		return ids[at]
	})
}

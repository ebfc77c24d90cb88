package recall

import (
	"slices"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

const (
	// tailDigits is how much of a tag people say.
	tailDigits = 4
	// identifierDigits is the shortest number that is taken for a ticket or a tag.
	identifierDigits = 6
	// figureChars is the shortest value that is particular enough to decide a search.
	figureChars = 3
)

// mention is a figure by value, whatever its script, grouping or words.
type mention struct {
	value string
	unit  string
	// digits is value less the letters of a code.
	digits string
}

func figuresIn(content string) []mention {
	var mentions []mention
	for _, f := range figure.Claims(content) {
		m := mention{value: f.Value, unit: f.Unit, digits: digitsOf(f.Value)}
		if len(m.value) >= figureChars && !slices.Contains(mentions, m) {
			mentions = append(mentions, m)
		}
	}
	return mentions
}

func digitsOf(value string) string {
	return strings.Map(func(r rune) rune {
		if r != '.' && (r < '0' || r > '9') {
			return -1
		}
		return r
	}, value)
}

// maxSought bounds the figures of one question that are looked for.
const maxSought = 16

// soughtFigures also takes a number that could be a year, if the question names no date: it may end a tag.
func soughtFigures(question string, dated bool) []mention {
	mentions := figuresIn(question)
	for _, term := range text.Terms(question) {
		holdsTerm := func(m mention) bool { return strings.Contains(m.digits, term) }
		if !dated && yearOf(term) > 0 && !slices.ContainsFunc(mentions, holdsTerm) {
			mentions = append(mentions, mention{value: term, digits: term})
		}
	}
	return mentions[:min(len(mentions), maxSought)]
}

// spelledOut returns the stored identifiers, or their last digits, that the question gives in
// pieces: "10 56 78 23 49 17", "૪ ૯ ૧ ૭" or "four nine one seven".
func (q *question) spelledOut(all []candidate) []mention {
	stated := sync.OnceValue(func() figure.Set { return figure.Mentioned(q.text) })
	var spelled []mention
	for _, c := range all {
		for _, identifier := range c.field.identifiers {
			for _, digits := range []string{identifier, identifier[len(identifier)-tailDigits:]} {
				same := func(m mention) bool { return m.digits == digits }
				// A number in one piece has been judged already, with its unit or as a year.
				judged := slices.Contains(q.terms, keyOf(digits)) || slices.ContainsFunc(q.figures, same) ||
					slices.ContainsFunc(spelled, same)
				if !judged && stated().Has(figure.Figure{Kind: figure.Identifier, Value: digits}) {
					spelled = append(spelled, mention{value: digits, digits: digits})
				}
			}
		}
	}
	return spelled[:min(len(spelled), maxSought)]
}

// match says how surely the stored figure is the sought one: 0 if it is not.
func (sought mention) match(stored mention) float64 {
	long := len(sought.digits) >= identifierDigits
	switch {
	case sought.unit != "" && stored.unit != "" && sought.unit != stored.unit:
		return 0
	case sought.value == stored.value && (long || sought.value != sought.digits):
		return 4
	case sought.digits == stored.digits && long:
		return 3
	case sought.value == stored.value, sought.endOf(stored), stored.endOf(sought):
		return 1
	}
	return 0
}

// endOf reports whether m is the last digits of a tag, or the digits of a code.
func (m mention) endOf(whole mention) bool {
	named := len(whole.digits) >= identifierDigits || whole.value != whole.digits
	return m.unit == "" && whole.unit == "" && named && len(m.value) >= tailDigits && strings.HasSuffix(whole.digits, m.value)
}

// exactness is 0 if the field holds none of the figures, and otherwise 1 or more.
func (f *field) exactness(figures []mention) float64 {
	total := 0.0
	for _, sought := range figures {
		best := 0.0
		for _, stored := range f.figures() {
			best = max(best, sought.match(stored))
		}
		total += best
	}
	return total
}

// looksLikeIdentifier tells a long number from a round amount.
func looksLikeIdentifier(term string) bool {
	const longestAmount = 9
	return isNumber(term) && len(term) >= identifierDigits && !strings.Contains(term, ".") &&
		(len(term) > longestAmount || !strings.HasSuffix(term, "000"))
}

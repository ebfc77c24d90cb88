package recall

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/text"
)

const (
	// tailDigits is how much of a tag people say.
	tailDigits = 4
	// minIdentifierDigits is the shortest number that is taken for a ticket or a tag without being called one.
	minIdentifierDigits = 6
)

// mention is a figure in a text, by value.
type mention struct {
	value      string
	identifier bool
}

func figuresIn(content string) []mention {
	var mentions []mention
	for _, term := range text.Terms(content) {
		if term[0] >= '0' && term[0] <= '9' && yearOf(term) == 0 {
			mentions = append(mentions, mention{term, len(term) >= minIdentifierDigits})
		}
	}
	return mentions
}

// digits returns the value less the letters that a ticket may start with.
func (m mention) digits() string {
	return strings.TrimLeftFunc(m.value, func(r rune) bool { return r < '0' || r > '9' })
}

// tail returns the last digits of a long identifier, or "".
func (m mention) tail() string {
	if digits := m.digits(); m.identifier && len(digits) >= minIdentifierDigits {
		return digits[len(digits)-tailDigits:]
	}
	return ""
}

func tailKey(tail string) key { return keyOf("…" + tail) }

func figureKeys(mentions []mention) []key {
	var keys []key
	for _, m := range mentions {
		keys = append(keys, keyOf(m.value))
		if tail := m.tail(); tail != "" {
			keys = append(keys, keyOf(m.digits()), tailKey(tail))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// sought is one way in which a figure of the question may be stored, and how surely that is it.
type sought struct {
	key      key
	strength float64
}

// soughtFigures returns the forms of each figure that is particular enough to decide a search.
func soughtFigures(question string) [][]sought {
	var figures [][]sought
	for _, m := range figuresIn(question) {
		switch tail := m.tail(); {
		case tail != "":
			figures = append(figures, []sought{{keyOf(m.value), 4}, {keyOf(m.digits()), 3}, {keyOf(tail), 1}})
		case len(m.value) == tailDigits:
			figures = append(figures, []sought{{keyOf(m.value), 1}, {tailKey(m.value), 1}})
		case len(m.value) >= 3:
			figures = append(figures, []sought{{keyOf(m.value), 1}})
		}
	}
	return figures
}

// exactness is 0 if the field holds none of the figures, and otherwise 1 or more.
func (f *field) exactness(figures [][]sought) float64 {
	total := 0.0
	for _, forms := range figures {
		if i := slices.IndexFunc(forms, func(s sought) bool { return holds(f.figures, s.key) }); i >= 0 {
			total += forms[i].strength
		}
	}
	return total
}

func holds(sorted []key, k key) bool {
	_, found := slices.BinarySearch(sorted, k)
	return found
}

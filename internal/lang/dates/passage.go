package dates

import (
	"math"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
)

type word struct {
	figure.Word
	senses  []sense
	capital bool
}

func (w *word) sense(r role) (sense, bool) {
	for _, s := range w.senses {
		if s.role == r {
			return s, true
		}
	}
	return sense{}, false
}

func (w *word) has(roles ...role) bool {
	return slices.ContainsFunc(w.senses, func(s sense) bool { return slices.Contains(roles, s.role) })
}

func (w *word) is(texts ...string) bool { return slices.Contains(texts, w.Text) }

func (w *word) isNumber() bool { return len(w.Values) > 0 }

// whole returns the word's value if that is a whole number from 1 to most, and else 0.
func (w *word) whole(most int) int {
	for _, value := range w.Values {
		if value >= 1 && value <= float64(most) && value == math.Trunc(value) {
			return int(value)
		}
	}
	return 0
}

// A passage is the words of a text.
type passage []word

func read(s string) passage {
	words := figure.Words(s)
	p := make(passage, len(words))
	for i, w := range words {
		p[i].Word = w
		p[i].capital = 'A' <= s[w.Span.Start] && s[w.Span.Start] <= 'Z'
		if w.Digits == 0 {
			p[i].senses = vocabulary().senses(w.Text)
		}
	}
	return p
}

var beyond word

func (p passage) at(i int) *word {
	if i < 0 || i >= len(p) {
		return &beyond
	}
	return &p[i]
}

// skip returns i plus step if word i is one of the texts, and else i.
func (p passage) skip(i, step int, texts ...string) int {
	if p.at(i).is(texts...) {
		return i + step
	}
	return i
}

// glued reports whether word i is one of the marks, with no space on either side.
func (p passage) glued(i int, marks ...string) bool {
	return p.at(i).is(marks...) && !p.at(i).Spaced && !p.at(i+1).Spaced
}

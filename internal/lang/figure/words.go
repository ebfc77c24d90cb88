package figure

import (
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// A Word is a word, a symbol, a code or a whole number, for readers of other things than figures.
type Word struct {
	Text string // folded; of a number, its first part
	Span text.Span
	// Spaced is whether spacing comes before it.
	Spaced bool
	// Digits is how many it has, if it is one run of digits with at most an ordinal's ending.
	Digits int
	// Values holds what a number can be worth: "sattar" is 17 or 70. Other words have none.
	Values  []float64
	Ordinal bool
	// Doubtful marks a number or a unit that is also an everyday word, such as "do".
	Doubtful bool
	// Unit is as in [Figure], if the word names one. Measure is whether that is money, weight or the like.
	Unit    string
	Measure bool
}

// Words cuts s into words. The parts of 12.6.2026 stay apart, and those of "સવા બે" and 1.5 are one.
func Words(s string) []Word {
	p := newPassage(s)
	words := make([]Word, 0, len(p.tokens))
	for i := 0; i < len(p.tokens); {
		w, end := p.wordAt(i)
		w.Span.End = p.at(end - 1).span.End
		words = append(words, w)
		i = end
	}
	return words
}

func (p *passage) wordAt(i int) (w Word, end int) {
	t := p.at(i)
	w = Word{Text: t.text, Span: t.span, Spaced: t.spaced}
	if code, ok := p.code(i); ok {
		w.Text = code.value
		return w, code.end
	}
	if t.class == digits && (p.digitsAfter(i-1, "./") || p.digitsAfter(i+1, ".") && p.digitsAfter(i+3, ".")) {
		w.Digits = len(t.text)
		w.Values = []float64{float64(integer(t.text))}
		return w, i + 1
	}
	r, ok := p.amount(i)
	if !ok {
		w.Unit = t.unit
		w.Measure = isMeasure(t.unit)
		w.Doubtful = t.has(weak)
		if value, ok := t.longOrdinal(); ok {
			w.Values = []float64{value}
			w.Ordinal = true
		}
		return w, i + 1
	}
	w.Values = []float64{r.amount}
	if t.otherValue > 0 && r.end == i+1 {
		w.Values = append(w.Values, t.otherValue)
	}
	_, long := t.longOrdinal()
	w.Ordinal = r.ordinal || long
	w.Doubtful = r.doubtful
	if t.class == digits && (r.plain || r.ordinal) {
		w.Digits = len(t.text)
	}
	return w, r.end
}

// longOrdinal reads the regular ordinals that the lexicon leaves out, such as પંદરમી and बीसवीं.
func (t *token) longOrdinal() (float64, bool) {
	for _, ending := range []string{"મી", "મીએ", "મા", "મે", "वीं", "वें", "वे", "mi", "ve"} {
		stem, ok := strings.CutSuffix(t.text, ending)
		if !ok {
			continue
		}
		if m := lookUp(stem); m.has(numeral) && !m.has(weak) && m.value > 10 {
			return m.value, true
		}
	}
	return 0, false
}

// Spelling returns a folded word without what writers vary, such as the length of its vowels.
func Spelling(word string) string { return string(appendKey(nil, word)) }

// OneSlipApart reports whether at most one letter added, dropped or changed turns a into b.
func OneSlipApart(a, b []rune) bool { return withinEdits(a, b, 1) }

// ResemblesNumber reports whether a folded word is unknown, and spelled almost like a number.
func ResemblesNumber(folded string) bool {
	if folded == "" {
		return false
	}
	t := token{text: folded, class: word, meaning: lookUp(folded)}
	return t.resemblesNumber()
}

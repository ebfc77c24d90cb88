package account

import (
	"slices"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Find returns, in order, the places where prose has the words. Figures and dates match by value, however they are written.
func Find(prose, words string) []text.Span {
	var found []text.Span
	for _, span := range slices.Concat(sameDates(prose, words), sameFigures(prose, words), text.FindAll(prose, words),
		sameWords(prose, words)) {
		overlaps := func(other text.Span) bool { return span.Start < other.End && span.End > other.Start }
		if !slices.ContainsFunc(found, overlaps) {
			found = append(found, span)
		}
	}
	slices.SortFunc(found, func(a, b text.Span) int { return a.Start - b.Start })
	return found
}

// isAll reports whether words say nothing outside the span.
func isAll(words string, span text.Span) bool {
	return len(text.Terms(words[:span.Start]+" "+words[span.End:])) == 0
}

// dateNamed returns the date that words give, if they give nothing else.
func dateNamed(words string) (dates.Claim, bool) {
	claims := dates.Claims(words)
	if len(claims) != 1 || !isAll(words, claims[0].Span) {
		return dates.Claim{}, false
	}
	return claims[0], true
}

func sameDates(prose, words string) (found []text.Span) {
	named, isDate := dateNamed(words)
	if !isDate {
		return nil
	}
	for _, claim := range dates.Claims(prose) {
		if claim.SameDay(named) {
			found = append(found, claim.Span)
		}
	}
	return found
}

func sameFigures(prose, words string) (found []text.Span) {
	named := figure.Claims(words)
	if len(named) != 1 || !isAll(words, named[0].Span) {
		return nil
	}
	unit := named[0].Unit
	for _, claim := range figure.Claims(prose) {
		if claim.Value == named[0].Value && (claim.Unit == unit || claim.Unit == "" || unit == "") {
			found = append(found, claim.Span)
		}
	}
	return found
}

// sameWords finds a phrase whose figures or units are spelled in another way.
func sameWords(prose, words string) (found []text.Span) {
	wanted := spokenWords(words)
	if !slices.ContainsFunc(wanted, func(w figure.Word) bool { return len(w.Values) > 0 }) {
		return nil
	}
	all := spokenWords(prose)
	for first := 0; first+len(wanted) <= len(all); first++ {
		run := all[first : first+len(wanted)]
		if slices.EqualFunc(run, wanted, sameWord) {
			found = append(found, text.Span{Start: run[0].Span.Start, End: run[len(run)-1].Span.End})
		}
	}
	return found
}

func spokenWords(s string) []figure.Word {
	return slices.DeleteFunc(figure.Words(s), func(w figure.Word) bool {
		return w.Unit == "" && len(w.Values) == 0 && !strings.ContainsFunc(w.Text, unicode.IsLetter)
	})
}

func sameWord(a, b figure.Word) bool {
	if len(a.Values) > 0 && len(b.Values) > 0 && !a.Doubtful && !b.Doubtful {
		return slices.ContainsFunc(a.Values, func(value float64) bool { return slices.Contains(b.Values, value) })
	}
	return a.Text == b.Text || (a.Unit != "" && a.Unit == b.Unit)
}

package eval

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

const (
	// shortestStem is the length from which a word matches the start of a longer one. "AI" is not in "aid".
	shortestStem = 4
	// shortestSpacedFigure is the length from which a figure may be written in groups, as an ear tag is.
	shortestSpacedFigure = 8
)

var (
	isoDay = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	// dayLayouts are the ways to write a label's day that leave no doubt, and ambiguousDay is the other.
	dayLayouts   = []string{time.DateOnly, "2006/1/2", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}
	ambiguousDay = regexp.MustCompile(`^\d\d?[./-]\d\d?[./-]\d{4}$`)
	// labelToken keeps a date in one piece, so that the figure 12 is not in 2026-06-12.
	labelToken = regexp.MustCompile(`\d{4}-\d\d-\d\d|(?:\d{1,3}(?:,\d\d)*(?:,\d{3})+|\d+)(?:\.\d+)?|[\pL\pM]+`)
)

// wording is text that a part of a fact, or a must string, is looked for in.
type wording struct {
	tokens []string
	dates  []dates.Claim
}

func wordingOf(texts ...string) wording {
	var w wording
	for _, s := range texts {
		w.tokens = append(w.tokens, labelTokens(s)...)
		w.tokens = append(w.tokens, "") // no phrase runs from one text into the next
		w.dates = append(w.dates, dates.Claims(s)...)
	}
	return w
}

// labelTokens returns the words, dates and figures of s, each in one spelling.
func labelTokens(s string) []string {
	tokens := labelToken.FindAllString(text.Fold(s), -1)
	for i, token := range tokens {
		token = strings.ReplaceAll(token, ",", "")
		if strings.Contains(token, ".") {
			token = strings.TrimSuffix(strings.TrimRight(token, "0"), ".")
		}
		tokens[i] = token
	}
	return tokens
}

func alternatives(label string) []string {
	choices := strings.Split(label, "|")
	for i, choice := range choices {
		choices[i] = text.Fold(choice)
	}
	return choices
}

// lacks returns the labels of which w holds no alternative.
func (w wording) lacks(labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		return slices.ContainsFunc(alternatives(label), w.holds)
	})
}

func (w wording) holds(phrase string) bool {
	for _, layout := range dayLayouts {
		day, err := time.Parse(layout, phrase)
		if err == nil {
			return slices.ContainsFunc(w.dates, func(claim dates.Claim) bool { return claim.Is(day) })
		}
	}
	wanted := labelTokens(phrase)
	for i := range w.tokens {
		if beginsWith(w.tokens[i:], wanted) {
			return true
		}
	}
	return false
}

func beginsWith(tokens, wanted []string) bool {
	for _, want := range wanted {
		used := tokensMatching(tokens, want)
		if used == 0 {
			return false
		}
		tokens = tokens[used:]
	}
	return true
}

// tokensMatching returns how many of the first tokens spell want, or 0 if they do not.
func tokensMatching(tokens []string, want string) int {
	isFigure := '0' <= want[0] && want[0] <= '9'
	switch {
	case len(tokens) == 0:
		return 0
	case tokens[0] == want:
		return 1
	case !isFigure && utf8.RuneCountInString(want) >= shortestStem && strings.HasPrefix(tokens[0], want):
		return 1
	case !isFigure || len(want) < shortestSpacedFigure:
		return 0
	}
	for i, group := range tokens {
		if group == "" || !strings.HasPrefix(want, group) {
			break
		}
		want = want[len(group):]
		if want == "" {
			return i + 1
		}
	}
	return 0
}

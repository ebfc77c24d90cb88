package account

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/schema"
)

var (
	leadingLabels = regexp.MustCompile(`^(?:` + dateLabelPattern + `\s*)+`)
	// ownWords are the marks that only code may put in an account.
	ownWords = regexp.MustCompile(`(?i)\(\s*from\s+staff\s*\)|\[corrected\b`)
)

// WithoutLabels drops the date labels that open s.
func WithoutLabels(s string) string { return leadingLabels.ReplaceAllString(s, "") }

// Plain drops control and direction-override characters, which only serve to hide text.
func Plain(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s))
}

// OneLine is [Plain] with each run of white space as one space.
func OneLine(s string) string { return strings.Join(strings.Fields(Plain(s)), " ") }

// TidyStatement keeps a proposer from dating a statement, or from passing for staff or for a correction's mark.
func TidyStatement(s string) string {
	s = ownWords.ReplaceAllStringFunc(WithoutLabels(Plain(s)), func(mark string) string {
		if mark[0] == '[' {
			return "(" + mark[1:]
		}
		return "(unverified)"
	})
	return strings.TrimSpace(s)
}

// MetadataLines renders metadata as prose, so that a key such as "aadhaar" counts as the words around its value.
func MetadataLines(metadata schema.Metadata) []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		lines = append(lines, strings.ReplaceAll(key, "_", " ")+": "+strings.Join(metadata.Texts(key), "; "))
	}
	return lines
}

// QuotesOf returns the words of each quote.
func QuotesOf(evidence []schema.Evidence) []string {
	quotes := make([]string, len(evidence))
	for i, quote := range evidence {
		quotes[i] = quote.Quote
	}
	return quotes
}

package figure

import (
	"slices"
	"strings"
)

// A NumberWord is a word for a whole number below a hundred, in which digits are dictated.
type NumberWord struct {
	Text    string
	Value   int
	English bool
	// Doubtful marks one that is also an everyday word, such as "do".
	Doubtful bool
}

// NumberWords lists them in every language and script.
func NumberWords() []NumberWord {
	var words []NumberWord
	for _, section := range readWords("numbers") {
		traits := meaningOf(section.Heading).traits
		if traits&^english != numeral {
			continue
		}
		for entry := range section.Entries() {
			value := valueOf(entry)
			if value >= 100 || value != float64(int(value)) {
				continue
			}
			spelled, doubtful := strings.CutSuffix(entry.Text, "?")
			words = append(words, NumberWord{spelled, int(value), slices.Contains(section.Heading, "english"), doubtful})
		}
	}
	return words
}

package lexicon

import (
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

var contractions = strings.NewReplacer("n't", "nt", "'s", "")

// Split returns the words and numbers of a text, and looks for no concept: "20ml" is two, "4,650" and
// "isn't" are one each.
func Split(sentence string) []Word {
	var words []Word
	clause := 0
	scanner := text.Scan(sentence)
	for {
		token, ok := scanner.Next()
		if !ok {
			return words
		}
		switch token.Kind {
		case text.Letters:
			token = scanner.Join(token, "'’")
		case text.Digits:
			token = scanner.Join(token, ",.")
		case text.Symbol:
			if endsClause(sentence, token) {
				clause++
			}
			continue
		}
		w := Word{Text: sentence[token.Start:token.End], Start: token.Start, Clause: clause}
		first, _ := utf8.DecodeRuneInString(w.Text)
		switch {
		case token.Kind == text.Digits:
			w.Number = true
			w.Key = strings.ReplaceAll(text.Fold(w.Text), ",", "")
		case text.IsIndic(first):
			w.script = indic
			w.Key = indic.key(w.Text)
		default:
			w.Key = text.Fold(w.Text)
			if strings.Contains(w.Key, "'") {
				w.Key = contractions.Replace(w.Key)
			}
		}
		words = append(words, w)
	}
}

func endsClause(sentence string, symbol text.Token) bool {
	r, _ := utf8.DecodeRuneInString(sentence[symbol.Start:])
	return strings.ContainsRune(",;:—–?!।\n", r) || r == '-' && symbol.Spaced
}

package figure

import (
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// The kinds of token. One beyond either end of the text has none.
const (
	edge   text.Kind = 0
	word             = text.Letters
	digits           = text.Digits
	symbol           = text.Symbol
)

// A token is a word, a run of digits or one symbol. A line feed is a symbol, so
// nothing is read across lines.
type token struct {
	text  string // folded
	span  text.Span
	class text.Kind
	// spaced is whether spacing comes before it.
	spaced bool
	// capitals is whether it is written in them.
	capitals bool
	meaning
}

func (t *token) isLatin() bool { return t.class == word && t.text[0] < utf8.RuneSelf }

// tokenize gives each token of s its meaning. A number that is one word with its unit becomes two tokens.
func tokenize(s string) []token {
	tokens := make([]token, 0, strings.Count(s, " ")+4)
	afterStar := false
	scanner := text.Scan(s)
	for {
		next, ok := scanner.Next()
		if !ok {
			return tokens
		}
		written := s[next.Start:next.End]
		spaced := next.Spaced || afterStar
		afterStar = strings.HasPrefix(written, "*") || strings.HasPrefix(written, "＊")
		if afterStar {
			continue // the assistant writes **40** ml
		}
		tokens = append(tokens, token{text: written, span: next.Span, class: next.Kind, spaced: spaced})
		t := &tokens[len(tokens)-1]
		t.interpret()
		if t.class != word || t.meaning != (meaning{}) {
			continue
		}
		if number, rest, ok := splitCompound(t.text); ok {
			second := *t
			second.meaning = rest
			second.spaced = false
			t.meaning = number
			tokens = append(tokens, second)
		}
	}
}

// interpret folds the text of a token, which is still as written, and looks up its meaning.
func (t *token) interpret() {
	written := t.text
	if written[0] == '\n' {
		t.text = "\n"
	} else if strings.ContainsFunc(written, needsFolding) {
		t.text = text.Fold(written)
	}
	if t.class == digits {
		return
	}
	t.capitals = t.class == word && !strings.ContainsFunc(written, func(r rune) bool { return 'a' <= r && r <= 'z' })
	t.meaning = lookUp(t.text)
	if t.has(month) && written[0] == 'M' {
		t.traits &^= weak // May, not may
	}
}

func needsFolding(r rune) bool { return r >= utf8.RuneSelf || 'A' <= r && r <= 'Z' }

// A passage is a text with what was read in it.
type passage struct {
	tokens   []token
	readings []reading
	// english is whether "do" and "be" are likelier to be verbs than to mean two.
	english bool
}

var beyond token

func (p *passage) at(i int) *token {
	if i < 0 || i >= len(p.tokens) {
		return &beyond
	}
	return &p.tokens[i]
}

// glued reports whether token i is one of the symbols, with no space on either side.
func (p *passage) glued(i int, symbols string) bool {
	t := p.at(i)
	return t.class == symbol && !t.spaced && !p.at(i+1).spaced && strings.Contains(symbols, t.text)
}

// digitsAfter reports whether token i is a glued symbol with digits after it.
func (p *passage) digitsAfter(i int, symbols string) bool {
	return p.glued(i, symbols) && p.at(i+1).class == digits
}

// skip returns the index after token i if that is one of the texts, and else i.
func (p *passage) skip(i int, texts ...string) int {
	for _, s := range texts {
		if p.at(i).text == s {
			return i + 1
		}
	}
	return i
}

func (p *passage) is(i int, texts ...string) bool { return p.skip(i, texts...) > i }

// joined returns the words and digits of tokens first to end as an identifier's value.
func (p *passage) joined(first, end int) string {
	var value strings.Builder
	for _, t := range p.tokens[first:end] {
		if t.class != symbol {
			value.WriteString(t.text)
		}
	}
	return strings.ToUpper(value.String())
}

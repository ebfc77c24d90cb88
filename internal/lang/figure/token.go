package figure

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

type class uint8

const (
	edge class = iota // beyond either end of the text
	word
	digits
	symbol
	spacing
)

// A token is a word, a run of digits or one symbol. A line feed is a symbol, so
// nothing is read across lines.
type token struct {
	text  string // folded
	span  text.Span
	class class
	// spaced is whether spacing comes before it, and capitals whether it is written in them.
	spaced, capitals bool
	meaning
}

func (t *token) isLatin() bool { return t.class == word && t.text[0] < utf8.RuneSelf }

func tokenize(s string) []token {
	tokens := make([]token, 0, strings.Count(s, " ")+4)
	spaced := false
	for start, end := 0, 0; start < len(s); start = end {
		var kind class
		if kind, end = nextRun(s, start); kind == spacing {
			spaced = true
			continue
		}
		written := s[start:end]
		t := token{text: written, span: text.Span{Start: start, End: end}, class: kind, spaced: spaced}
		spaced = false
		if written != "\n" && strings.ContainsFunc(written, needsFolding) {
			t.text = text.Fold(written)
		}
		if t.text == "" {
			continue
		}
		t.capitals = kind == word && !strings.ContainsFunc(written, func(r rune) bool { return 'a' <= r && r <= 'z' })
		if kind != digits {
			t.meaning = lookUp(t.text)
		}
		if t.has(month) && written[0] == 'M' {
			t.traits &^= weak // May, not may
		}
		if kind == word && t.meaning == (meaning{}) {
			if number, rest, ok := splitCompound(t.text); ok {
				t.meaning = number
				tokens = append(tokens, t)
				t.meaning, t.spaced = rest, false
			}
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func needsFolding(r rune) bool { return r >= utf8.RuneSelf || 'A' <= r && r <= 'Z' }

// nextRun measures the token at start. A word ends where its script changes, as in "mlનો".
func nextRun(s string, start int) (class, int) {
	first, size := utf8.DecodeRuneInString(s[start:])
	kind, latin := classOf(first), text.FoldRune(first) < utf8.RuneSelf
	if kind == symbol || kind == spacing {
		return kind, start + size
	}
	for i, r := range s[start:] {
		folded := text.FoldRune(r)
		if folded >= 0 && (classOf(r) != kind || folded < utf8.RuneSelf != latin) {
			return kind, start + i
		}
	}
	return kind, len(s)
}

func classOf(r rune) class {
	switch folded := text.FoldRune(r); {
	case r == '\n':
		return symbol
	case folded == ' ', folded == '*': // the assistant writes **40** ml
		return spacing
	case '0' <= folded && folded <= '9':
		return digits
	case 'a' <= folded && folded <= 'z', folded >= utf8.RuneSelf && (unicode.IsLetter(folded) || unicode.IsMark(folded)):
		return word
	}
	return symbol
}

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

package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is what a token is made of.
type Kind uint8

// The kinds of token.
const (
	Letters Kind = iota + 1
	Digits
	Symbol
)

// A Token is a run of letters, a run of digits, or one other character. Letters end where Latin
// meets another script, as in "mlનો". A line feed is a symbol. An invisible character belongs to
// the token that it follows.
type Token struct {
	Span
	Kind Kind
	// Spaced is whether spacing comes right before it.
	Spaced bool
}

// A Scanner cuts a text into tokens. It is the only code that decides where they start and end.
type Scanner struct {
	text    string
	at      int
	classes *classTable
}

// Scan reads s with each character taken as [Fold] takes it.
func Scan(s string) Scanner { return Scanner{text: s, classes: foldedClasses} }

// ScanSkeleton reads s with each character taken as [Skeleton] takes it, so that a disguise parts no word.
func ScanSkeleton(s string) Scanner { return Scanner{text: s, classes: skeletonClasses} }

// Next returns the next token, or false at the end of the text.
func (s *Scanner) Next() (Token, bool) {
	spaced := false
	for i, r := range s.text[s.at:] {
		switch first := s.classes.of(r); first {
		case invisible:
		case spacing:
			spaced = true
		default:
			start := s.at + i
			s.at = s.runEnd(start, first)
			return Token{Span: Span{start, s.at}, Kind: first.kind(), Spaced: spaced}, true
		}
	}
	s.at = len(s.text)
	return Token{}, false
}

// runEnd returns the end of the token that starts at that offset, with a character of that class.
func (s *Scanner) runEnd(start int, run class) int {
	if run == symbol {
		run = invisible // a symbol stands alone
	}
	for i, r := range s.text[start:] {
		next := s.classes.of(r)
		if next != run && next != invisible && i > 0 {
			return start + i
		}
	}
	return len(s.text)
}

// Join extends the token that Next last returned over those of its kind that touch it, directly
// or across one of the joiners: "mlનો", "isn't", "4,650".
func (s *Scanner) Join(token Token, joiners string) Token {
	for s.at < len(s.text) && s.text[s.at] != ' ' {
		start := s.at
		if r, size := utf8.DecodeRuneInString(s.text[start:]); strings.ContainsRune(joiners, r) {
			start += size
		}
		r, size := utf8.DecodeRuneInString(s.text[start:])
		next := s.classes.of(r)
		if size == 0 || next.kind() != token.Kind {
			break
		}
		s.at = s.runEnd(start, next)
	}
	token.End = s.at
	return token
}

// SkipTo makes the scanner go on from a byte offset, past what the caller has read itself.
func (s *Scanner) SkipTo(offset int) { s.at = offset }

// A class is the part that a character plays in cutting a text.
type class uint8

const (
	invisible class = iota
	spacing
	symbol
	digit
	latinLetter
	otherLetter
)

func (c class) kind() Kind {
	switch c {
	case latinLetter, otherLetter:
		return Letters
	case digit:
		return Digits
	}
	return Symbol
}

// commonRunes is the end of the Gujarati block. What is known of the characters below it is kept in tables.
const commonRunes = 0x0B00

type classTable struct {
	common   [commonRunes]class
	classify func(rune) class
}

var (
	foldedClasses   = newClassTable(foldedClass)
	skeletonClasses = newClassTable(skeletonClass)
)

func newClassTable(classify func(rune) class) *classTable {
	table := &classTable{classify: classify}
	for r := range rune(commonRunes) {
		table.common[r] = classify(r)
	}
	return table
}

func (t *classTable) of(r rune) class {
	if r < commonRunes {
		return t.common[r]
	}
	return t.classify(r)
}

func foldedClass(r rune) class {
	folded := foldRune(r)
	switch {
	case r == '\n':
		return symbol
	case folded < 0:
		return invisible
	case folded == ' ':
		return spacing
	case '0' <= folded && folded <= '9':
		return digit
	case 'a' <= folded && folded <= 'z':
		return latinLetter
	case unicode.IsLetter(folded), isMark(folded):
		return otherLetter
	}
	return symbol
}

func skeletonClass(r rune) class {
	b := Skeleton(r)
	switch {
	case b == SkeletonInvisible:
		return invisible
	case b == ' ':
		return spacing
	case isDigitByte(b):
		return digit
	case 'a' <= b && b <= 'z', b == skeletonForeign:
		return latinLetter
	case b >= SkeletonIndic:
		return otherLetter
	}
	return symbol
}

// Package text compares, cuts and indexes what farmers write: Gujarati, Hindi
// and English, in any Unicode form and any digit script. It owns the tokenizer
// ([Scanner]), the folding of characters ([Fold], [Skeleton]) and the phonetic
// key ([Sound]). Every function is safe for concurrent use, does no I/O and
// accepts invalid UTF-8.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// ASCIIDigits rewrites the decimal digits of every script as 0 to 9.
func ASCIIDigits(s string) string {
	if isASCII(s) {
		return s
	}
	return strings.Map(asciiDigit, s)
}

// Fold returns the form in which two spellings of the same words are equal. It
// ignores case, Unicode form, zero-width marks, digit script and the style of
// quotes, dashes and angle brackets. Spacing becomes one space, and is trimmed.
func Fold(s string) string {
	var folded strings.Builder
	folded.Grow(len(s))
	spaceDue := false
	ascii := true
	for _, r := range s {
		r = foldRune(r)
		switch {
		case r < 0:
		case r == ' ':
			spaceDue = folded.Len() > 0
		default:
			if spaceDue {
				folded.WriteByte(' ')
				spaceDue = false
			}
			ascii = ascii && r < utf8.RuneSelf
			folded.WriteRune(r)
		}
	}
	if ascii {
		return folded.String()
	}
	return norm.NFC.String(folded.String())
}

// foldRune is the part of [Fold] that needs no context.
// It returns ' ' for any spacing and -1 for a zero-width mark.
func foldRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		if '\t' <= r && r <= '\r' {
			return ' '
		}
		return r
	case IsIndic(r):
		return asciiDigit(r)
	case '！' <= r && r <= '～':
		return foldRune(r - '！' + '!')
	case unicode.IsSpace(r):
		return ' '
	case isZeroWidth(r):
		return -1
	}
	switch r {
	case '‘', '’', '‚', '‛', 'ʼ', '′':
		return '\''
	case '“', '”', '„', '‟', '″':
		return '"'
	case '‹':
		return '<'
	case '›':
		return '>'
	case '‐', '‑', '‒', '–', '—', '−':
		return '-'
	}
	return unicode.ToLower(unicode.ToUpper(asciiDigit(r)))
}

func asciiDigit(r rune) rune {
	switch {
	case '०' <= r && r <= '९':
		return '0' + r - '०'
	case '૦' <= r && r <= '૯':
		return '0' + r - '૦'
	case r < utf8.RuneSelf || IsIndic(r) || !unicode.IsDigit(r):
		return r
	}
	// Unicode lays out every set of digits as a run of ten that starts at zero.
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return '0' + (r-first)%10
}

// IsIndic reports whether r is in the Devanagari or the Gujarati block.
func IsIndic(r rune) bool { return isDevanagari(r) || isGujarati(r) }

func isDevanagari(r rune) bool { return 0x0900 <= r && r <= 0x097F }

func isGujarati(r rune) bool { return 0x0A80 <= r && r <= 0x0AFF }

func isZeroWidth(r rune) bool {
	return r >= 0xAD && !IsIndic(r) && unicode.In(r, unicode.Cf, unicode.Variation_Selector)
}

func isMark(r rune) bool { return r >= 0x0300 && unicode.IsMark(r) }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || isMark(r) || unicode.IsDigit(r) }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

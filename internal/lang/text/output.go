package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
)

// EstimateTokens guesses how many tokens a model's tokenizer makes of s. It errs
// high, except for a tokenizer so small that it spells Gujarati byte by byte.
func EstimateTokens(s string) int {
	const whole = 12 // costs are in twelfths of a token
	cost := 0
	for _, r := range s {
		switch {
		case r == ' ':
			cost += whole / 6
		case r == 'a', r == 'h', r == 'j', r == 'k', r == 'u':
			// Romanised Gujarati and Hindi, which tokenize poorly, are full of these.
			cost += whole * 3 / 4
		case 'a' <= r && r <= 'z':
			cost += whole / 4
		case 'A' <= r && r <= 'Z':
			cost += whole * 2 / 3
		case r < utf8.RuneSelf:
			cost += whole
		case isDevanagari(r):
			cost += whole * 3 / 2
		case isGujarati(r):
			cost += whole * 9 / 4
		default:
			cost += whole * utf8.RuneLen(r)
		}
	}
	return (cost + whole - 1) / whole
}

// Count writes n with an English noun in the right number: "1 memory", "1200 memories".
func Count(n int, noun string) string {
	return strconv.Itoa(n) + " " + english.PluralWord(n, noun, "")
}

// Printable makes s safe for a terminal. Control characters, direction
// overrides and invalid bytes are spelled out as Go escapes. Line feeds stay, a
// CRLF becomes one, and a tab becomes a space.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnprintable) {
		return s
	}
	var safe strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case strings.HasPrefix(s, "\r\n"):
		case r == '\t':
			safe.WriteByte(' ')
		case isUnprintable(r), r == utf8.RuneError && size == 1:
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		default:
			safe.WriteString(s[:size])
		}
		s = s[size:]
	}
	return safe.String()
}

func isUnprintable(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return r != '\n' && unicode.IsControl(r)
	}
	return !IsIndic(r) && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

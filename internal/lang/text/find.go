package text

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Span is a stretch of a string, in byte offsets. End is exclusive.
type Span struct{ Start, End int }

// Find locates the first occurrence of quote in s, ignoring what [Fold] ignores
// and all spacing. The span never begins or ends inside a number, so "40" is
// not in "140", and it includes the vowel signs of its last letter. A quote
// with no letter or digit is not found.
func Find(s, quote string) (Span, bool) {
	for span := range occurrences(s, quote, false) {
		return span, true
	}
	return Span{}, false
}

// FindAll is like [Find], but returns every occurrence that is made of whole
// words. They do not overlap.
func FindAll(s, quote string) []Span {
	return slices.Collect(occurrences(s, quote, true))
}

func occurrences(s, quote string, wholeWords bool) iter.Seq[Span] {
	forbidden := InsideNumber
	if wholeWords {
		forbidden = insideWord
	}
	return func(yield func(Span) bool) {
		needle, _ := squeeze(quote)
		if !bytes.ContainsFunc(needle, isWordRune) {
			return
		}
		haystack, origin := squeeze(s)
		for from := 0; from < len(haystack); {
			skipped := bytes.Index(haystack[from:], needle)
			if skipped < 0 {
				return
			}
			first := from + skipped
			last := first + len(needle) - 1
			from = first + 1
			if first > 0 && origin[first-1] == origin[first] || forbidden(s, origin[first]) {
				continue
			}
			span := Span{origin[first], letterEnd(s, origin[last])}
			signsLeft := last+1 < len(origin) && origin[last+1] == origin[last]
			if wholeWords && signsLeft || forbidden(s, span.End) {
				continue
			}
			if !yield(span) {
				return
			}
			from = last + 1
		}
	}
}

// squeeze folds s, decomposed and without spacing. For each byte of the result,
// origin has the offset in s of the letter that it came from.
func squeeze(s string) (squeezed []byte, origin []int) {
	squeezed = make([]byte, 0, len(s))
	origin = make([]int, 0, len(s))
	for start, end := 0, 0; start < len(s); start = end {
		end = letterEnd(s, start)
		before := len(squeezed)
		for _, r := range s[start:end] {
			r = foldRune(r)
			if r >= 0 && r != ' ' {
				squeezed = utf8.AppendRune(squeezed, r)
			}
		}
		if letter := squeezed[before:]; len(letter) > 1 && norm.NFD.QuickSpan(letter) < len(letter) {
			squeezed = append(squeezed[:before], norm.NFD.Bytes(letter)...)
		}
		for len(origin) < len(squeezed) {
			origin = append(origin, start)
		}
	}
	return squeezed, origin
}

// letterEnd returns the end of the character at start with the marks that
// follow it. Normalisation never reorders across such an end.
func letterEnd(s string, start int) int {
	_, size := utf8.DecodeRuneInString(s[start:])
	end := start + size
	for end < len(s) && s[end] >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(s[end:])
		if !isMark(r) && !isZeroWidth(r) {
			break
		}
		end += size
	}
	return end
}

func insideWord(s string, at int) bool {
	before, _ := lastVisible(s[:at])
	after, _ := firstVisible(s[at:])
	return isWordRune(before) && isWordRune(after) || InsideNumber(s, at)
}

// InsideNumber reports whether a cut at that byte offset would part the digits of
// a number, such as 140, 4,650 or 40.5.
func InsideNumber(s string, at int) bool {
	before, head := lastVisible(s[:at])
	after, tail := firstVisible(s[at:])
	switch {
	case before == ',' || before == '.':
		before, _ = lastVisible(head)
	case after == ',' || after == '.':
		after, _ = firstVisible(tail)
	}
	return unicode.IsDigit(before) && unicode.IsDigit(after)
}

func firstVisible(s string) (r rune, rest string) {
	s = strings.TrimLeftFunc(s, isZeroWidth)
	r, size := utf8.DecodeRuneInString(s)
	return r, s[size:]
}

func lastVisible(s string) (r rune, rest string) {
	s = strings.TrimRightFunc(s, isZeroWidth)
	r, size := utf8.DecodeLastRuneInString(s)
	return r, s[:len(s)-size]
}

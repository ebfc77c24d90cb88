package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Abbreviations, whose full stop may end no sentence.
var (
	titles       = wordList.Set("titles", Fold)
	numberLabels = wordList.Set("number labels", Fold)
	shortForms   = wordList.Set("short forms", Fold)
)

const (
	stops   = ".?!।॥"
	closers = `"')]’”»*`
	// maxAbbreviationBytes keeps the look back from a full stop constant in time.
	maxAbbreviationBytes = 32
)

// Sentences cuts s after each sentence and each line. Spacing stays with the
// sentence before it, so the pieces, joined, are s exactly.
func Sentences(s string) []string {
	var sentences []string
	start := 0
	for at := len(s) - len(trimSpacing(s)); at < len(s); {
		skipped := strings.IndexFunc(s[at:], isBreak)
		if skipped < 0 {
			break
		}
		stop := at + skipped
		rest := strings.TrimLeft(s[stop:], stops+closers)
		marks := s[stop : len(s)-len(rest)]
		next := trimSpacing(rest)
		gap := rest[:len(rest)-len(next)]
		at = len(s) - len(next)
		if strings.Contains(gap, "\n") || endsSentence(s[start:stop], marks, gap, next) {
			sentences = append(sentences, s[start:at])
			start = at
		}
	}
	if start < len(s) {
		sentences = append(sentences, s[start:])
	}
	return sentences
}

func isBreak(r rune) bool {
	return r == '.' || r == '?' || r == '!' || r == '\n' || r == '।' || r == '॥'
}

func trimSpacing(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }

// endsSentence decides on a run of closing marks, given the text on both sides.
func endsSentence(before, marks, gap, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	if marks[0] != '.' {
		// The question mark of a web address has no space after it.
		return gap != "" || marks[0] != '?' && marks[0] != '!' || IsIndic(next) || unicode.IsUpper(next)
	}
	if marks != "." {
		return gap != ""
	}
	written := lastWord(before)
	word := Fold(written)
	switch {
	case titles[word], numberLabels[word] && opensWithCode(after):
		return false
	case shortForms[word]:
		return gap != "" && unicode.IsUpper(next)
	case gap == "":
		// Phone keyboards drop the space: "નથી.હવે". Initials and 3.5 are shorter or not letters.
		last, _ := utf8.DecodeLastRuneInString(word)
		return IsIndic(last) && IsIndic(next) && unicode.IsLetter(next) &&
			(word == "છે" || word == "है" || utf8.RuneCountInString(word) > 2 && !strings.Contains(word, "."))
	case len(written) == 1 && unicode.IsUpper(rune(written[0])):
		// An initial, unless it is the unit in "12 L."
		head := strings.TrimSuffix(before[:len(before)-1], " ")
		last, _ := utf8.DecodeLastRuneInString(head)
		return unicode.IsDigit(last)
	case word == "" && len(before) <= 2:
		return false // the number of a list item
	}
	return true
}

// opensWithCode reports whether the first word of s has a digit, as in "batch no. HF2041".
func opensWithCode(s string) bool {
	word, _, _ := strings.Cut(s[:min(len(s), maxAbbreviationBytes)], " ")
	return strings.ContainsFunc(word, unicode.IsDigit)
}

// lastWord returns the letters that end s, with the dots and slashes among them.
func lastWord(s string) string {
	s = s[max(0, len(s)-maxAbbreviationBytes):]
	head := strings.TrimRightFunc(s, func(r rune) bool {
		return unicode.IsLetter(r) || isMark(r) || r == '.' || r == '/'
	})
	return s[len(head):]
}

// Clip shortens s to at most maxChars code points, counting the "…" that marks
// the cut. It cuts after a word if it can, and never inside a number or a grapheme.
func Clip(s string, maxChars int) string {
	if maxChars <= 0 {
		return ""
	}
	if utf8.RuneCountInString(s) <= maxChars {
		return s
	}
	wordCut := 0
	letterCut := 0
	indent := len(s) - len(trimSpacing(s))
	for at, chars, state := 0, 0, -1; chars < maxChars; {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(s[at:], state)
		switch {
		case trimSpacing(cluster) == "":
			if at > indent && !insideSpacedNumber(s, at) {
				wordCut = at
			}
		case !InsideNumber(s, at) && !insideSpacedNumber(s, max(at-1, 0)) && !endsInVirama(s[:at]):
			letterCut = at
		}
		at += len(cluster)
		chars += utf8.RuneCountInString(cluster)
	}
	if wordCut == 0 {
		wordCut = letterCut
	}
	return strings.TrimRightFunc(s[:wordCut], func(r rune) bool {
		return unicode.IsSpace(r) || r == ',' || r == ';' || r == ':'
	}) + "…"
}

// insideSpacedNumber reports whether the byte at that offset is a space between
// digits, as in the ear tag 3401 1122 2333.
func insideSpacedNumber(s string, at int) bool {
	if s[at] != ' ' {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at+1:])
	return unicode.IsDigit(before) && unicode.IsDigit(after)
}

// endsInVirama reports whether a letter after s would join it in a conjunct.
func endsInVirama(s string) bool {
	last, _ := lastVisible(s)
	return last == '\u094d' || last == '\u0acd'
}

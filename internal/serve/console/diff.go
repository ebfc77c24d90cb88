package console

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// piece is a stretch of a diff: words that both versions have, then those that went, then those that came.
type piece struct{ Same, Removed, Added string }

var wordsAndSpaces = regexp.MustCompile(`\s*\S+|\s+`)

// diff compares whole words, so that it never parts a number, or a letter from its vowel sign.
func diff(before, after string) (pieces []piece) {
	old := wordsAndSpaces.FindAllString(before, -1)
	next := wordsAndSpaces.FindAllString(after, -1)
	at := 0
	for _, edit := range lcs.DiffLines(old, next) {
		pieces = append(pieces, piece{
			Same:    strings.Join(old[at:edit.Start], ""),
			Removed: strings.Join(old[edit.Start:edit.End], ""),
			Added:   strings.Join(next[edit.ReplStart:edit.ReplEnd], ""),
		})
		at = edit.End
	}
	return append(pieces, piece{Same: strings.Join(old[at:], "")})
}

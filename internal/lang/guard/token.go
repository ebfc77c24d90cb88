package guard

import (
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

type tokenKind uint8

const (
	word tokenKind = iota
	number
	symbol
	gap // one of this package's own marks, such as "[phone]"
)

// A token is a run of letters, a run of digits, or one other character.
type token struct {
	start, end int    // bytes of the text as written
	key        string // its [text.Skeleton]
	kind       tokenKind
	glued      bool // no space parts it from the token before
	sentence   int
	clause     int
}

func (t token) is(symbols string) bool {
	return t.kind == symbol && strings.Contains(symbols, t.key)
}

func (t token) latin() bool { return t.kind == word && t.key[0] < indic }

const (
	indic           = text.SkeletonIndic
	indicVowelSigns = indic + 0x3e // and up
	indicPa         = "\xaa"       // પ, which the bot's translator writes for the digit ૫
)

var tokenKinds = [...]tokenKind{text.Letters: word, text.Digits: number, text.Symbol: symbol}

// tokenize gives each token of s its key, and makes one token of each mark.
func tokenize(s string) []token {
	tokens := make([]token, 0, len(s)/6+4)
	var keys strings.Builder
	keys.Grow(len(s)) // never outgrown, so each key is a slice of one string
	var scratch [48]byte
	scanner := text.ScanSkeleton(s)
	for {
		next, ok := scanner.Next()
		if !ok {
			return tokens
		}
		if s[next.Start] == '[' {
			if end := next.Start + markLength(s[next.Start:]); end > next.Start {
				tokens = append(tokens, token{start: next.Start, end: end, key: s[next.Start:end], kind: gap})
				scanner.SkipTo(end)
				continue
			}
		}
		keyStart := keys.Len()
		keys.Write(text.AppendSkeleton(scratch[:0], s[next.Start:next.End]))
		tokens = append(tokens, token{
			start: next.Start,
			end:   next.End,
			key:   keys.String()[keyStart:],
			kind:  tokenKinds[next.Kind],
			glued: !next.Spaced && len(tokens) > 0,
		})
	}
}

func keysOf(words string) (keys []string) {
	for _, t := range tokenize(words) {
		keys = append(keys, t.key)
	}
	return keys
}

func endsWithAny(key string, suffixes []string) bool {
	for _, suffix := range suffixes {
		if len(key) > len(suffix)+1 && strings.HasSuffix(key, suffix) {
			return true
		}
	}
	return false
}

var copulas = map[string]bool{"am": true, "m": true, "is": true, "are": true, "was": true}

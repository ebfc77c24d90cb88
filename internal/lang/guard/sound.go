package guard

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// appendSound appends the [text.Sound] of a token's key, with each repeated letter once. The weights
// in words/model.bin are for this spelling, so they must be trained again if it changes.
func appendSound(out []byte, key string) []byte {
	start := len(out)
	out = text.AppendSound(out, key)
	return out[:start+len(slices.Compact(out[start:]))]
}

func sound(key string) string { return string(appendSound(nil, key)) }

// sounded returns the tokens with each word's key spelled by its sound.
func (p *passage) sounded() []token {
	if p.sounds == nil {
		p.sounds = bySound(p.tokens)
	}
	return p.sounds
}

func bySound(tokens []token) []token {
	out := make([]token, len(tokens))
	var keys strings.Builder
	keys.Grow(8 * len(tokens))
	var scratch [48]byte
	for i, t := range tokens {
		out[i] = t
		if t.kind == word {
			start := keys.Len()
			if n, _ := keys.Write(appendSound(scratch[:0], t.key)); n > 0 {
				out[i].key = keys.String()[start:]
			}
		}
	}
	return out
}

// addSounds adds a romanised entry as it may be typed: apart or joined, with or without the nasals
// that the Indian scripts write as a dot, and with a postposition written onto it.
func (l *lexicon) addSounds(entry string, c class) {
	words := strings.TrimRight(entry, "*=")
	mode := entry[len(words):]
	spellings := []string{words}
	if plain := withoutNasals(words); len(sound(plain)) >= minSound {
		spellings = append(spellings, plain)
	}
	endings := []string{""}
	if mode == "" && len(sound(words)) >= minSound {
		endings = postpositions
	}
	for _, spelling := range slices.Compact(spellings) {
		firstJoined := strings.Replace(spelling, " ", "", 1)
		allJoined := strings.ReplaceAll(spelling, " ", "")
		for _, typed := range slices.Compact([]string{spelling, firstJoined, allJoined}) {
			tokens := tokenize(typed)
			keys := make([]string, len(tokens))
			last := len(tokens) - 1
			for i, t := range tokens {
				keys[i] = sound(t.key)
			}
			for _, ending := range endings {
				keys[last] = sound(tokens[last].key + ending)
				l.insert(keys, c, mode == "*", false)
			}
		}
	}
}

// minSound is the shortest sound that gets variants: shorter ones begin too many other words.
const minSound = 3

var postpositions = append(readWords("endings").Words("postpositions"), "")

func withoutNasals(words string) string {
	var b strings.Builder
	for i := range len(words) {
		nasal := words[i] == 'n' || strings.HasPrefix(words[i:], "mb")
		beforeConsonant := i+1 < len(words) && strings.IndexByte("bcdgjkpstv", words[i+1]) >= 0
		if i == 0 || !nasal || !beforeConsonant {
			b.WriteByte(words[i])
		}
	}
	return b.String()
}

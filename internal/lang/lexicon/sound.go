package lexicon

import (
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Gujarati and Devanagari put a letter at the same place in their blocks.
const (
	firstConsonant = 0x15
	lastConsonant  = 0x39
	nukta          = 0x3c
	firstSign      = 0x3e
	virama         = 0x4d
)

var (
	consonants = strings.Fields("k kh g gh n ch ch j j n t t d d n t t d d n n p f b bh m y r r l l l v s s s h")
	vowels     = map[rune]string{
		0x01: "n", 0x02: "n", 0x05: "a", 0x06: "a", 0x07: "i", 0x08: "i", 0x09: "u", 0x0a: "u", 0x0b: "ri", 0x0d: "e",
		0x0f: "e", 0x10: "e", 0x11: "o", 0x13: "o", 0x14: "o",
		0x3e: "a", 0x3f: "i", 0x40: "i", 0x41: "u", 0x42: "u", 0x43: "ri", 0x45: "e", 0x47: "e", 0x48: "e",
		0x49: "o", 0x4b: "o", 0x4c: "o",
	}

	// People type th for t and sh for s, but keep kh, gh and bh apart: Kali is not "khali".
	latinSounds = strings.NewReplacer(
		"au", "o", "ou", "o", "owa", "ova", "ow", "o", "ai", "e", "ee", "i", "ie", "i", "oo", "u", "y", "i",
		"chh", "c", "ch", "c", "ck", "k", "c", "k", "q", "k", "x", "ks", "w", "v", "zh", "j", "z", "j", "jh", "j",
		"ph", "f", "sh", "s", "th", "t", "dh", "d", "nb", "mb", "np", "mp", "kru", "kri", "mru", "mri", "vru", "vri")
)

// Sound spells a name the same in all three scripts: Gauri, Gowri, ગૌરી and गौरी are "gori".
// An "a" counts only at either end, because Kamla and Kamala are one name.
func Sound(name string) string {
	sound := squeeze(latinSounds.Replace(romanise(text.Fold(name))))
	if len(sound) < 3 {
		return sound
	}
	last := len(sound) - 1
	return sound[:1] + strings.ReplaceAll(sound[1:last], "a", "") + sound[last:]
}

// romanise writes the Indian letters of a word in Latin ones.
func romanise(word string) string {
	var latin strings.Builder
	vowelDue := false // a consonant carries an "a", unless a sign or the end of the word follows
	conjunct := false // the last consonant is joined to the one before it
	var previous rune
	for _, r := range word {
		place := r & 0x7f
		if !isIndic(r) {
			latin.WriteRune(r)
			continue
		}
		if place == nukta {
			continue
		}
		if vowelDue && (place < firstSign || place > virama) {
			latin.WriteByte('a')
		}
		vowelDue = place >= firstConsonant && place <= lastConsonant
		if vowelDue {
			latin.WriteString(consonants[place-firstConsonant])
			conjunct = previous == virama
		} else {
			latin.WriteString(vowels[place])
		}
		previous = place
	}
	if vowelDue && conjunct && strings.ContainsAny(latin.String()[latin.Len()-1:], "ryvn") {
		latin.WriteByte('a') // as in Indra and Krishna, but not Basant
	}
	return latin.String()
}

package lexicon

import (
	"strings"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// A name has no settled spelling, so it gets more slack than [text.Sound] gives a word.
var (
	// A nasal sign is typed as n in a name, and "au" and "ai" as the plain vowels.
	nameVowels = strings.NewReplacer(
		"au", "o", "ou", "o", "owa", "ova", "ow", "o", "ai", "e", "ie", "i",
		"ૌ", "ો", "ૈ", "ે", "ઔ", "ઓ", "ઐ", "એ", "ઋ", "રિ", "ૃ", "્રિ", "ં", "ન્", "ઁ", "ન્",
		"ौ", "ो", "ै", "े", "औ", "ओ", "ऐ", "ए", "ऋ", "रि", "ृ", "्रि", "ं", "न्", "ँ", "न्")

	// People type th for t, but keep kh, gh and bh apart: Kali is not "khali".
	nameConsonants = strings.NewReplacer(
		"iy", "i", "yi", "i", "y", "i", "chch", "c", "cch", "c", "ch", "c", "ck", "k", "c", "k", "q", "k", "x", "ks",
		"jh", "j", "th", "t", "dh", "d", "nb", "mb", "np", "mp", "kru", "kri", "mru", "mri", "vru", "vri")

	// These are spoken with an "a" at the end of a name: Indra and Krishna, but not Basant.
	openEndings = spellingWords.Words("open endings of names")
)

// NameKey spells a name the same in all three scripts: Gauri, Gowri, ગૌરી and गौरी are "gori".
func NameKey(name string) string {
	name = text.Fold(name)
	if strings.ContainsFunc(name, isForeignLetter) {
		return name
	}
	for _, ending := range openEndings {
		if strings.HasSuffix(name, ending) {
			name += "a"
		}
	}
	return nameConsonants.Replace(text.Sound(nameVowels.Replace(name)))
}

// isForeignLetter reports whether r is of a script whose sounds are not known.
func isForeignLetter(r rune) bool {
	return r > unicode.MaxASCII && !text.IsIndic(r) && unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r)
}

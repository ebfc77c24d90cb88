package lexicon

import (
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// script is a way of writing, with its own slack in spelling.
type script int

const (
	english script = iota
	roman
	indic
)

var scripts = map[string]script{"en": english, "ro": roman, "gu": indic, "hi": indic}

// The forms of an atom.
const (
	whole    = ""
	prefix   = "*"
	inflects = "+"
)

var (
	indicSlack = strings.NewReplacer(
		"ં", "", "ઁ", "", "઼", "", "્", "", "ી", "િ", "ૂ", "ુ", "ઈ", "ઇ", "ઊ", "ઉ", "ૉ", "ો", "ૅ", "ે", "ઑ", "ઓ", "શ", "સ", "ષ", "સ", "ળ", "લ", "ણ", "ન",
		"ं", "", "ँ", "", "़", "", "्", "", "ी", "ि", "ू", "ु", "ई", "इ", "ऊ", "उ", "ॉ", "ो", "ॅ", "े", "ऑ", "ओ", "श", "स", "ष", "स", "ण", "न")
	romanSlack = strings.NewReplacer("ee", "i", "oo", "u", "w", "v", "z", "j", "ph", "f")

	endings = map[script]map[string]bool{
		english: wordSet(english, "s es ne ni nu no na ma"),
		roman:   wordSet(roman, "s o on en e ne ni nu no na ma thi one oni onu oma"),
		indic: wordSet(indic, "ને ના ની નું નો માં થી એ ે ો ઓ માંથી વાળી વાળા વાળું ોને ોના ોની ોનું ોનો ોમાં ોએ ઓને ઓના ઓની ઓનું ઓમાં"+
			" ों ें ओं यों यां को का की के ने से में"),
	}

	// Function words that only one of the two Latin spellings has.
	englishMarks = wordSet(english, "a an i my our your it she her his he was were has have had are am and of for with from not this that what how "+
		"when which should will can but been still since they you at on in is the")
	romanMarks = wordSet(roman, "che chhe 6e nathi nthi nahi nahin nhi hai hain hu hun mari mara maru mare mane meri mera mere mujhe maine ko ka ki ke se mein "+
		"ne nu ni ma thi su shu kya kem kaise aur ane pan bhi gayu gayi gaya gai karvu karu kare karo raha rahi hatu hati tha mate liye aaj aaje haju abhi")
)

func wordSet(s script, words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[s.key(word)] = true
	}
	return set
}

// key spells a word so that its common variants are equal.
func (s script) key(word string) string {
	switch s {
	case indic:
		return indicSlack.Replace(text.Fold(word))
	case roman:
		return squeeze(romanSlack.Replace(word))
	default:
		return word
	}
}

// squeeze writes a doubled letter once.
func squeeze(word string) string {
	var last rune
	return strings.Map(func(r rune) rune {
		if r == last {
			return -1
		}
		last = r
		return r
	}, word)
}

// minTypoLetters is the length from which one slip no longer turns most words into other words.
const minTypoLetters = 7

// slips returns a long word, and that word less each letter but its first two. Two words that
// share a slip differ by one letter added, dropped, changed or moved.
func slips(word string) []string {
	if len(word) < minTypoLetters {
		return nil
	}
	all := []string{word}
	for i := 2; i < len(word); i++ {
		all = append(all, word[:i]+word[i+1:])
	}
	return all
}

// longestWord bounds the work on one word, in bytes. No word of the lexicon comes near it.
const longestWord = 90

// appendAtoms adds the atoms that match a word, spelled as key.
func (l *lexicon) appendAtoms(atoms []atom, s script, key string) []atom {
	add := func(a atom) {
		if _, ok := l.starting[a]; ok {
			atoms = append(atoms, a)
		}
	}
	if len(key) > longestWord {
		return atoms
	}
	add(atom{s, whole, key})
	for end := 1; end <= len(key); end++ {
		if end < len(key) && !utf8.RuneStart(key[end]) {
			continue
		}
		add(atom{s, prefix, key[:end]})
		if end == len(key) || endings[s][key[end:]] {
			add(atom{s, inflects, key[:end]})
		}
	}
	return atoms
}

// misspelled returns the atom of a long English word that is one slip from word.
func (l *lexicon) misspelled(word string) (atom, bool) {
	if len(word) > longestWord {
		return atom{}, false
	}
	for _, slip := range append(slips(word), word) {
		if a, ok := l.nearly[slip]; ok {
			return a, true
		}
	}
	return atom{}, false
}

func isIndic(r rune) bool { return r >= 0x900 && r <= 0x97f || r >= 0xa80 && r <= 0xaff }

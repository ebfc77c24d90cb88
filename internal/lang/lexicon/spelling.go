package lexicon

import (
	_ "embed"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/lang/wordlist"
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
		"ં", "", "ઁ", "", "઼", "", "્", "", "ી", "િ", "ૂ", "ુ", "ઈ", "ઇ", "ઊ", "ઉ",
		"ૉ", "ો", "ૅ", "ે", "ઑ", "ઓ", "શ", "સ", "ષ", "સ", "ળ", "લ", "ણ", "ન",
		"ं", "", "ँ", "", "़", "", "्", "", "ी", "ि", "ू", "ु", "ई", "इ", "ऊ", "उ",
		"ॉ", "ो", "ॅ", "े", "ऑ", "ओ", "श", "स", "ष", "स", "ण", "न")
	romanSlack = strings.NewReplacer("ee", "i", "oo", "u", "w", "v", "z", "j", "ph", "f")

	endings = map[script]map[string]bool{
		english: spellingWords.Set("english endings", english.key),
		roman:   spellingWords.Set("roman endings", roman.key),
		indic:   spellingWords.Set("indic endings", indic.key),
	}
	englishMarks = spellingWords.Set("english marks", english.key)
	romanMarks   = spellingWords.Set("roman marks", roman.key)
)

//go:embed spelling.txt
var spellingFile string

var spellingWords = wordlist.MustParse(spellingFile)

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

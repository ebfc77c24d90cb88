package names

import (
	_ "embed"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/lang/wordlist"
)

var (
	listed  = lexicon.Named("name")
	species = lexicon.Named("species")
	// describing words stand before "cow": "her older HF cow".
	describing = lexicon.Named("mark", "breed", "adjective", "mine", "pregnancy", "calving")
	tag        = lexicon.Named("tag")
	yield      = lexicon.Named("yield")
	health     = lexicon.Named("health")
	// bodily is what happens to an animal, and not to a payment or a society.
	bodily   = lexicon.Named("health", "breeding", "vaccine")
	people   = lexicon.Named("kin", "vet", "society")
	grammar  = lexicon.Named("filler", "link", "verb", "neg", "but", "joins", "when", "still", "settled", "easing", "stopped")
	medicine = lexicon.Named("medicine")
)

//go:embed words.txt
var wordFile string

var otherWords = wordlist.MustParse(wordFile).Set("other words", text.Fold)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

const shortestName = 3

// mayBeName reports whether the word is a common name, or one that is known as nothing else.
func mayBeName(w lexicon.Word) bool {
	if w.Concepts.Meets(listed) {
		return true
	}
	if w.Number || !w.Concepts.Empty() || otherWords[w.Key] || utf8.RuneCountInString(w.Text) < shortestName {
		return false
	}
	return !endsWith(w.Key, "bhai", "ben", "bahen", "sinh", "singh", "kumar", "itis", "osis", "mycin", "cillin")
}

// shapedAsName reports whether a Latin word ends as Indian names do, and English words hardly ever.
func shapedAsName(w lexicon.Word) bool {
	return w.Concepts.Meets(listed) || endsWith(w.Key, "a", "i", "u") && !endsWith(w.Key, "ia", "ea", "ella", "oma")
}

func endsWith(word string, endings ...string) bool {
	for _, ending := range endings {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}

func capitalised(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && !strings.ContainsFunc(word[size:], unicode.IsUpper)
}

// bare returns a word as written, less an English possessive.
func bare(w lexicon.Word) string {
	return strings.TrimSuffix(strings.TrimSuffix(w.Text, "'s"), "’s")
}

// list holds names in the order of first mention, each once.
type list struct {
	names []string
	seen  map[string]bool
}

func (l *list) add(name string) {
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	if !l.seen[name] {
		l.seen[name] = true
		l.names = append(l.names, name)
	}
}

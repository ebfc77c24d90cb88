package names

import (
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
)

var (
	marks = lexicon.Named("mark")
	// colourNames describe before "cow", and name on their own.
	colourNames = In("Kali Bhuri Dholi")
)

// InValue returns the names in a metadata value for an animal, each once. A description has none.
func InValue(value string) []string {
	var found list
	s := read(value)
	for i, w := range s.Words {
		if (mayBeName(w) || colourNames.Has(w.Text)) && s.namedInValue(i) {
			found.add(bare(w))
		}
	}
	return found.names
}

func (s sentence) namedInValue(i int) bool {
	w := s.Words[i]
	describes := s.joined(i+1) && !s.possessive(i) && s.beforeSpecies(i+1)
	switch {
	case w.Concepts.Meets(listed):
		return !describes || !w.Concepts.Meets(marks)
	case describes:
		return false // "Spotted cow", or a breed that no list has
	case !w.Latin():
		return s.startsItem(i) && s.endsItem(i) || s.At(i-1, species) && s.endsItem(i)
	case naming[s.key(i-1)]:
		return true
	case endsWith(w.Key, "ed", "ing", "less", "est", "ant", "ent"):
		return false
	case !capitalised(w.Text):
		return len(s.Words) == 1 && shapedAsName(w)
	case s.possessive(i):
		return shapedAsName(w)
	case s.before(i) == "(" || s.before(i) == "," || s.At(i-1, species):
		return s.endsItem(i) && shapedAsName(w)
	}
	return s.startsItem(i) && s.endsItem(i) && (shapedAsName(w) || endsWith(w.Key, rarerEndings...))
}

// rarerEndings are those of Koyal, Poonam and Dolly, and not of Bull, Camel or Third.
var rarerEndings = strings.Fields("al am an ar as at o y ie")

var conjunctions = setOf("and or અને और")

func (s sentence) startsItem(i int) bool {
	return !s.joined(i) && s.before(i) != "-" || conjunctions[s.word(i-1).Text]
}

func (s sentence) endsItem(i int) bool {
	return !s.joined(i+1) && s.before(i+1) != "-" || conjunctions[s.word(i+1).Text]
}

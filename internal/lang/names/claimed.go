package names

import (
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Claimed returns the names of animals that English prose uses, each once.
func Claimed(prose string) []string {
	var found list
	for _, one := range text.Sentences(prose) {
		if !strings.ContainsAny(one, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
			continue
		}
		s := read(one)
		for i, claimed := range s.claims() {
			if claimed {
				found.add(bare(s.Words[i]))
			}
		}
	}
	return found.names
}

// claims tells for each word whether it names an animal.
func (s sentence) claims() []bool {
	claimed := make([]bool, len(s.Words))
	titled := s.inTitleCase()
	for i, w := range s.Words {
		switch {
		case !s.candidate(i):
		case w.Concepts.Meets(listed):
			claimed[i] = s.introduced(i) || s.standsAlone(i) && !s.ofSomethingElse(i)
		case shapedAsName(w):
			claimed[i] = s.introduced(i) || s.labelled(i) || s.actsAsAnimal(i) && !s.ofSomethingElse(i)
		default:
			claimed[i] = !titled && s.introduced(i) && s.standsAlone(i)
		}
	}
	// A name in a list with an animal's is an animal's too.
	for i := range s.Words {
		if next := s.nextInList(i); claimed[i] && s.listable(next) {
			claimed[next] = true
		}
	}
	for i := len(s.Words) - 1; i >= 0; i-- {
		if next := s.nextInList(i); s.listable(i) && next >= 0 && claimed[next] {
			claimed[i] = true
		}
	}
	return claimed
}

func (s sentence) candidate(i int) bool {
	w := s.word(i)
	return capitalised(w.Text) && mayBeName(w)
}

// inTitleCase reports whether capitals say nothing here, as in "Cow Collapsed After Calving".
func (s sentence) inTitleCase() bool {
	for _, w := range s.Words {
		if !w.Number && len(w.Text) > 3 && w.Text == strings.ToLower(w.Text) && !w.Concepts.Meets(grammar) {
			return false
		}
	}
	for i, w := range s.Words {
		if i > 0 && capitalised(w.Text) && !mayBeName(w) {
			return true
		}
	}
	return len(s.Words) <= 2
}

var (
	naming = setOf("named called")
	giving = setOf("give gives gave giving feed feeds fed feeding inject injects injected injecting prescribed offered")
)

// introduced reports whether word i follows its species: "cow Gauri", "a heifer named Kali", "her cow, Gauri,".
func (s sentence) introduced(i int) bool {
	if naming[s.key(i-1)] {
		return s.At(i-2, species) || s.At(i-3, species) && (s.At(i-2, grammar) || s.key(i-2) == "she")
	}
	if s.key(i-1) == "is" && s.key(i-2) == "name" {
		return s.At(i-3, species)
	}
	if !s.At(i-1, species) || s.possessive(i-1) {
		return false
	}
	if !s.joined(i) {
		enclosed := s.before(i) == "," || s.before(i) == "("
		several := s.key(i+1) == "and" && endsWith(s.key(i-1), "s") && !s.joined(i+3)
		return enclosed && (!s.joined(i+1) || several) && shapedAsName(s.Words[i])
	}
	return s.At(i, listed) && s.standsAlone(i) || !s.given(i) && !s.startsLongerName(i) && !s.At(i+1, medicine)
}

// given reports whether word i may be what the animal got: "gave the cow Melonex".
func (s sentence) given(i int) bool {
	const reach = 5
	for j := i - 2; j >= i-reach; j-- {
		if giving[s.key(j)] {
			return true
		}
	}
	return false
}

// startsLongerName reports whether another capital follows, as in "Ganga Dairy".
func (s sentence) startsLongerName(i int) bool {
	return s.joined(i+1) && !s.possessive(i) && capitalised(s.word(i+1).Text) && !s.At(i+1, grammar)
}

// labelled reports whether the species or a tag follows word i: "Gauri (buffalo)", "Gauri, her cow".
func (s sentence) labelled(i int) bool {
	if s.ofSomethingElse(i) {
		return false
	}
	switch s.before(i + 1) {
	case "(":
		return s.beforeSpecies(i+1) || s.At(i+1, tag) || s.At(i+2, tag)
	case ",":
		return (i == 0 || !s.At(i-1, grammar)) && articles[s.key(i+1)] && s.beforeSpecies(i+1)
	}
	return false
}

// standsAlone reports whether word i is no part of the name of a thing, such as "Kamdhenu scheme" or "Tulsi leaves".
func (s sentence) standsAlone(i int) bool {
	if s.before(i+1) == "-" || s.startsLongerName(i) {
		return false
	}
	return !s.joined(i+1) || s.possessive(i) || s.At(i+1, grammar) || s.At(i+1, bodily) || s.At(i+1, tag) ||
		endsWith(s.key(i+1), "ed", "ly")
}

var (
	// After these a name is a place's, a person's or a brand's.
	notBeforeAnimals = setOf(`the a an at near village district river dr mr mrs smt shri neighbour neighbor friend
		brand goddess using uses applied drinks`)
	places        = setOf("in from")
	doneToAnimals = setOf("sold sell sells selling inseminated vaccinated dewormed milked treated")
)

// ofSomethingElse reports whether the words before i make it a person, a place or a brand.
func (s sentence) ofSomethingElse(i int) bool {
	if naming[s.key(i-1)] || s.key(i-2) == "name" {
		return true // an animal's name would have been introduced
	}
	if s.At(i-1, people) && !endsWith(s.key(i-1), "ed") && s.before(i) != ":" && s.before(i) != ";" {
		return true
	}
	if !s.joined(i) {
		return s.key(i-1) == "dr"
	}
	if places[s.key(i-1)] {
		return !s.At(i-2, bodily) && !s.possessive(i)
	}
	previous := s.word(i - 1)
	return notBeforeAnimals[previous.Key] || i > 1 && capitalised(previous.Text) && previous.Concepts.Empty()
}

var (
	parts      = setOf("udder teat teats hoof hooves horn horns leg legs tail calf quarter dung yield")
	auxiliary  = setOf("has have had is are was were been not still now also again fully got gave came in a")
	happenings = setOf("recovered calved died conceived aborted limps limping dry eating ruminating lactating")
)

// actsAsAnimal reports whether the words around i say of it what is said only of animals.
func (s sentence) actsAsAnimal(i int) bool {
	if s.possessive(i) {
		if s.At(i+1, species) {
			return false // a neighbour's, perhaps
		}
		return parts[s.key(i+1)] || parts[s.key(i+2)] || s.At(i+1, bodily) || s.At(i+1, tag) || s.At(i+1, yield)
	}
	if doneToAnimals[s.key(i-1)] && s.joined(i) || s.key(i-1) == "in" && s.At(i-2, health) {
		return s.standsAlone(i)
	}
	const longestVerb = 4
	for j := i + 1; j <= i+longestVerb && s.joined(j); j++ {
		if happenings[s.key(j)] || s.At(j, bodily) && (j > i+1 || endsWith(s.key(j), "ed")) {
			return true
		}
		if !auxiliary[s.key(j)] {
			return false
		}
	}
	return false
}

// nextInList returns the index of the word that "and" or a comma joins to word i, or -1.
func (s sentence) nextInList(i int) int {
	switch {
	case s.key(i+1) == "and" && s.joined(i+1) && s.joined(i+2):
		return i + 2
	case s.before(i+1) == "," && (s.before(i+2) == "," || s.key(i+2) == "and"):
		return i + 1
	}
	return -1
}

func (s sentence) listable(i int) bool {
	return s.candidate(i) && shapedAsName(s.Words[i]) && s.standsAlone(i) && !s.ofSomethingElse(i)
}

package lexicon

// Set is a set of concepts. The zero value is empty.
type Set [4]uint64

// Named returns the concepts with those names. An unknown name is a bug, and panics.
func Named(names ...string) Set {
	var all Set
	for _, name := range names {
		concept, ok := declared.concepts[name]
		if !ok {
			panic("lexicon: no concept " + name)
		}
		all = all.Or(concept)
	}
	return all
}

// KindsOf returns every concept that is declared as a kind of one of the named concepts.
func KindsOf(names ...string) Set {
	var all Set
	parents := Named(names...)
	for concept, above := range declared.parents {
		if above.Meets(parents) {
			all = all.Or(concept)
		}
	}
	return all
}

// Or returns the union.
func (s Set) Or(t Set) Set { return Set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }

// And returns the intersection.
func (s Set) And(t Set) Set { return Set{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]} }

// Without returns the concepts of s that t lacks.
func (s Set) Without(t Set) Set { return Set{s[0] &^ t[0], s[1] &^ t[1], s[2] &^ t[2], s[3] &^ t[3]} }

// Empty reports whether s holds no concept.
func (s Set) Empty() bool { return s == Set{} }

// Meets reports whether s and t share a concept.
func (s Set) Meets(t Set) bool { return !s.And(t).Empty() }

// Within reports whether t holds every concept of s.
func (s Set) Within(t Set) bool { return s.Without(t).Empty() }

// Names lists the concepts in the order of their declaration.
func (s Set) Names() []string {
	var names []string
	for _, name := range declared.names {
		if s.Meets(declared.concepts[name]) {
			names = append(names, name)
		}
	}
	return names
}

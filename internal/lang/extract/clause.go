package extract

import (
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
)

// mood is how a clause is meant.
type mood int

const (
	told mood = iota
	asked
	supposed
	general
)

// clause is the words of a sentence from first up to end.
type clause struct {
	first, end int
	mood       mood
}

// cutClauses cuts at punctuation and conjunctions, after the word that closes an Indian clause, and
// before the word that opens an English question or condition.
func (s *sentence) cutClauses() {
	first := 0
	for i := 1; i <= len(s.Words); i++ {
		if i == len(s.Words) || s.Words[i].Clause != s.Words[i-1].Clause || s.opensClause(i) {
			s.clauses = append(s.clauses, clause{first: first, end: i})
			first = i
		}
	}
}

func (s *sentence) opensClause(i int) bool {
	if s.English {
		return s.At(i, joins) || s.At(i, unasserted) && !s.At(i-1, unasserted)
	}
	if s.At(i-1, closes) {
		// "છે કે નહીં", "है क्या" and "છે ને" turn the clause before them into a question.
		return i+1 < len(s.Words) && (!s.At(i, asks) || !s.At(i, idle))
	}
	if s.At(i, supposes) && s.At(i-1, supposes) {
		return false
	}
	return s.At(i, joins) || s.At(i-1, supposes) && s.At(i-1, joins) ||
		s.At(i-1, done.Or(neg)) && !s.At(i-1, unasserted) && s.asksFrom(i)
}

// asksFrom reports whether a short question or request of its own starts at word i, as after the
// verb in "ગાય ખાતી નથી દવા બતાવો".
func (s *sentence) asksFrom(i int) bool {
	if s.At(i, idle.Or(closes).Or(done).Or(supposes)) || s.At(i+1, supposes) || i+1 == len(s.Words) {
		return false
	}
	return s.At(i, asks.Or(requests)) || s.At(i+1, asks.Or(requests)) || s.At(i+2, asks.Or(requests))
}

func (s *sentence) conceptsOf(c clause) lexicon.Set {
	var all lexicon.Set
	for _, w := range s.Words[c.first:c.end] {
		all = all.Or(w.Concepts)
	}
	return all
}

func (s *sentence) setMoods() {
	previous := told
	questioned := false
	quoting := false // "my neighbour says: my cow has fever"
	for i := range s.clauses {
		c := &s.clauses[i]
		has := s.conceptsOf(*c)
		own := has.Meets(mine) && has.Meets(verb) && !quoting || s.At(c.first, but)
		carriesOn := previous == general || s.English && previous != told && (previous != asked || s.At(c.first, joins))
		switch {
		case has.Meets(supposes):
			c.mood = supposed
		case has.Meets(asks.Or(requests)):
			c.mood = asked
			questioned = true
		case has.Meets(atLarge) && (!has.Meets(traded) || s.English && s.At(c.first+1, atLarge)):
			// Not so of a trade: he may have sold to a neighbour.
			c.mood = general
		case carriesOn && !own:
			c.mood = previous
		}
		previous = c.mood
		quoting = c.mood == general && (quoting || has.Meets(speaks) && s.endsInSpeech(*c))
	}
	// In "X, Y હોય તો", the condition that closes the row covers all of it.
	for i := len(s.clauses) - 2; i >= 0 && !s.English; i-- {
		c := &s.clauses[i]
		if s.clauses[i+1].mood == supposed && c.mood == told && !s.conceptsOf(*c).Meets(closes.Or(done).Or(neg)) {
			c.mood = supposed
		}
	}
	last := len(s.clauses) - 1
	if last >= 0 && !questioned && strings.HasSuffix(s.text, "?") && s.clauses[last].mood == told {
		s.clauses[last].mood = asked
	}
}

// endsInSpeech reports whether what was said is still to come after a clause.
func (s *sentence) endsInSpeech(c clause) bool {
	return s.At(c.end-1, speaks) || s.At(c.end-2, speaks)
}

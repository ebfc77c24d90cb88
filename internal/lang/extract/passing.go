package extract

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/schema"
)

// field is a set of the parts of farm life. News of one part settles no matter of another.
type field uint8

const (
	body field = 1 << iota
	milkAccount
	loans
	bonuses
	subsidies
	claims
	assets

	schemes = loans | bonuses | subsidies | claims
	money   = milkAccount | schemes
)

var (
	bodily       = lexicon.Named("health", "yield", "breeding", "vaccine")
	troubles     = lexicon.KindsOf("trouble")
	schemeFields = map[lexicon.Set]field{
		lexicon.Named("loan"):      loans,
		lexicon.Named("bonus"):     bonuses,
		lexicon.Named("subsidy"):   subsidies,
		lexicon.Named("insurance"): claims,
	}
)

// outside reports whether both fields are known, and share nothing.
func (f field) outside(other field) bool { return f != 0 && other != 0 && f&other == 0 }

// fieldsNamed returns the fields of the topics among some concepts.
func fieldsNamed(has lexicon.Set) field {
	var f field
	for concept, one := range schemeFields {
		if has.Meets(concept) {
			f |= one
		}
	}
	if has.Meets(office) && (f == 0 || has.Meets(milk)) {
		f |= milkAccount
	}
	if has.Meets(bodily) {
		f |= body
	}
	if has.Meets(trade.Or(project)) {
		f |= assets
	}
	return f
}

// fieldOf returns what a clause may be news of, or 0 if it may be news of anything.
func (s *sentence) fieldOf(c clause) field {
	has := s.conceptsOf(c)
	f := fieldsNamed(has)
	switch {
	case f == milkAccount && !has.Meets(milk.Or(month)):
		return money | assets // "they paid" does not say what for
	case f&money == 0 && f != 0 && has.Meets(cash) && !has.Meets(care):
		return f | money // "the money for the calf I sold"
	case f != 0:
		return f
	case has.Meets(care) && !has.Meets(society):
		return body
	case has.Meets(cash):
		return money | assets
	case has.Meets(society.Or(complaint).Or(ticket)):
		return 0
	case has.Meets(she.Or(name).Or(animal).Or(eat)) || s.namesAnimalIn(c):
		return body | assets
	}
	return 0
}

func (s *sentence) namesAnimalIn(c clause) bool {
	return slices.ContainsFunc(s.sketch.Names(), func(n matter.Name) bool {
		return slices.ContainsFunc(s.Words[c.first:c.end], func(w lexicon.Word) bool { return strings.HasPrefix(w.Text, n.Text) })
	})
}

// claim returns the field of the money that a clause says is wrong or awaited, or 0.
func (s *sentence) claim(c clause) field {
	has := s.conceptsOf(c)
	if c.mood != told || !has.Meets(grievance.Or(awaited).Or(still)) {
		return 0
	}
	f := fieldsNamed(has) & money
	if f == 0 && has.Meets(cash) && !has.Meets(care) {
		return money
	}
	return f
}

// claimsMoney reports whether the sentence says that a payment, a loan or the like is wrong or awaited.
func (s *sentence) claimsMoney() bool {
	return slices.ContainsFunc(s.clauses, func(c clause) bool {
		has := s.conceptsOf(c)
		return has.Meets(office) && !has.Meets(care) && s.claim(c) != 0
	})
}

// ownField returns the field of the matter that some sentences open, or 0 if they do not show it.
// Money that is wrong or awaited comes before the animal or the purchase that it was for, and the
// reason for a lack of money before what could not be paid.
func ownField(sentences []*sentence) field {
	var claimed, first field
	for _, s := range sentences {
		for _, c := range s.clauses {
			f := s.claim(c)
			if f != 0 && (claimed == 0 || claimed == money || f == milkAccount && s.At(c.first, because)) {
				claimed = f
			}
			if first == 0 && c.mood == told {
				first = fieldsNamed(s.conceptsOf(c))
			}
		}
	}
	if claimed == 0 || claimed == money && first&body != 0 && first&money == 0 {
		return first // an illness stays one, though there is no money for it
	}
	return claimed
}

// openingOf returns the report that opened a memory. Later news does not change what it is about.
func openingOf(e *schema.Memory) []*sentence {
	opening, _, _ := strings.Cut(e.Headline, matter.Then)
	return sentencesOf(opening)
}

// endsOtherTrouble reports whether the report names troubles, but not the first of the memory that it
// continues: "the mastitis is cured" does not end "limping since her mastitis".
func (r *report) endsOtherTrouble() bool {
	if !r.told.Meets(troubles) || r.told.Meets(death.Or(fully)) {
		return false
	}
	for _, s := range openingOf(r.continues) {
		if hits := s.Hits(troubles); len(hits) > 0 {
			return !r.told.Meets(hits[0].Concepts.And(troubles))
		}
	}
	return false
}

// ownField is the field of the matter that the report continues or opens.
func (r *report) ownField() field {
	if r.continues != nil {
		return ownField(openingOf(r.continues))
	}
	return ownField(r.sentences)
}

// meetsInPassing reports whether all that ties the report to the memory is something that the memory
// only mentions, as "Gauri has recovered" and "no money for Gauri's vet, my payment is short".
func (r *report) meetsInPassing(c candidate) bool {
	shared := matter.Shared(r.sketch, c.sketch)
	if shared.Ticket || shared.Amount || r.told.Meets(correction) {
		return false
	}
	own := ownField(openingOf(c.Memory))
	if r.news && own == body && slices.ContainsFunc(r.sentences, (*sentence).claimsMoney) {
		return true // the complaint would end with the illness
	}
	var told field
	for _, s := range r.sentences {
		for _, one := range s.clauses {
			told |= s.fieldOf(one)
		}
	}
	return told.outside(own)
}

// followsMention reports whether the report is news of an animal's trouble that a memory of another
// matter mentions. It then gets a memory of its own, or that mention would be the last word.
func (r *report) followsMention(c candidate) bool {
	return c.sketch.Has(health) && r.told.Meets(settled.Or(easing).Or(still)) &&
		matter.Shared(r.sketch, c.sketch).Animal && r.meetsInPassing(c)
}

// illnessAndClaim reports whether one sentence first tells of an illness in its own right, and then of
// money that is due. Each may end without the other, so they are two matters.
func (u *utterance) illnessAndClaim(left, right *sentence) bool {
	if !left.stated || left.tells(death.Or(office).Or(cash)) {
		return false
	}
	ill := left.tells(health) && left.isNews(u) || left.tells(settled) && left.namesAnimal()
	return ill && right.claimsMoney() && right.isNews(u)
}

package matter

import (
	"math/bits"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
)

var (
	signs    = lexicon.KindsOf("sign")
	troubles = lexicon.KindsOf("trouble")
	schemes  = lexicon.KindsOf("scheme")
	offices  = lexicon.KindsOf("office")
	trades   = lexicon.KindsOf("trade")
	projects = lexicon.KindsOf("project")
	breeding = lexicon.KindsOf("breeding")
	payment  = lexicon.Named("payment")
	yield    = lexicon.Named("yield")
	another  = lexicon.Named("another")
	sick     = lexicon.Named("sick")
	// illness is what may come up in the course of any trouble.
	illness = signs.Or(yield).Or(lexicon.Named("death"))
	// courses are the groups of topics that follow one another within one matter.
	courses = []lexicon.Set{
		breeding,
		lexicon.Named("fat", "weighing", "payment"),
		lexicon.Named("bite", "wound"),
		lexicon.Named("calving", "womb", "milk-fever"),
	}
)

// subject narrows topics to those that tell one matter from another. A fever is the matter only
// where no trouble is named, and a payment only where it is not a loan's or a sale's.
func subject(concepts lexicon.Set) lexicon.Set {
	found := concepts.And(topics)
	if found.Meets(troubles) {
		found = found.Without(illness)
	} else if found.Meets(signs.Without(sick)) {
		found = found.Without(sick).Without(yield)
	}
	if found.Meets(schemes.Or(trades)) {
		found = found.Without(payment)
	}
	return found
}

// Duplicate is above 0 only if the proposal surely tells the memory's matter again, in the same
// words or in others; higher is surer. Two animals, tickets, amounts, months or troubles never are.
func Duplicate(proposal, memory Sketch) float64 {
	p := &proposal
	m := &memory
	repeated := 0
	words := 0
	for _, s := range p.sentences {
		words += s.words
		if m.wordings.has(s.wording) {
			repeated += s.words
		} else if slices.ContainsFunc(s.templates, m.templates.has) {
			return 0
		}
	}
	if repeated == words && words >= minRepeatedWords && !unmatched(p, m) {
		return 2
	}
	if words == 0 || Apart(proposal, memory) || detailsDiffer(p, m) {
		return 0
	}
	about := subject(p.core)
	told := share(p.terms, m.terms)
	if 2*repeated > words && about.Within(m.concepts) {
		return 1 + float64(repeated)/float64(words)
	}
	byTicket := common(p.tickets, m.tickets) && about.Meets(m.core)
	if !byTicket && !about.Within(m.core) {
		return 0
	}
	anchors := anchorsShared(p, m)
	bothHaveTerms := len(p.terms) > 0 && len(m.coreTerms) > 0
	switch {
	case common(p.tickets, m.tickets):
	case about.Empty():
		sameWords := len(p.terms) >= minTerms && told >= nearlyAll && share(m.coreTerms, p.terms) >= half
		if !sameWords || !subject(m.core).Empty() || unmatched(p, m) {
			return 0
		}
	case !about.Meets(subject(m.core)) || unmatched(p, m):
		return 0
	case anchors == 0:
		if identified(m) || p.species != m.species || about != subject(m.core) || bothHaveTerms && told < half {
			return 0
		}
	case about.Meets(trades.Or(projects)) && bothHaveTerms && told == 0 && p.species.Empty() && !sameAnimal(p, m):
		return 0 // two things bought, for one price or in one month
	}
	return 0.5 + 0.1*float64(min(anchors, 3)) + 0.2*told
}

const (
	// Fewer words than this, such as "the vet came", may be repeated in any account.
	minRepeatedWords = 8
	minTerms         = 2
	half             = 0.5
	nearlyAll        = 0.8
)

// Apart reports whether two sketches name different animals, or the accounts of different months.
func Apart(a, b Sketch) bool {
	switch {
	case common(a.tickets, b.tickets) && !disjoint(a.tags, b.tags):
		return false
	case disjoint(a.tags, b.tags):
		return true
	case len(a.names) > 0 && len(b.names) > 0 && a.names[0].Sound != b.names[0].Sound && !common(a.tags, b.tags):
		return true
	case a.core.Meets(offices) && b.core.Meets(offices):
		return len(a.periods) > 0 && len(b.periods) > 0 && a.periods[0] != b.periods[0]
	case sameAnimal(&a, &b):
		// A calf is often called by its mother's name.
		return a.species.Meets(calf) != b.species.Meets(calf) && (aboutCalf(&a) || aboutCalf(&b))
	}
	return speciesDiffer(&a, &b) || clash(a.core.And(marks), b.core.And(marks)) ||
		clash(a.core.And(breeds), b.core.And(breeds))
}

func aboutCalf(s *Sketch) bool { return s.species.Meets(calf) && !s.core.Meets(breeding) }

func speciesDiffer(a, b *Sketch) bool {
	born := a.species.Meets(calf) && a.core.Meets(breeding) || b.species.Meets(calf) && b.core.Meets(breeding)
	return clash(a.species, b.species) && !born
}

// detailsDiffer reports whether the proposal has another figure, month or name in the place of the memory's.
func detailsDiffer(p, m *Sketch) bool {
	return replaced(p.tags, m.tags) || replaced(p.tickets, m.tickets) || replaced(p.amounts, m.amounts) ||
		replaced(p.numbers, m.numbers) || replaced(p.dates, m.dates) || replaced(p.periods, m.periods) ||
		replaced(sounds(p.names), sounds(m.names)) || p.core.Meets(another) != m.core.Meets(another) && !sameAnimal(p, m) ||
		len(p.periods) > 0 && len(m.periods) > 0 && p.periods[0] != m.periods[0] || clash(p.species, m.species)
}

// unmatched reports whether only one side says which animal it means.
func unmatched(p, m *Sketch) bool {
	return !sameAnimal(p, m) && len(p.names)+len(p.tags)+len(m.names)+len(m.tags) > 0 && !common(p.amounts, m.amounts)
}

func identified(s *Sketch) bool {
	return len(s.names)+len(s.tags)+len(s.amounts)+len(s.periods) > 0
}

func sameAnimal(a, b *Sketch) bool {
	return common(a.tags, b.tags) || len(a.names) > 0 && b.calls(a.names[0]) || len(b.names) > 0 && a.calls(b.names[0])
}

// calls reports whether the sketch is about the animal of that name, even if it was not read as a name.
func (s *Sketch) calls(name Name) bool {
	if len(s.names) > 0 {
		return s.names[0].Sound == name.Sound
	}
	return len(name.Sound) > 2 && s.sounds.has(name.Sound)
}

func anchorsShared(a, b *Sketch) int {
	count := 0
	anchors := []bool{
		sameAnimal(a, b),
		common(a.tickets, b.tickets),
		common(a.amounts, b.amounts),
		common(a.periods, b.periods),
		common(a.dates, b.dates),
	}
	for _, shared := range anchors {
		if shared {
			count++
		}
	}
	return count
}

// Likely is the score of [Related] from which two texts are probably one matter. Below it they
// share only an animal, a field or some words.
const Likely = 1.0

// Related is above 0 if two texts may be parts of one matter, as a complaint and its outcome are.
// Higher is likelier. The order of the two does not count.
func Related(a, b Sketch) float64 {
	if Apart(a, b) {
		return 0
	}
	score := kinship(&a, &b)
	if common(a.tickets, b.tickets) {
		score += 3
	} else if disjoint(a.tickets, b.tickets) && !sameAnimal(&a, &b) {
		return 0
	}
	if common(a.amounts, b.amounts) {
		score += 0.8
	} else if disjoint(a.amounts, b.amounts) && !common(a.periods, b.periods) {
		score *= 0.7
	}
	if sameAnimal(&a, &b) {
		score += 0.6
	}
	words := min(share(a.coreTerms, b.terms), share(b.coreTerms, a.terms))
	if score == 0 && (words < half || len(a.coreTerms) < minTerms || len(b.coreTerms) < minTerms) {
		return 0
	}
	if common(a.periods, b.periods) || common(a.dates, b.dates) {
		score += 0.3
	}
	if !a.species.Empty() && a.species == b.species {
		score += 0.1
	}
	return score + 0.3*words
}

// Undated returns the sketch less its months, for words such as "it will come with September's
// payment", whose month is not that of their matter.
func (s Sketch) Undated() Sketch {
	s.periods = nil
	return s
}

// Sharing is what two sketches have in common, and where they differ.
type Sharing struct {
	Animal bool
	Ticket bool
	Amount bool
	Period bool
	// OtherAmount is set if both name sums of money, and none is in both.
	OtherAmount bool
	// Words is the part of the first sketch's rarer words that the second has.
	Words float64
}

// Shared compares the details of two sketches.
func Shared(a, b Sketch) Sharing {
	return Sharing{
		Animal:      sameAnimal(&a, &b),
		Ticket:      common(a.tickets, b.tickets),
		Amount:      common(a.amounts, b.amounts),
		Period:      common(a.periods, b.periods),
		OtherAmount: disjoint(a.amounts, b.amounts),
		Words:       share(a.terms, b.terms),
	}
}

// kinship scores the topics alone: the same, stages of one course, or a follow-up that names none.
func kinship(a, b *Sketch) float64 {
	x := subject(a.core)
	y := subject(b.core)
	switch {
	case x.Meets(y):
		return 1.2 + 0.3*float64(size(x.And(y)))/float64(size(x.Or(y)))
	case x.Meets(trades) || y.Meets(trades):
		return 0
	case slices.ContainsFunc(courses, func(course lexicon.Set) bool { return x.Meets(course) && y.Meets(course) }):
		if x.Meets(offices) {
			return 0.4
		}
		return 1
	case follows(a, x, b, y) || follows(b, y, a, x):
		return 1
	case x.Meets(troubles) && y.Meets(troubles) && (x.Meets(b.concepts) || y.Meets(a.concepts)):
		return 0.8
	}
	return 0
}

var (
	tending = lexicon.Named("care", "eat")
	cash    = lexicon.Named("cash", "rupees")
	dealing = lexicon.Named("society", "complaint", "ticket")
)

// follows reports whether next, which is about x, reads as news of the matter first, which is about y.
func follows(next *Sketch, x lexicon.Set, first *Sketch, y lexicon.Set) bool {
	switch {
	case !x.Empty():
		return x.Within(illness) && y.Meets(troubles.Or(signs)) ||
			x == payment && y.Meets(schemes) && len(next.periods) == 0 && !next.core.Meets(milk) ||
			x == yield && first.concepts.Meets(yield)
	case y.Meets(offices):
		return next.core.Meets(dealing) || next.core.Meets(cash) && y.Meets(payment.Or(schemes))
	}
	return next.core.Meets(tending) && y.Meets(troubles.Or(illness)) || next.core.Meets(vet) && y.Meets(breeding)
}

var milk = lexicon.Named("milk")

func size(s lexicon.Set) int {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// share returns the part of a that b holds, or 0 if a is empty.
func share(a, b set[string]) float64 {
	small := a
	large := b
	if len(b) < len(a) {
		small = b
		large = a
	}
	count := 0
	for term := range small {
		if large.has(term) {
			count++
		}
	}
	return float64(count) / float64(max(len(a), 1))
}

func sounds(names []Name) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = name.Sound
	}
	return all
}

func clash(a, b lexicon.Set) bool { return !a.Empty() && !b.Empty() && !a.Meets(b) }

func common(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}

func disjoint(a, b []string) bool { return len(a) > 0 && len(b) > 0 && !common(a, b) }

// replaced reports whether each list has an item that the other lacks.
func replaced(a, b []string) bool {
	lacks := func(list []string) func(string) bool {
		return func(item string) bool { return !slices.Contains(list, item) }
	}
	return slices.ContainsFunc(a, lacks(b)) && slices.ContainsFunc(b, lacks(a))
}

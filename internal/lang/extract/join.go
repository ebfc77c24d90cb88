package extract

import (
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

const day = 24 * time.Hour

// How long after it was last spoken of a matter takes follow-ups that do not name it exactly.
const (
	answerWithin    = 30 * time.Minute
	treatmentWithin = 10 * day
	relapseWithin   = 14 * day
	illnessWithin   = 45 * day
	terseWithin     = 60 * day
	gestationWithin = 330 * day
)

// candidate is a current memory that a report might continue.
type candidate struct {
	*schema.Memory
	sketch matter.Sketch
	// quiet is the time between the memory's last turn and this one.
	quiet       time.Duration
	sameSession bool
}

func candidatesFor(turn schema.Turn, current []*schema.Memory) []candidate {
	all := make([]candidate, 0, len(current))
	for _, e := range current {
		if e.ContinuedIn == "" {
			all = append(all, candidate{
				Memory:      e,
				sketch:      matter.Cached(e),
				quiet:       turn.Time.Sub(e.LastSaid).Abs(),
				sameSession: slices.Contains(e.Sessions, turn.Session),
			})
		}
	}
	return all
}

func (c candidate) closed() bool {
	return c.Status == schema.StatusResolved || c.Status == schema.StatusNone
}

// justSaid reports whether the farmer spoke of the memory a moment ago.
func (c candidate) justSaid() bool { return c.sameSession && c.quiet <= answerWithin }

// freshness breaks ties in favour of what was spoken of last and is still open.
func (c candidate) freshness() float64 {
	score := 0.5 / (1 + float64(c.quiet)/float64(7*day))
	if c.justSaid() {
		score += 0.5
	}
	if !c.closed() {
		score += 0.2
	}
	return score
}

// best returns the candidate with the highest score above 0, or nil. Of equals it takes the newest.
func best(candidates []candidate, score func(candidate) float64) *schema.Memory {
	var chosen *schema.Memory
	highest := 0.0
	for _, c := range candidates {
		if s := score(c); s > 0 && s+c.freshness() >= highest {
			chosen = c.Memory
			highest = s + c.freshness()
		}
	}
	return chosen
}

// fit is above 0 if the report continues the memory.
func (r *report) fit(c candidate) float64 {
	score := r.likeness(c)
	if score > 0 && r.meetsInPassing(c) {
		return 0
	}
	return score
}

// likeness is above 0 if the report goes on from anything that the memory tells.
func (r *report) likeness(c candidate) float64 {
	sketch := r.sketch
	shared := matter.Shared(r.sketch, c.sketch)
	if r.told.Meets(promised) && !r.told.Meets(less.Or(neg)) || shared.Amount && r.told.Meets(settled.Or(still).Or(said)) {
		sketch = sketch.Undated()
	}
	// Figures that only lead up to a question are not news of a matter that they do not name.
	treated := r.told.Meets(she) && (!r.told.Meets(measure) || r.told.Meets(when)) || r.told.Meets(care) && r.lead.past
	namesIt := shared.Animal || shared.Amount || shared.Period || r.told.Meets(still.Or(remainder).Or(complaint))
	background := r.aside && r.lead.numbered && !treated && !r.news && !namesIt
	_, amends := r.amends(c)
	switch {
	case shared.Ticket:
		return 4
	case amends && c.quiet <= terseWithin && (!r.sketch.Has(topic) || r.sketch.Topics().Meets(c.sketch.Topics()) ||
		shared.Animal):
		return 3.5
	case matter.Duplicate(r.sketch, c.sketch) > 0 && (!c.closed() || c.quiet <= relapseWithin):
		return 3
	case r.corrects(c):
		return 2
	case background, r.isChat() && !shared.Amount && !shared.Animal:
		return 0
	case matter.Apart(sketch, c.sketch), sketch.Has(another) && !c.sketch.Has(another) && !shared.Animal:
		return 0
	}
	if related := matter.Related(sketch, c.sketch); related >= matter.Likely {
		if r.isNewCase(c, shared) {
			return 0
		}
		return related
	}
	switch {
	case !r.followsLoosely(c, shared):
		return 0
	case shared.Animal || shared.Amount:
		return 1.2
	case r.echoes(c):
		return 1.1
	}
	return 0.5
}

// isChat reports whether a report that names nothing of the farm is only talk: it is about the talk
// itself or the weather, or leads up to a question on something else, as in "all is well, I only wanted the rate".
func (r *report) isChat() bool {
	if r.news || r.told.Meets(farming.Or(she)) || r.asked.Meets(books.Or(care).Or(complaint).Or(ticket)) {
		return false
	}
	if r.aside {
		quoted := r.told.Meets(said) && r.told.Meets(society) && !r.told.Meets(mine)
		recovered := r.told.Meets(settled) && r.told.Meets(now)
		return !r.lead.stated || !quoted && !recovered && !r.told.Meets(still.Or(promised).Or(easing).Or(grievance))
	}
	return !r.told.Meets(progress) && !r.lead.numbered && (!r.lead.stated || r.told.Meets(talk.Or(mine)))
}

// echoes reports whether the report repeats a telling word of the memory's headline.
func (r *report) echoes(c candidate) bool {
	headline := text.Terms(c.Headline)
	inHeadline := func(term string) bool { return slices.Contains(headline, term) }
	return slices.ContainsFunc(r.lead.Words, func(w lexicon.Word) bool {
		return !w.Concepts.Meets(commonplace) && slices.ContainsFunc(text.Terms(w.Text), inHeadline)
	})
}

// corrects reports whether the farmer puts right a detail that he gave lately: a sum, a tag, or
// which animal it was. Such a report looks like another matter, and is not.
func (r *report) corrects(c candidate) bool {
	if !r.told.Meets(correction) || c.quiet > treatmentWithin {
		return false
	}
	if !r.sketch.Has(topic) {
		return c.justSaid() || len(r.sketch.Tags()) > 0 && len(c.sketch.Tags()) > 0
	}
	if !r.told.Meets(neg.Or(wrong)) || !r.sketch.Topics().Meets(c.sketch.Topics()) {
		return false
	}
	remembered := c.sketch.Names()
	namesItsAnimal := len(remembered) > 0 &&
		slices.ContainsFunc(r.sketch.Names(), func(n matter.Name) bool { return n.Sound == remembered[0].Sound })
	return c.justSaid() || namesItsAnimal
}

// isNewCase reports whether a report on the memory's topic is yet another matter: a fever months
// later, a second sale, another sum that is missing.
func (r *report) isNewCase(c candidate, shared matter.Sharing) bool {
	goesOn := !r.news || r.told.Meets(still.Or(settled).Or(said).Or(awaited).Or(correction).Or(complaint))
	switch {
	case c.justSaid() && !shared.OtherAmount:
		return false
	case c.sketch.Has(office):
		if shared.Amount || shared.Period {
			return false
		}
		return shared.OtherAmount && !goesOn || c.closed() && (!goesOn || c.quiet > relapseWithin)
	case c.sketch.Has(trade.Or(project)):
		onlyTrade := c.sketch.Has(trade) && !c.sketch.Has(project)
		otherGoods := !shared.Animal && c.sketch.Has(animal) != r.sketch.Has(animal) && !r.told.Meets(she)
		if onlyTrade && otherGoods && r.news && r.lead.novel {
			return shared.Words == 0
		}
		return c.closed() && c.sketch.Has(trade) && !shared.Animal && !shared.Amount && r.news
	case c.sketch.Has(breeding) && (!c.closed() || r.sketch.Has(breeding)):
		return c.quiet > gestationWithin || c.closed() && c.quiet > relapseWithin
	case c.closed():
		return c.quiet > relapseWithin
	}
	return c.quiet > illnessWithin && (!shared.Animal || !goesOn)
}

// followsLoosely reports whether a report that shares no topic with the memory is news of it all
// the same, as "the vet charged 300" is of an illness and "he says next week" of a payment.
func (r *report) followsLoosely(c candidate, shared matter.Sharing) bool {
	if c.quiet > terseWithin && !shared.Animal && !shared.Amount || c.closed() && c.quiet > treatmentWithin {
		return false
	}
	identifies := len(r.sketch.Names())+len(r.sketch.Tags()) > 0
	tended := identifies || r.told.Meets(care.Or(she).Or(eat).Or(health).Or(animal)) || r.asked.Meets(care)
	dealt := r.told.Meets(society.Or(cash).Or(office).Or(complaint)) || r.asked.Meets(complaint.Or(ticket))
	switch {
	case c.sketch.Has(office):
		if r.sketch.Has(office) {
			// Slips and fat readings are shown in a quarrel over pay, but a loan is another matter.
			explained := !c.sketch.Has(scheme) && r.told.Meets(society) && r.told.Meets(said)
			goesOn := explained || !r.news && r.told.Meets(said.Or(still).Or(settled).Or(awaited))
			return shared.Amount || goesOn && !r.sketch.Has(scheme) && !c.closed()
		}
		return !r.sketch.Has(topic) && (dealt && !r.told.Meets(care) || !tended)
	case c.sketch.Has(health.Or(yield).Or(breeding).Or(care)):
		if r.sketch.Has(breeding.Or(project).Or(scheme).Or(vaccine)) || r.sketch.Has(trade.Or(office)) && !r.told.Meets(care) {
			return false
		}
		if r.sketch.Has(health) && r.news {
			// A second complaint belongs to a treatment under way only if the farmer ties it to that.
			tied := c.justSaid() || r.told.Meets(also.Or(care)) || r.told.Meets(she) && !shared.Animal
			underTreatment := c.sketch.Has(health) && !c.closed()
			return c.quiet <= treatmentWithin && (underTreatment && tied || !c.sketch.Has(topic))
		}
		if r.sketch.Has(yield) && r.news {
			return false
		}
		return tended || !dealt && !r.news && !r.aside
	case r.sketch.Has(topic) && c.sketch.Has(topic):
		return false
	case c.sketch.Has(trade.Or(project)):
		if r.told.Meets(she.Or(animal)) && !c.sketch.Has(animal.Or(name)) {
			return false
		}
		goneWrong := shared.Words > 0 && r.told.Meets(cash) && r.told.Meets(grievance)
		goesOn := !r.news || goneWrong || shared.Animal && r.told.Meets(settled)
		progresses := !r.aside && r.told.Meets(change.Or(said).Or(settled)) && !r.told.Meets(society.Or(office))
		tied := shared.Words > 0 || shared.Animal || shared.Amount || c.justSaid() || progresses
		return goesOn && tied && !c.closed() && !r.told.Meets(care.Or(eat))
	}
	return shared.Animal || shared.Words > 0 || !r.news && !c.closed() && tended == c.sketch.Has(animal.Or(name))
}

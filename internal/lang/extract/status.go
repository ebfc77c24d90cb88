package extract

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/schema"
)

// status is how the report leaves its matter, or "" if an update does not say.
func (r *report) status() schema.Status {
	var status schema.Status
	own := r.ownField()
	for _, s := range r.sentences {
		// After "the money came", "it was short by 4,650" only looks back.
		next := s.status(own)
		if next != "" && (status != schema.StatusResolved || s.tells(still.Or(but).Or(when)) || !s.past) {
			status = next
		}
	}
	planned := slices.ContainsFunc(r.sentences, (*sentence).isPlan)
	switch {
	case r.booking != nil:
		return schema.StatusPending
	case r.amendment != nil && !r.told.Meets(settled):
		return "" // the "not" of a correction says nothing of how the matter stands
	case r.continues != nil && status == schema.StatusResolved && r.paysInPart():
		return schema.StatusOpen
	case r.continues != nil && status == schema.StatusResolved && r.endsOtherTrouble():
		return ""
	case r.continues != nil:
		return status
	case r.told.Meets(reaction) && !r.told.Meets(when):
		return schema.StatusNone // a lasting fact
	case status == schema.StatusResolved && r.told.Meets(trade.Or(traded).Or(calving).Or(death)):
		return schema.StatusNone
	case status != "":
		return status
	case planned, !r.lead.stated, r.asked.Meets(remedy):
		return schema.StatusOpen
	case r.told.Meets(breeding.Or(office).Or(yield)) && !r.told.Meets(switched):
		return schema.StatusOpen
	}
	return schema.StatusNone
}

// paysInPart reports whether money came, but not the sum that was missing.
func (r *report) paysInPart() bool {
	before := matter.Cached(r.continues)
	return before.Has(payment) && matter.Shared(r.sketch, before).OtherAmount && !r.told.Meets(remainder.Or(fully))
}

// status says how the last clause that speaks of it leaves a matter of the field, or "" if none does.
func (s *sentence) status(own field) schema.Status {
	var status schema.Status
	for _, c := range s.clauses {
		if c.mood != told || status != "" && s.At(c.first, because) { // a reason looks back
			continue
		}
		if s.fieldOf(c).outside(own) {
			continue
		}
		next := s.statusOf(c)
		if next != "" && (status != schema.StatusResolved || next != schema.StatusOpen || s.reopens(c)) {
			status = next
		}
	}
	return status
}

// reopens reports whether a clause after good news takes it back, as "but she still limps" does.
func (s *sentence) reopens(c clause) bool {
	has := s.conceptsOf(c)
	return has.Meets(still.Or(but).Or(wrong)) || has.Meets(neg) && !has.Meets(health.Or(idle))
}

func (s *sentence) statusOf(c clause) schema.Status {
	has := s.conceptsOf(c)
	denied := slices.ContainsFunc(s.Words[c.first:c.end], func(w lexicon.Word) bool {
		return w.Concepts.Meets(neg) && !w.Concepts.Meets(idle.Or(settled).Or(correction))
	})
	granted := has.Meets(settled) && has.Meets(done) && !has.Meets(said.Or(promised))
	switch {
	case has.Meets(death) && !denied && !has.Meets(office):
		return schema.StatusResolved
	case denied && has.Meets(ailment) && !has.Meets(settled.Or(less).Or(easing).Or(still).Or(bovine).Or(care)) && has.Meets(when):
		return schema.StatusResolved // "no fever now"
	case denied:
		return schema.StatusOpen
	case has.Meets(awaited) && !granted:
		return schema.StatusPending
	case has.Meets(easing) && !has.Meets(fully):
		return schema.StatusOpen
	case has.Meets(settled) && (!has.Meets(less.Or(wrong)) || has.Meets(health) || has.Meets(remainder)):
		return schema.StatusResolved
	case has.Meets(calving) && s.past && !has.Meets(health.Or(yield)), has.Meets(traded) && !has.Meets(plan):
		return schema.StatusResolved
	case has.Meets(vaccine) && !has.Meets(grievance):
		return ""
	case has.Meets(awaitsBirth) && !has.Meets(office):
		return schema.StatusPending
	case has.Meets(grievance.Or(still).Or(health)):
		return schema.StatusOpen
	}
	return ""
}

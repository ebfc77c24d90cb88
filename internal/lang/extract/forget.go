package extract

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/schema"
)

// movesOn reports whether a "forget" only changes the subject, as in "forget the loan, tell me about
// insurance", and returns the rest of its sentence. Words such as "delete" or "what I said" make it a wish.
func (s *sentence) movesOn(later []*sentence) (rest *sentence, ok bool) {
	verbs := s.Hits(dismiss)
	if len(verbs) == 0 || s.Has(erasure) {
		return nil, false
	}
	end := verbs[0].Last + 1
	if s.English { // what he sets aside follows the verb
		end = s.clauses[slices.IndexFunc(s.clauses, func(c clause) bool { return c.end >= end })].end
	}
	var aside lexicon.Set
	for _, w := range s.Words[:end] {
		aside = aside.Or(w.Concepts)
	}
	if end < len(s.Words) {
		rest = read(s.text[s.wordStart(end):])
		ok = rest.asked.Meets(farming.Or(lookup)) || rest.stated && rest.sketch.Has(topic) && !rest.sketch.Topics().Meets(aside)
	}
	asksLater := slices.ContainsFunc(later, func(next *sentence) bool { return next.asked.Meets(farming.Or(lookup)) })
	return rest, ok || asksLater || s.Has(forNow)
}

func (s *sentence) namesMatter() bool { return s.sketch.Has(topic.Or(animal)) || s.namesAnimal() }

// meantBy returns the memories that a wish to forget is about. If it names nothing, it is about
// what was said last, and justTold is set when that is in this very turn.
func (u *utterance) meantBy(wish *sentence, candidates []candidate) (meant []*schema.Memory, justTold bool) {
	named := wish.namesMatter()
	if !named && slices.ContainsFunc(u.sentences, func(s *sentence) bool { return s.isNews(u) }) {
		for _, r := range u.reports(candidates) {
			if r.continues != nil {
				meant = append(meant, r.continues)
			}
		}
		return meant, true
	}
	if wish.namesAnimal() && !wish.sketch.Has(topic) {
		for _, c := range candidates {
			if matter.Shared(wish.sketch, c.sketch).Animal {
				meant = append(meant, c.Memory)
			}
		}
		return meant, false
	}
	chosen := best(candidates, func(c candidate) float64 {
		related := matter.Related(wish.sketch, c.sketch)
		shared := matter.Shared(wish.sketch, c.sketch)
		switch {
		case matter.Apart(wish.sketch, c.sketch):
			return 0
		case wish.sketch.Topics().Meets(c.sketch.Topics()) || related >= matter.Likely || shared.Amount:
			return 2 + related + shared.Words
		case shared.Words >= 0.5, !wish.sketch.Has(topic) && wish.sketch.Has(species) && c.sketch.Has(species):
			return 1 + shared.Words
		case !named && !wish.Has(about) && (c.sameSession || c.quiet <= day):
			return 0.1
		}
		return 0
	})
	if chosen != nil {
		meant = append(meant, chosen)
	}
	return meant, false
}

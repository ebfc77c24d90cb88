package extract

import (
	"regexp"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// utterance is the sentences of one turn.
type utterance struct {
	sentences   []*sentence
	asked       lexicon.Set
	asks        bool
	aboutAnimal bool
	// tallies is set if the farmer says that his figures are in order.
	tallies bool
}

func (u *utterance) add(s *sentence) {
	u.sentences = append(u.sentences, s)
	u.asked = u.asked.Or(s.asked)
	u.asks = u.asks || s.asks
	u.tallies = u.tallies || s.Has(tallies)
	u.aboutAnimal = u.aboutAnimal || s.tells(animal) || s.namesAnimal()
}

// sortByMatter groups the sentences that are worth keeping.
func (u *utterance) sortByMatter() []*report {
	var all []*report
	var opening []*sentence // details that come before their news
	for _, whole := range u.sentences {
		for _, s := range u.byMatter(whole) {
			news := s.isNews(u)
			last := len(all) - 1
			switch {
			case !news && !s.isUpdate(u):
				if !s.isDetail() {
					continue
				}
				if last >= 0 && !matter.Apart(s.sketch, all[last].sketch) && (!s.tells(topic) || !separate(all[last].sketch, s)) {
					all[last].take(s, false)
				} else {
					opening = append(opening, s)
				}
			case last >= 0 && (!separate(all[last].sketch, s) || len(all) == maxReports):
				all[last].take(s, news)
			default:
				aside := u.asks && !u.asked.Meets(remedy.Or(books).Or(newsOf).Or(complaint).Or(ticket))
				r := &report{lead: s, news: news, aside: aside}
				r.add(append(slices.DeleteFunc(opening, func(d *sentence) bool { return separate(d.sketch, s) }), s)...)
				all = append(all, r)
				opening = nil
			}
		}
	}
	return all
}

// reports returns the turn's news and updates, each with the memory that it continues.
func (u *utterance) reports(candidates []candidate) []*report {
	var kept []*report
	for _, r := range u.sortByMatter() {
		r.continues = best(candidates, r.fit)
		if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.Memory == r.continues }); i >= 0 {
			if found, ok := r.amends(candidates[i]); ok {
				r.amendment = &found
			}
		}
		if r.continues == nil && !r.news {
			r.news = slices.ContainsFunc(candidates, r.followsMention)
		}
		same := slices.IndexFunc(kept, func(k *report) bool { return k.continues == r.continues })
		if r.continues != nil && same >= 0 {
			kept[same].add(r.sentences...)
		} else if r.news || r.continues != nil {
			kept = append(kept, r)
		}
	}
	return kept
}

// separate reports whether a sentence turns to another matter than the words before it in the turn.
func separate(before matter.Sketch, s *sentence) bool {
	ailing := before.Has(health) || before.Has(settled) && len(before.Names()) > 0
	ofAnimals := health.Or(yield).Or(breeding).Or(vaccine)
	switch {
	case matter.Apart(before, s.sketch) && !s.tells(promised), s.tells(another):
		return true
	case ailing && !before.Has(office.Or(death)) && s.claimsMoney():
		return true
	case matter.Related(before, s.sketch) >= matter.Likely:
		return false
	case !s.sketch.Has(topic):
		turnsToAnimal := before.Has(office) && !before.Has(animal) && (s.namesAnimal() || s.tells(she.Or(care)))
		turnsToMoney := before.Has(ofAnimals) && !before.Has(office) && s.tells(cash) && s.tells(grievance)
		return turnsToAnimal || turnsToMoney
	case !before.Has(topic):
		return false
	case before.Has(ofAnimals) && s.sketch.Has(ofAnimals), s.tells(she), s.tells(care) && before.Has(health):
		return false
	case before.Has(office) && s.sketch.Has(office):
		return before.Has(scheme) || s.sketch.Has(scheme)
	}
	paysForIt := before.Has(trade.Or(project)) && s.sketch.Has(scheme.Or(payment)) && !s.tells(milk.Or(grievance))
	return !paysForIt
}

// byMatter cuts "Gauri has fever and Ganga is limping" in two.
func (u *utterance) byMatter(s *sentence) []*sentence {
	const mostClauses = 12
	if len(s.clauses) > mostClauses || !s.stated || s.tells(correction) {
		return []*sentence{s}
	}
	for cut := 1; cut < len(s.clauses); cut++ {
		opening := s.clauses[cut].first
		if s.clauses[cut].mood != told {
			continue
		}
		left := s.part(0, cut)
		right := s.part(cut, len(s.clauses))
		if u.illnessAndClaim(left, right) {
			return []*sentence{left, right}
		}
		if s.At(opening, joins) && !s.At(opening, and.Or(but)) {
			continue
		}
		keeps := func(half *sentence) bool {
			return half.stated && (half.isNews(u) || half.namesAnimal() && half.isUpdate(u))
		}
		otherField := left.sketch.Has(office) != right.sketch.Has(office) && !s.At(opening, but) && !s.Has(trade.Or(project))
		differ := otherField || matter.Apart(left.sketch, right.sketch)
		if keeps(left) && keeps(right) && differ && separate(left.sketch, right) {
			return append([]*sentence{left}, u.byMatter(right)...)
		}
	}
	return []*sentence{s}
}

// asAnswer keeps a bare detail, such as a tag or "since three days", that answers what the
// assistant has just asked about a remembered matter.
func (u *utterance) asAnswer(batch []schema.Turn, at int, candidates []candidate) []*report {
	details := slices.DeleteFunc(slices.Clone(u.sentences), func(s *sentence) bool {
		menuChoice := len(s.Words) == 1 && s.Words[0].Number && len(s.Words[0].Key) == 1
		return s.asks || menuChoice || !s.isDetail() || text.IsSmallTalk(s.text) || s.tells(future)
	})
	if len(details) == 0 || u.asks {
		return nil
	}
	r := &report{lead: details[0]}
	r.add(details...)
	identifies := len(r.sketch.Names())+len(r.sketch.Tags())+len(r.sketch.Tickets()) > 0
	r.continues = best(candidates, func(c candidate) float64 {
		if !c.justSaid() || matter.Apart(r.sketch, c.sketch) {
			return 0
		}
		if identifies || at == 0 ||
			slices.Contains(c.Turns, batch[at-1].ID) && endsInQuestion.MatchString(batch[at-1].Assistant) {
			return 1
		}
		return 0
	})
	if r.continues == nil {
		return nil
	}
	return []*report{r}
}

var endsInQuestion = regexp.MustCompile(`\?[^?]{0,120}$`)

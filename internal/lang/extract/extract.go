// Package extract proposes memories with no model: it keeps the farmer's own sentences,
// untranslated, by rules. It keeps what he reports, plans or complains of, and what became of it;
// it skips what he only asks or supposes. Of the assistant's words it keeps a ticket and nothing else.
//
// It is pure, and its proposals cross the same checks as a model's. docs/extractive.md has the rules.
package extract

import (
	"regexp"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// Propose returns the proposals for the masked turn batch[at], which they cite as at+1. current
// holds the farmer's current memories, with what the earlier turns of the batch made; no entry may
// change in place. standing holds the values of his standing record.
func Propose(batch []schema.Turn, at int, current []*schema.Memory, standing map[string]string, limits schema.Limits) schema.Proposals {
	var proposals schema.Proposals
	turn := batch[at]
	candidates := candidatesFor(turn, current)
	var whole utterance
	sentences := sentencesOf(turn.User)
	for i, s := range sentences {
		cite := []schema.Citation{{Turn: at + 1, Quote: s.text}}
		if guard.AsksToForget(s.text) {
			if rest, ok := s.movesOn(sentences[i+1:]); ok {
				if s.At(s.Hits(dismiss)[0].Last+1, pointer) {
					whole = utterance{} // "forget that" still takes back what this turn has told
				}
				if rest != nil {
					whole.add(rest)
				}
				continue
			}
			meant, justTold := whole.meantBy(s, candidates)
			for _, e := range meant {
				if !slices.ContainsFunc(proposals.Forget, func(f schema.ForgetProposal) bool { return f.Memory == e.ID }) {
					proposals.Forget = append(proposals.Forget, schema.ForgetProposal{Memory: e.ID, Evidence: cite})
				}
			}
			candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return slices.Contains(meant, c.Memory) })
			if justTold {
				whole = utterance{}
			}
			continue
		}
		wishes := s.wishes()
		for _, wish := range wishes {
			wish.Evidence = cite
			proposals.Profile = withWish(proposals.Profile, wish, standing)
		}
		if len(wishes) == 0 || s.tells(topic) {
			whole.add(s)
		}
	}
	reports := whole.reports(candidates)
	if len(reports) == 0 && len(proposals.Forget)+len(proposals.Profile) == 0 {
		reports = whole.asAnswer(batch, at, candidates)
	}
	if booking, ok := ticketIn(turn, candidates); ok && len(proposals.Forget) == 0 {
		reports = whole.book(reports, booking, candidates)
	}
	for _, r := range reports {
		if p, ok := r.proposal(batch, at, limits); ok {
			proposals.Memories = append(proposals.Memories, p)
		}
	}
	return proposals
}

// masked finds what the guard put in the place of a secret.
var masked = regexp.MustCompile(`\[[a-z]+\]`)

// utterance is the sentences of one turn.
type utterance struct {
	sentences         []*sentence
	asked             lexicon.Set
	asks, aboutAnimal bool
	// tallies is set if the farmer says that his figures are in order.
	tallies bool
}

func (u *utterance) add(s *sentence) {
	u.sentences = append(u.sentences, s)
	u.asked, u.asks = u.asked.Or(s.asked), u.asks || s.asks
	u.tallies = u.tallies || s.Has(tallies)
	u.aboutAnimal = u.aboutAnimal || s.tells(animal) || s.namesAnimal()
}

// report is the sentences of one turn about one matter.
type report struct {
	sentences []*sentence
	// lead is the first sentence that was kept for its own sake.
	lead        *sentence
	told, asked lexicon.Set
	sketch      matter.Sketch
	// news is whether the report may open a memory; any may add to one.
	news bool
	// aside is set if the turn's question is about something other than what to do.
	aside bool
	// amendment, unless nil, is what it puts right in the memory that it continues.
	amendment *amendment
	continues *schema.Memory
	booking   *booking
}

// The bounds on what one turn makes, far above what a farmer says at once.
const (
	maxReports         = 8
	maxReportSentences = 16
)

func (r *report) add(sentences ...*sentence) {
	for _, s := range sentences {
		if len(r.sentences) < maxReportSentences && !slices.ContainsFunc(r.sentences, func(have *sentence) bool { return have.text == s.text }) {
			r.sentences = append(r.sentences, s)
			r.told, r.asked = r.told.Or(s.told), r.asked.Or(s.asked)
		}
	}
	texts := make([]string, len(r.sentences))
	for i, s := range r.sentences {
		texts[i] = s.gist()
		if len(s.sketch.Tags())+len(s.sketch.Tickets())+len(s.sketch.Names()) > 0 {
			texts[i] = s.text
		}
	}
	r.sketch = matter.Of(texts...)
}

// reports sorts the sentences worth keeping by matter, and finds the memory that each continues.
func (u *utterance) reports(candidates []candidate) []*report {
	var all []*report
	var opening []*sentence // details that come before their news
	for _, whole := range u.sentences {
		for _, s := range u.byMatter(whole) {
			news, last := s.isNews(u), len(all)-1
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
				r := &report{lead: s, news: news, aside: u.asks && !u.asked.Meets(remedy.Or(books).Or(newsOf).Or(complaint).Or(ticket))}
				r.add(append(slices.DeleteFunc(opening, func(d *sentence) bool { return separate(d.sketch, s) }), s)...)
				all, opening = append(all, r), nil
			}
		}
	}
	var kept []*report
	for _, r := range all {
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

func (r *report) take(s *sentence, news bool) {
	if len(r.sentences) == maxReportSentences {
		return
	}
	if news && !r.news {
		r.lead, r.news = s, true
	}
	r.add(s)
}

// separate reports whether a sentence turns to another matter than the words before it in the turn.
func separate(before matter.Sketch, s *sentence) bool {
	ailing := before.Has(health) || before.Has(settled) && len(before.Names()) > 0
	switch ofAnimals := health.Or(yield).Or(breeding).Or(vaccine); {
	case matter.Apart(before, s.sketch) && !s.tells(promised), s.tells(another):
		return true
	case ailing && !before.Has(office.Or(death)) && s.claimsMoney():
		return true
	case matter.Related(before, s.sketch) >= matter.Likely:
		return false
	case !s.sketch.Has(topic):
		return before.Has(office) && (s.namesAnimal() || s.tells(she.Or(care))) && !before.Has(animal) || before.Has(ofAnimals) && !before.Has(office) && s.tells(cash) && s.tells(grievance)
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
		left, right := s.part(0, cut), s.part(cut, len(s.clauses))
		if u.illnessAndClaim(left, right) {
			return []*sentence{left, right}
		}
		if s.At(opening, joins) && !s.At(opening, and.Or(but)) {
			continue
		}
		keeps := func(half *sentence) bool {
			return half.stated && (half.isNews(u) || half.namesAnimal() && half.isUpdate(u))
		}
		differ := matter.Apart(left.sketch, right.sketch) || !s.At(opening, but) && left.sketch.Has(office) != right.sketch.Has(office) && !s.Has(trade.Or(project))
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
		if identifies || at == 0 || slices.Contains(c.Turns, batch[at-1].ID) && endsInQuestion.MatchString(batch[at-1].Assistant) {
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

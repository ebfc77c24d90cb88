package extract

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

func (s *sentence) tells(concepts lexicon.Set) bool { return s.told.Meets(concepts) }

// namesAnimal reports whether the sentence gives an animal's name or tag.
func (s *sentence) namesAnimal() bool { return len(s.sketch.Names())+len(s.sketch.Tags()) > 0 }

// ownAnimal reports whether the sentence is plainly about an animal of the farmer's.
func (s *sentence) ownAnimal() bool { return s.namesAnimal() || s.possesses(animal) }

// possesses reports whether "my" or "our" stands shortly before one of the concepts.
func (s *sentence) possesses(what lexicon.Set) bool {
	return slices.ContainsFunc(s.Hits(mine), func(h lexicon.Hit) bool {
		possessive := !s.English || s.Words[h.First].Key == "my" || s.Words[h.First].Key == "our"
		return possessive && (s.At(h.Last+1, what) || s.At(h.Last+2, what) || s.At(h.Last+3, what))
	})
}

// isNews reports whether the sentence can open a memory. whole is all that the turn asserts and asks.
func (s *sentence) isNews(whole *utterance) bool {
	return s.reportsAnimal(whole) || s.reportsEvent(whole) || s.reportsContrast(whole) || s.reportsAccount(whole) ||
		s.reportsChange() || s.isPlan() || s.asksAboutOwn()
}

func (s *sentence) reportsAnimal(whole *utterance) bool {
	named := s.namesAnimal() && s.clauses[0].mood == told
	terse := named || s.tells(animal) && s.tells(mine.Or(when))
	if !s.stated && !terse {
		return false
	}
	ofAnimal := named || s.tells(animal) || s.tells(she.Or(bovine)) || whole.aboutAnimal
	switch {
	case s.tells(health):
		return ofAnimal || s.tells(trouble) && s.tells(when)
	case s.tells(breeding):
		return ofAnimal || s.past
	case s.tells(yield):
		return s.tells(grievance.Or(stopped)) || s.tells(more) && s.past || !s.tells(measure) && !s.tells(more) && ofAnimal
	case s.tells(vaccine), s.tells(care) && ofAnimal:
		return s.past
	case s.tells(owns), s.tells(measure):
		return !whole.asks && (s.tells(owns) || named) || len(s.sketch.Tags()) > 0 && !s.Has(lookup)
	}
	// A trouble that the lexicon has no word for.
	if len(s.sketch.Tags()) > 0 && named {
		return !s.Has(lookup)
	}
	if !s.stated || s.tells(settled) {
		return false
	}
	troubled := s.tells(neg.Or(wrong)) || whole.asked.Meets(remedy) || s.novel && s.tells(when)
	if troubled && (named || s.tells(species)) {
		return true
	}
	own := named || s.possesses(species) && s.tells(mine) && s.tells(species)
	return own && s.novel && !whole.asked.Meets(lookup.Or(feed))
}

// reportsContrast finds a figure set against an earlier or expected one: "it used to be 6.8".
func (s *sentence) reportsContrast(whole *utterance) bool {
	if !s.numbered || whole.asked.Meets(lookup) {
		return false
	}
	sums := 0
	for _, w := range s.Words {
		if w.Number && len(w.Key) > 3 && !strings.Contains(w.Key, ".") {
			sums++
		}
	}
	compares := s.tells(contrast) || s.tells(was) && s.tells(now)
	ofFarm := s.tells(milk.Or(yield).Or(office).Or(cash).Or(society).Or(animal).Or(litres))
	return compares && ofFarm || sums > 1 && s.tells(wrong) && s.past
}

// reportsEvent finds what happened on the farm, in words that the lexicon lacks. It is told for its
// own sake: the turn asks nothing, and is no list of the day's figures.
func (s *sentence) reportsEvent(whole *utterance) bool {
	if whole.asks || whole.tallies || !s.stated || !s.novel || s.tells(measure.Or(settled).Or(feed)) {
		return false
	}
	return s.past && (s.tells(species) || s.tells(animal) && s.tells(mine)) || s.tells(milk) && s.tells(neg.Or(wrong))
}

func (s *sentence) reportsAccount(whole *utterance) bool {
	aggrieved := s.tells(grievance)
	terse := aggrieved && (s.numbered || s.tells(mine.Or(when).Or(month)))
	if !s.stated && !terse {
		return false
	}
	switch {
	case s.tells(moved), s.tells(complaint), len(s.sketch.Tickets()) > 0 && s.tells(ticket):
		return true
	case s.tells(scheme) && (s.past && !whole.asked.Meets(lookup) || s.tells(awaited) && s.tells(mine)):
		return true
	case s.tells(office):
		// "They wrote 3.1 fat, but it is always 4" complains without a word for it.
		return aggrieved || s.tells(but) && s.numbered && !whole.asked.Meets(lookup) || s.tells(still) && !s.tells(settled)
	case s.tells(cash), s.tells(society):
		return s.tells(neg.Or(wrong)) || s.tells(less) && s.tells(cash)
	}
	return s.tells(project.Or(feed)) && s.tells(wrong.Or(neg)) && (s.tells(mine.Or(when)) || s.past || s.tells(project))
}

func (s *sentence) reportsChange() bool {
	switch {
	case s.tells(trade):
		return s.past && (s.tells(animal.Or(project)) || s.namesAnimal() || !s.tells(feed.Or(medicine).Or(milk)))
	case s.tells(project):
		return s.past && !s.tells(feed) || s.stated && s.tells(change) || s.past && s.tells(mine)
	}
	return s.past && s.tells(change) && s.tells(feed.Or(milk))
}

func (s *sentence) isPlan() bool {
	lasting := trade.Or(project).Or(scheme).Or(moved)
	switch {
	case s.tells(trade) && s.tells(feed.Or(medicine)) && !s.tells(animal.Or(project)):
		return false // shopping
	case s.tells(plan):
		return s.tells(topic.Or(animal).Or(milk)) || s.namesAnimal() || s.tells(future)
	case s.intends:
		return s.tells(lasting.Or(office).Or(breeding)) || s.tells(mine) && s.tells(topic.Or(animal))
	}
	return s.stated && s.tells(future) && s.tells(lasting)
}

// asksAboutOwn finds a question that takes the farmer's own trouble as given: "why is my cow limping?"
func (s *sentence) asksAboutOwn() bool {
	if s.Has(supposes.Or(prevent).Or(vaccine).Or(atLarge)) {
		return false
	}
	if s.ownAnimal() {
		return s.asked.Meets(health) || s.asked.Meets(breeding.Or(yield)) && s.asked.Meets(grievance)
	}
	return s.asked.Meets(office.Or(cash).Or(yield)) && s.asked.Meets(grievance) && s.asked.Meets(why.Or(still)) &&
		(s.asked.Meets(mine) || s.asked.Meets(when.Or(month)) || s.asked.Meets(done))
}

// isUpdate reports whether the sentence is worth adding to a matter that is already remembered.
func (s *sentence) isUpdate(whole *utterance) bool {
	if s.Has(books) && !s.Has(asks.Or(supposes)) {
		return true
	}
	if (s.possesses(ticket.Or(complaint)) || len(s.sketch.Tickets()) > 0) && !s.Has(supposes) {
		return true // asking after a complaint raises it again
	}
	if s.Has(newsOf) && s.possesses(topic.Or(ticket).Or(complaint)) {
		return true
	}
	if whole.tallies {
		return s.tells(still.Or(when)) && s.tells(settled)
	}
	if !s.stated && !s.tells(when.Or(settled).Or(still)) || text.IsSmallTalk(s.text) {
		return false
	}
	if whole.asked.Meets(lookup) {
		return s.tells(still.Or(complaint).Or(care)) || s.tells(settled) && s.tells(still.Or(health))
	}
	return s.tellsProgress() ||
		!whole.asks && (s.tells(now) || s.tells(said) || s.past && s.tells(change.Or(fixing)) && !s.tells(feed.Or(was)))
}

// tellsProgress reports whether the sentence says how a matter goes, whatever else the turn asks.
func (s *sentence) tellsProgress() bool {
	return s.tells(settled.Or(easing).Or(still).Or(health).Or(breeding).Or(complaint)) ||
		s.tells(project.Or(trade).Or(scheme)) ||
		s.tells(care.Or(society)) && (s.past || s.tells(said.Or(awaited).Or(when).Or(neg))) ||
		s.tells(awaited) && (s.past || s.tells(said.Or(cash).Or(office))) ||
		s.tells(correction) && s.numbered ||
		(s.tells(she) || s.namesAnimal()) && (s.past || s.tells(when.Or(eat).Or(yield))) ||
		s.tells(yield.Or(eat)) && s.tells(when) ||
		s.tells(said) && s.past && !s.tells(feed)
}

// isDetail reports whether the sentence adds to news in the same turn.
func (s *sentence) isDetail() bool {
	if len(s.sketch.Tags())+len(s.sketch.Tickets()) > 0 {
		return true
	}
	if masked.MatchString(s.text) {
		return false
	}
	return s.numbered || s.namesAnimal() && !s.asks ||
		s.tells(she.Or(care).Or(society).Or(topic).Or(cash).Or(animal).Or(when).Or(month).Or(milk).Or(eat)) ||
		s.stated && s.tells(grievance.Or(said))
}

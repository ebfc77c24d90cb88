package extract

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// booking is a ticket that the assistant gave, and the words it gave it in.
type booking struct{ ticket, quote string }

// ticketIn finds the one new ticket in the assistant's answer. One that the farmer or a memory
// already has is an echo, and several are a list that was looked up.
func ticketIn(turn schema.Turn, candidates []candidate) (booking, bool) {
	var found []booking
	for _, words := range text.Sentences(turn.Assistant) {
		if !strings.ContainsAny(text.ASCIIDigits(words), "0123456789") {
			continue
		}
		words = clip(strings.TrimSpace(words), longestSentence)
		if sketch := matter.Of(words); sketch.Has(ticket.Or(complaint).Or(books)) && !sketch.Has(helpline) {
			for _, digits := range sketch.Tickets() {
				found = append(found, booking{ticket: asWritten(words, digits), quote: words})
			}
		}
	}
	found = slices.CompactFunc(found, func(a, b booking) bool { return a.ticket == b.ticket })
	if len(found) != 1 {
		return booking{}, false
	}
	digits := matter.Digits(found[0].ticket)
	known := strings.Contains(matter.Digits(turn.User), digits) ||
		slices.ContainsFunc(candidates, func(c candidate) bool { return slices.Contains(c.sketch.Tickets(), digits) })
	return found[0], !known
}

// asWritten returns the identifier in words that has those digits, with its letters if it has any.
func asWritten(words, digits string) string {
	for _, f := range figure.Claims(words) {
		if matter.Digits(f.Text) == digits && strings.ContainsFunc(f.Text, func(r rune) bool { return r >= 'A' && r <= 'z' }) {
			return text.ASCIIDigits(f.Text)
		}
	}
	return digits
}

// book gives the ticket to the matter that it is for: that of this turn, or else the one the
// farmer has just spoken of, since his "yes, book it" says little.
func (u *utterance) book(reports []*report, b booking, candidates []candidate) []*report {
	if len(reports) > 0 {
		given := matter.Of(b.quote)
		i := slices.IndexFunc(reports, func(r *report) bool { return matter.Related(given, r.sketch) > 0 })
		reports[max(i, 0)].booking = &b
		return reports
	}
	own := slices.DeleteFunc(slices.Clone(u.sentences), func(s *sentence) bool { return masked.MatchString(s.text) })
	if len(own) == 0 {
		return nil
	}
	lead := own[max(0, slices.IndexFunc(own, func(s *sentence) bool { return s.Has(books.Or(care).Or(topic).Or(complaint)) }))]
	r := &report{lead: lead, booking: &b}
	r.add(lead)
	r.continues = best(candidates, func(c candidate) float64 {
		if c.sameSession && !matter.Apart(r.sketch, c.sketch) {
			return 1
		}
		return 0
	})
	if r.continues == nil && (!lead.Has(books.Or(care).Or(topic).Or(complaint)) || lead.Has(lookup)) {
		return nil
	}
	return []*report{r}
}

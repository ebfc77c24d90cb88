package extract

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

// longestAccount leaves room for a ticket within the 4,000 characters that a proposal may add.
const longestAccount = 3800

// proposal is false if the farmer's words are only small talk, and nothing else of his can be cited.
func (r *report) proposal(batch []schema.Turn, at int, limits schema.Limits) (schema.Proposal, bool) {
	turn := at + 1
	p := schema.Proposal{Status: r.status(), Metadata: r.metadata()}
	var account, gists []string
	room := longestAccount
	for _, s := range r.sentences {
		room -= utf8.RuneCountInString(s.text) + 2
		if room < 0 {
			break
		}
		account = append(account, s.text)
		p.Evidence = append(p.Evidence, schema.Citation{Turn: turn, Quote: s.text})
		if s == r.lead || !s.asks || s.stated {
			gists = append(gists, s.gist())
		}
	}
	p.Account = matter.FarmerSaid + joinSentences(account)
	// A headline that cannot hold everything starts with the sentence that the memory is for.
	lead := slices.Index(gists, r.lead.gist())
	if lead > 0 && utf8.RuneCountInString(joinSentences(gists)) > limits.Headline/2 {
		gists = gists[lead:]
	}
	if len(gists) == 0 {
		gists = account
	}
	latest := joinSentences(gists)
	if r.booking != nil {
		given := "The assistant gave ticket " + r.booking.ticket + "."
		p.Account = joinSentences([]string{p.Account, given})
		p.Evidence = append(p.Evidence, schema.Citation{Turn: turn, Quote: r.booking.quote})
		if r.continues != nil && !r.news {
			latest = given
		} else {
			latest = joinSentences([]string{latest, given})
		}
	}
	p.Headline = text.Clip(latest, limits.Headline)
	if r.continues != nil {
		p.Replaces = []string{r.continues.ID}
		before := r.continues.Headline
		if r.amendment != nil {
			p.Corrects = []string{r.amendment.words}
			before = r.amendment.mend(before)
		}
		p.Headline = headlineAfter(before, latest, limits.Headline)
	}
	if slices.ContainsFunc(account, func(s string) bool { return !text.IsSmallTalk(s) }) {
		return p, true
	}
	earlier, ok := r.earlierWords(batch[:at])
	p.Evidence = append(p.Evidence, earlier)
	return p, ok
}

// earlierWords cites what the farmer said of the matter earlier in the batch, for when all he says
// to get a ticket is "ok".
func (r *report) earlierWords(batch []schema.Turn) (schema.Citation, bool) {
	if r.continues != nil {
		for _, e := range slices.Backward(r.continues.Evidence) {
			at := slices.IndexFunc(batch, func(t schema.Turn) bool { return t.ID == e.Turn })
			if at >= 0 && !e.ByAssistant && !text.IsSmallTalk(e.Quote) {
				return schema.Citation{Turn: at + 1, Quote: e.Quote}, true
			}
		}
	}
	return schema.Citation{}, false
}

// joinSentences ends each but the last with a full stop if it has none, so that no two run together.
func joinSentences(sentences []string) string {
	var joined strings.Builder
	for i, s := range sentences {
		joined.WriteString(s)
		if i < len(sentences)-1 {
			last, _ := utf8.DecodeLastRuneInString(s)
			if !strings.ContainsRune(".?!।", last) {
				joined.WriteByte('.')
			}
			joined.WriteByte(' ')
		}
	}
	return joined.String()
}

// headlineAfter keeps what the matter is, and puts the latest news in the place of the last.
func headlineAfter(headline, latest string, limit int) string {
	opening, _, _ := strings.Cut(headline, matter.Then)
	if _, repeats := text.Find(latest, opening); repeats || opening == "" {
		return text.Clip(latest, limit)
	}
	room := limit - utf8.RuneCountInString(matter.Then)
	if room < 2 {
		return text.Clip(opening, limit)
	}
	opening = text.Clip(opening, max(room*3/5, room-utf8.RuneCountInString(latest)))
	return opening + matter.Then + text.Clip(latest, room-utf8.RuneCountInString(opening))
}

// metadata holds the report's one animal, tag and ticket. It never replaces the animal or the tag of
// a memory unless the farmer corrects himself.
func (r *report) metadata() schema.Metadata {
	values := map[string]string{}
	if names := r.sketch.Names(); len(names) == 1 {
		values[matter.KeyAnimal] = names[0].Text
	}
	if tags := r.sketch.Tags(); len(tags) == 1 {
		values[matter.KeyTag] = tags[0]
	}
	if r.continues != nil && !r.told.Meets(correction) {
		for key := range r.continues.Metadata {
			delete(values, key)
		}
	}
	tickets := r.sketch.Tickets()
	i := slices.IndexFunc(r.sentences, func(s *sentence) bool { return len(s.sketch.Tickets()) > 0 })
	if r.booking != nil {
		values[matter.KeyTicket] = r.booking.ticket
	} else if len(tickets) == 1 && i >= 0 {
		values[matter.KeyTicket] = asWritten(r.sentences[i].text, tickets[0])
	}
	if len(values) == 0 {
		return nil
	}
	metadata := schema.Metadata{}
	for key, value := range values {
		metadata[key], _ = json.Marshal(value) // a string always encodes
	}
	return metadata
}

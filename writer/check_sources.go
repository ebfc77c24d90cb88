package writer

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/dates"
	"github.com/amulmemory/amul-memory/internal/lang/figure"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// sources holds what a proposal may take its figures and dates from. Each is read only if a claim needs it.
type sources struct {
	// farmer and assistant are the figures of the two sides of the cited turns.
	farmer    func() figure.Set
	assistant func() figure.Set
	// quotedAssistant are those in the assistant's words that the proposal gives as evidence.
	quotedAssistant func() figure.Set
	// stored are those of the memories that it replaces, and relayed those that they only pass on as advice or a look-up.
	stored  func() figure.Set
	relayed func() figure.Set
	// elsewhere are those of all that is remembered of the farmer. They support a tag or a ticket, and nothing else.
	elsewhere func() figure.Set
	dates     func() *dates.Known
}

func (d *Draft) sourcesOf(it *item, g grounds, before []*store.Entry) sources {
	turns := d.supportingTurns(it, g)
	var asked, answered, quotes []string
	for _, turn := range turns {
		asked = append(asked, turn.User)
		answered = append(answered, turn.Assistant)
	}
	for _, quote := range g.evidence {
		if quote.ByAssistant {
			quotes = append(quotes, quote.Quote)
		}
	}
	return sources{
		farmer:          figuresIn(func() []string { return asked }),
		assistant:       figuresIn(func() []string { return answered }),
		quotedAssistant: figuresIn(func() []string { return quotes }),
		stored:          figuresIn(func() []string { return slices.DeleteFunc(sentencesOf(before), d.isRelayed) }),
		relayed:         figuresIn(func() []string { return sentencesOf(before) }),
		elsewhere:       figuresIn(d.remembered),
		dates:           sync.OnceValue(func() *dates.Known { return datesIn(turns, before, d.session.parts.Zone) }),
	}
}

// supportingTurns returns the cited turns, and the turn before the batch if one of them follows it: that one cannot be cited.
func (d *Draft) supportingTurns(it *item, g grounds) []schema.Turn {
	var turns []schema.Turn
	for _, at := range g.turns {
		turns = append(turns, d.turns[at])
		if before, found := d.turnBefore(at); found && before == earlierTurn {
			it.leanOn(earlierTurn)
			turns = append(turns, *d.earlier)
		}
	}
	return turns
}

func figuresIn(texts func() []string) func() figure.Set {
	return sync.OnceValue(func() figure.Set { return figure.Mentioned(texts()...) })
}

// proseOf returns what a memory says, without the labels that code put on it.
func proseOf(entry *store.Entry) []string {
	prose := append([]string{entry.Headline}, account.MetadataLines(entry.Metadata)...)
	for _, part := range account.Of(&entry.Memory) {
		body, _ := part.Body()
		prose = append(prose, body)
	}
	return prose
}

func sentencesOf(entries []*store.Entry) []string {
	var sentences []string
	for _, entry := range entries {
		for _, prose := range proseOf(entry) {
			sentences = append(sentences, text.Sentences(prose)...)
		}
	}
	return sentences
}

// remembered returns the words of the farmer's standing record and current memories.
func (d *Draft) remembered() []string {
	prose := slices.Collect(maps.Values(d.view.Profile().Values))
	for _, entry := range d.view.Current() {
		prose = append(prose, proseOf(entry)...)
	}
	return prose
}

func datesIn(turns []schema.Turn, before []*store.Entry, zone *time.Location) *dates.Known {
	known := new(dates.Known)
	for _, turn := range turns {
		known.Add(turn.User, turn.Time.In(zone))
		known.Add(turn.Assistant, turn.Time.In(zone))
	}
	for _, entry := range before {
		for _, prose := range append(account.MetadataLines(entry.Metadata), entry.Headline) {
			known.Add(prose, entry.LastSaid.In(zone))
		}
		for _, part := range account.Of(&entry.Memory) {
			known.Add(part.Text, part.Time.In(zone))
		}
		if !entry.ExpiresAt.IsZero() {
			known.AddDay(entry.ExpiresAt.In(zone))
		}
	}
	return known
}

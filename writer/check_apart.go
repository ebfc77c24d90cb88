package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// checkApart keeps the halves of a split from being joined again, by a merge or by giving one the words of the other.
func (d *Draft) checkApart(evidence []schema.Evidence, before []*store.Entry) *refusal {
	if d.author == byStaff {
		return nil
	}
	for _, entry := range before {
		for _, other := range d.view.Current() {
			if !memory.KeptApart(entry, other) {
				continue
			}
			if slices.Contains(before, other) {
				return refuse(schema.CodeReference, "staff have split memories %s and %s, so they stay apart; update each on its own",
					entry.ID, other.ID).in("replaces", other.ID)
			}
			isOthers := func(quote schema.Evidence) bool { return restsOn(other, quote) && !restsOn(entry, quote) }
			if at := slices.IndexFunc(evidence, isOthers); at >= 0 {
				return refuse(schema.CodeReference, "staff have moved the words that it quotes to memory %s; update that one instead",
					other.ID).in("evidence", evidence[at].Quote)
			}
		}
	}
	return nil
}

// restsOn reports whether a memory quotes those words of the farmer, or some of them.
func restsOn(entry *store.Entry, quote schema.Evidence) bool {
	return !quote.ByAssistant && slices.ContainsFunc(entry.Evidence, func(own schema.Evidence) bool {
		return own.Turn == quote.Turn && (quoted(own.Quote, quote.Quote) != "" || quoted(quote.Quote, own.Quote) != "")
	})
}

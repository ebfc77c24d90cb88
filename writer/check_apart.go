package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// checkApart keeps the halves of a split from being joined again, by a merge or by quoting their words together.
func (d *Draft) checkApart(evidence []schema.Evidence, before []*store.Entry) *refusal {
	if d.author == byStaff {
		return nil
	}
	drawsOn := func(half, other *store.Entry) bool {
		isItsOwn := func(quote schema.Evidence) bool { return restsOn(half, quote) && !restsOn(other, quote) }
		return slices.Contains(before, half) || slices.ContainsFunc(evidence, isItsOwn)
	}
	current := d.view.Current()
	for i, entry := range current {
		if len(entry.Sides) == 0 {
			continue
		}
		for _, other := range current[i+1:] {
			if memory.KeptApart(entry, other) && drawsOn(entry, other) && drawsOn(other, entry) {
				return refuse(schema.CodeReference, "it joins what staff have split into memories %s and %s; update each on its own",
					entry.ID, other.ID).in("replaces", "")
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

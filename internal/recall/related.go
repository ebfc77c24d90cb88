package recall

import (
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Link is another current memory about the same ticket, tag or animal.
type Link struct {
	Entry *store.Entry
	// Shared names what the two have in common, such as "106321458890" or "Gauri".
	Shared []string
}

// Links returns the other current memories that share a ticket, tag or animal with entry, newest first.
func (r *Recall) Links(entry *store.Entry) []Link {
	own := matter.Cached(&entry.Memory)
	var links []Link
	for _, other := range slices.Backward(r.current) {
		if other.ID == entry.ID {
			continue
		}
		sketch := matter.Cached(&other.Memory)
		shared := slices.Concat(sharedNumbers(own.Tickets(), sketch.Tickets()), sharedNumbers(own.Tags(), sketch.Tags()))
		for _, name := range own.Names() {
			if slices.ContainsFunc(sketch.Names(), func(n matter.Name) bool { return n.Sound == name.Sound }) {
				shared = append(shared, name.Text)
			}
		}
		if len(shared) > 0 {
			links = append(links, Link{other, slices.Compact(shared)})
		}
	}
	return links
}

// sharedNumbers takes the last digits of a tag for the tag.
func sharedNumbers(own, others []string) []string {
	return slices.DeleteFunc(slices.Clone(own), func(number string) bool {
		return !slices.ContainsFunc(others, func(other string) bool {
			return mention{value: number, digits: number}.match(mention{value: other, digits: other}) > 0
		})
	})
}

// namedIn returns the terms of the animals, tags and tickets that a headline and its metadata name.
// A search cannot afford to sketch whole accounts.
func namedIn(headline string, metadata schema.Metadata) []key {
	sketch := matter.OfMemory(&schema.Memory{Headline: headline, Metadata: metadata})
	// A short number or a year would link to every date.
	names := slices.DeleteFunc(slices.Concat(sketch.Tags(), sketch.Tickets()), func(n string) bool {
		return len(n) < tailDigits || yearOf(n) > 0
	})
	for _, name := range sketch.Names() {
		names = append(names, name.Text)
	}
	var terms []key
	for _, term := range termsOf(strings.Join(names, "; ")) {
		terms = append(terms, keyOf(term))
	}
	return terms
}

// followLinks raises the texts that name a ticket, tag or animal of the best memory, but never to the first place.
func followLinks(all []candidate) {
	best := slices.MaxFunc(all, func(a, b candidate) int { return -byScore(a, b) })
	if !best.found || all[0].owner == all[len(all)-1].owner {
		return
	}
	named := slices.Clone(best.named())
	for _, f := range append([]field{best.summary}, best.chunks...) {
		for _, identifier := range f.identifiers {
			named = append(named, keyOf(identifier))
		}
	}
	names := func(f *field) bool {
		return slices.ContainsFunc(named, func(k key) bool { return slices.Contains(f.terms, k) })
	}
	for i := range all {
		c := &all[i]
		// The last chunk says how the linked matter stands.
		isLast := c.number == len(c.chunks)
		if c.owner != best.owner && (names(c.field) || isLast && names(&c.summary)) {
			c.score += linkShare * (best.score - c.score)
			c.found = true
		}
	}
}

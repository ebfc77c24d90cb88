package memory

import (
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// RelearnedFrom returns the ids of the versions that entry tells again in other words, be it in part.
func RelearnedFrom(entry *store.Entry) []string {
	var ids []string
	for _, link := range entry.OtherLinks {
		if link.Kind == schema.LinkRelearnedFrom {
			ids = append(ids, link.To)
		}
	}
	return ids
}

// RetellSame reports whether two versions each tell some of one earlier version again.
func RetellSame(a, b *store.Entry) bool {
	return slices.ContainsFunc(RelearnedFrom(a), func(id string) bool { return slices.Contains(RelearnedFrom(b), id) })
}

// EarlierReadings returns the versions that a relearn has replaced or dropped, and all that led to them.
func (l *Lineage) EarlierReadings() []*store.Entry {
	last := l.where(func(e *store.Entry) bool {
		successor := l.Successor(e.ID)
		return e.DroppedBy() != "" || (successor != nil && slices.Contains(RelearnedFrom(successor), e.ID))
	})
	return reach(l.previous, last...)
}

// GoingWith returns what must go if the named versions do. One of an earlier reading takes only what led to it,
// since its successor was read from the turns afresh. Any other takes its family.
func (l *Lineage) GoingWith(ids ...string) []*store.Entry {
	earlier := idsOf(l.EarlierReadings())
	going := idsOf(l.Family(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return earlier[id] })...))
	for _, id := range ids {
		if !earlier[id] {
			continue
		}
		for _, entry := range reach(l.previous, l.byID[id]) {
			going[entry.ID] = true
		}
	}
	return l.where(func(e *store.Entry) bool { return going[e.ID] })
}

// withRetold adds to some versions the retired ones that a relearn divided between them and another memory.
func (l *Lineage) withRetold(entries []*store.Entry) []*store.Entry {
	for at := 0; at < len(entries); at++ {
		for _, version := range reach(l.previous, entries[at]) {
			for _, id := range RelearnedFrom(version) {
				old := l.byID[id]
				if old != nil && !old.Current() && !slices.Contains(entries, old) {
					entries = append(entries, old)
				}
			}
		}
	}
	return entries
}

// retellsLater reports whether a relearn after t made entry, and the reading that stood until then is still stored.
func (l *Lineage) retellsLater(entry *store.Entry, t time.Time) bool {
	sources := RelearnedFrom(entry)
	isMissing := func(id string) bool { return l.byID[id] == nil }
	return len(sources) > 0 && entry.RecordedAt.After(t) && !slices.ContainsFunc(sources, isMissing)
}

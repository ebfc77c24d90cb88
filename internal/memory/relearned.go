package memory

import (
	"slices"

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

package memory

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// InCircle reports whether the successors of id never come to an end.
func (l *Lineage) InCircle(id string) bool {
	for range len(l.versions) + 1 {
		next := l.Successor(id)
		if next == nil {
			return false
		}
		id = next.ID
	}
	return true
}

// LostSuccessor reports whether entry names a successor, and none is stored.
func (l *Lineage) LostSuccessor(entry *store.Entry) bool {
	named := entry.SupersededBy != "" || entry.MergedInto != ""
	return named && l.Successor(entry.ID) == nil
}

// Forks returns, for each matter that has several versions claiming to be its newest, their sorted ids.
func (l *Lineage) Forks() [][]string {
	var forks [][]string
	neighbours := l.neighbours()
	seen := map[string]bool{}
	for _, entry := range l.versions {
		if seen[entry.ID] || len(entry.Predecessors()) == 0 {
			continue
		}
		var heads []string
		for id := range reachIDs(neighbours, []string{entry.ID}) {
			seen[id] = true
			if l.isHead(id) {
				heads = append(heads, id)
			}
		}
		if len(heads) > 1 {
			slices.Sort(heads)
			forks = append(forks, heads)
		}
	}
	return forks
}

func (l *Lineage) isHead(id string) bool {
	entry := l.byID[id]
	return entry != nil && entry.Current() && l.Successor(id) == nil && !IsClosedPart(entry)
}

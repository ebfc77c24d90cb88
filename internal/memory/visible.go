package memory

import (
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
)

// WithoutHidden keeps the versions that lead to a current memory and to no hidden one. A memory
// that another program retired without a successor was meant to go too.
func (l *Lineage) WithoutHidden() *Lineage {
	current := l.where((*store.Entry).Current)
	leadsToCurrent := idsOf(reach(l.previous, current...))
	leadsToHidden := l.Hidden()
	return NewLineage(l.where(func(e *store.Entry) bool { return leadsToCurrent[e.ID] && !leadsToHidden[e.ID] }))
}

// Hidden returns the ids of the versions that a farmer's wish hides, and of all that led to them.
func (l *Lineage) Hidden() map[string]bool {
	hidden := l.where(func(e *store.Entry) bool { return e.HiddenBy != "" })
	return idsOf(reach(l.previous, l.withRetold(hidden)...))
}

// AsOf returns the versions that hold nothing from after t, and those of them that were current then.
func (l *Lineage) AsOf(t time.Time) (known *Lineage, current []*store.Entry) {
	past := l.where(func(e *store.Entry) bool { return isSaidBy(e, t) && !l.retellsLater(e, t) })
	return NewLineage(past), l.currentAmong(past, t)
}

func isSaidBy(e *store.Entry, t time.Time) bool {
	changed := e.LastChanged()
	if changed.IsZero() {
		changed = e.RecordedAt
	}
	return !changed.IsZero() && !changed.After(t)
}

// currentAmong returns those of the versions that no other of them replaces, and that were not withdrawn by t.
func (l *Lineage) currentAmong(past []*store.Entry, t time.Time) (current []*store.Entry) {
	var predecessors []*store.Entry
	for _, entry := range past {
		for _, old := range l.previous[entry.ID] {
			if old != entry {
				predecessors = append(predecessors, old)
			}
		}
	}
	replaced := idsOf(reach(l.previous, predecessors...))
	for _, entry := range past {
		withdrawn := !entry.Current() && len(l.next[entry.ID]) == 0 && !entry.SupersededAt.After(t)
		if !replaced[entry.ID] && !withdrawn {
			current = append(current, entry)
		}
	}
	return current
}

// Newest drops each version whose successor is there too, as it is in the middle of a write, and gives
// the dropped ones by the id of their successor. Links that run in a circle make no memory vanish.
func (l *Lineage) Newest() (newest []*store.Entry, replaced map[string][]*store.Entry) {
	newest = make([]*store.Entry, 0, len(l.versions))
	replaced = map[string][]*store.Entry{}
	for _, entry := range l.versions {
		successors := l.next[entry.ID]
		halfWritten := len(successors) == 1 && isMovedHalf(successors[0])
		if len(successors) == 0 || halfWritten || slices.Contains(reach(l.next, successors...), entry) {
			newest = append(newest, entry)
			continue
		}
		successor := l.Successor(entry.ID)
		replaced[successor.ID] = append(replaced[successor.ID], entry)
	}
	return newest, replaced
}

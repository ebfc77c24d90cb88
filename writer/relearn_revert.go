package writer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// undoing decides what of a new reading can be undone. An old memory must not return beside what has grown from it.
type undoing struct {
	*Session
	runID    string
	lineage  *memory.Lineage
	allMarks map[string]journal.TurnMark
}

// pinned returns the run's versions that must stay because what they retell went with a person's removal.
func (u undoing) pinned() (ids []string) {
	isGone := func(id string) bool { return u.lineage.Find(id) == nil }
	for _, entry := range u.lineage.Versions() {
		if entry.RunID == u.runID && slices.ContainsFunc(memory.RelearnedFrom(entry), isGone) {
			ids = append(ids, entry.ID)
		}
	}
	return ids
}

// restoreDropped brings back the memories that the run dropped.
func (u undoing) restoreDropped(r *Reverted, c *journal.Change) {
	for _, entry := range u.lineage.Versions() {
		if entry.DroppedBy() != u.runID {
			continue
		}
		blocker := u.laterReading(entry)
		if blocker == "" {
			r.Restored = append(r.Restored, entry.ID)
			c.Restore = append(c.Restore, journal.Restoring(entry))
			continue
		}
		r.Kept = append(r.Kept, entry.ID)
		r.BlockedBy = listed(append(r.BlockedBy, blocker))
	}
}

// laterReading returns a run that has read a turn of the memory since, and so may have stored it again.
func (u undoing) laterReading(entry *store.Entry) string {
	for _, turn := range entry.Turns {
		mark := u.allMarks[turn]
		_, readByTheRun := mark.WithoutRereading(u.runID)
		if readByTheRun && mark.RunID != u.runID {
			return mark.RunID
		}
	}
	return ""
}

// unmark takes the run's reading out of a turn's mark, and reports false if the run did not read the turn again.
func (u undoing) unmark(turn string, r *Reverted, c *journal.Change) bool {
	mark := u.allMarks[turn]
	restored, found := mark.WithoutRereading(u.runID)
	if !found {
		return false
	}
	restored.Versions = slices.DeleteFunc(slices.Clone(mark.Versions), func(id string) bool { return slices.Contains(r.Removed, id) })
	if slices.ContainsFunc(mark.Versions, func(id string) bool { return slices.Contains(r.Kept, id) }) {
		if len(restored.Versions) == len(mark.Versions) {
			return true
		}
		mark.Versions = restored.Versions
		restored = mark
	}
	r.Marks++
	if restored.State == "" { // another program had learned it
		c.Drop = append(c.Drop, journal.TurnKey(u.farmer, turn))
		return true
	}
	journal.AddRecord(c, journal.TurnKey(u.farmer, turn), restored)
	return true
}

package memory

import (
	"cmp"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Moment is a time in the life of the store, with what the versions alone cannot say of it.
type Moment struct {
	At time.Time
	// Profile is the farmer's standing record as it was then.
	Profile schema.Profile
	// RunStarts holds when each run began to write, by its id.
	RunStarts map[string]time.Time
	// Gaps are sentences on what the store may have held then, and has no more.
	Gaps []string
}

// Written returns when something that a run recorded reached the store. A plan's versions carry the time of its dry run,
// and were not there until it was applied.
func (m *Moment) Written(runID string, recorded time.Time) time.Time {
	if started := m.RunStarts[runID]; started.After(recorded) {
		return started
	}
	return recorded
}

// KnownAt returns the versions that the store held at a moment, and those of them that were current then.
// Unless asOf is zero, it leaves out those that hold anything from after it, as [Lineage.AsOf] does.
func (l *Lineage) KnownAt(moment *Moment, asOf time.Time) (known *Lineage, current []*store.Entry) {
	past := l.where(func(e *store.Entry) bool {
		// Another program's versions may have no recorded time.
		written := moment.Written(e.RunID, cmp.Or(e.RecordedAt, e.LastChanged()))
		return !written.After(moment.At) && (asOf.IsZero() || isSaidBy(e, asOf))
	})
	return NewLineage(past), l.currentAmong(past, moment.At)
}

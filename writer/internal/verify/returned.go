package verify

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// returned compares what is stored with what people removed, and sets e.removal if any of that has come back.
func (e *examination) returned(ctx context.Context, db store.Store, held store.Holdings) error {
	erasure, _, err := store.Lookup[journal.ErasureMark](ctx, db, journal.ErasureKey(e.farmer))
	if err != nil {
		return err
	}
	erased := func(said time.Time, names ...string) bool { return !said.IsZero() && erasure.Erases(said, names...) }
	c := &journal.Change{Scrub: true}
	before := len(e.problems)
	forgotten := map[string]bool{}
	err = db.ScanRecords(ctx, "", e.farmer, func(r store.Record) error {
		for _, id := range journal.RemovedBy(r) {
			forgotten[id] = true
		}
		if r.Kind != journal.KindTurn {
			return nil
		}
		mark, _ := store.Decode[journal.TurnMark](r) // [examination.records] reports a damaged one
		if erased(mark.Time, r.Name) {
			e.note(r.Name, true, "the mark of an erased turn has come back")
			c.Drop = append(c.Drop, r.Key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, entry := range held.Entries {
		switch {
		case forgotten[entry.ID]:
			e.note(entry.ID, true, "it was forgotten, and has come back")
			c.Remove(entry)
		case erased(cmp.Or(entry.LastSaid, entry.StaffWroteAt), journal.NamesOf(entry)...):
			e.note(entry.ID, true, "it was erased, and has come back")
			c.Remove(entry)
		}
	}
	e.returnedFields(c, held, erased)
	if len(e.problems) > before {
		e.removal = c
	}
	return nil
}

func (e *examination) returnedFields(c *journal.Change, held store.Holdings, erased func(time.Time, ...string) bool) {
	kept := schema.Profile{Values: maps.Clone(held.Profile.Values), Evidence: maps.Clone(held.Profile.Evidence)}
	kept.StaffSet = held.Profile.StaffSet
	for _, field := range slices.Sorted(maps.Keys(kept.Values)) {
		written, _ := kept.FromStaff(field)
		isErased := func(quote schema.Evidence) bool { return erased(quote.Time, quote.Turn) }
		if erased(written, field) || slices.ContainsFunc(kept.Evidence[field], isErased) {
			e.note(store.ProfileID(e.farmer), true, "the standing record's %s was erased, and has come back", field)
			delete(kept.Values, field)
			delete(kept.Evidence, field)
		}
	}
	switch len(kept.Values) {
	case len(held.Profile.Values):
	case 0:
		c.DeleteMemories = append(c.DeleteMemories, store.ProfileID(e.farmer))
	default:
		c.SetProfile(e.farmer, kept, held.ProfilePayload)
	}
}

package writer

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// removeEarlierReadings deletes the history from before a relearn that rests on a turn of what is removed.
// It may tell the same in other words, or within another matter, so no part of it is known to be safe.
func (s *Session) removeEarlierReadings(ctx context.Context, r *removal, lineage *memory.Lineage) error {
	earlier := lineage.EarlierReadings()
	if len(earlier) == 0 {
		return nil
	}
	r.spareRetoldTurns(lineage, earlier)
	turns := slices.Clone(r.gone.Turns)
	for _, rewritten := range r.change.Entries() {
		turns = append(turns, rewritten.Turns...)
	}
	isNamed := func(e *store.Entry) bool { return e.DroppedBy() != "" && r.touches(e.ID) } // it loses only the given words
	var holders []string
	for _, entry := range earlier {
		restsOnThem := slices.ContainsFunc(entry.Turns, func(turn string) bool { return slices.Contains(turns, turn) })
		if restsOnThem && !slices.ContainsFunc(lineage.Later(entry.ID), isNamed) {
			holders = append(holders, entry.ID)
		}
	}
	for _, entry := range lineage.GoingWith(holders...) {
		if !r.touches(entry.ID) {
			r.report.Versions++
		}
		if !slices.Contains(r.gone.Memories, entry.ID) {
			r.change.Remove(entry)
			r.gone.Memories = append(r.gone.Memories, entry.ID)
		}
	}
	r.shared = slices.DeleteFunc(r.shared, func(e *store.Entry) bool { return slices.Contains(r.gone.Memories, e.ID) })
	return s.unlistInMarks(ctx, r, earlier)
}

// spareRetoldTurns leaves out of the removal the turns that only an earlier reading had in the same memory.
func (r *removal) spareRetoldTurns(lineage *memory.Lineage, earlier []*store.Entry) {
	own := turnsOf(r.gone.Evidence)
	var others []string
	for _, entry := range lineage.Versions() {
		switch {
		case slices.Contains(earlier, entry):
		case slices.Contains(r.gone.Memories, entry.ID):
			own = append(own, entry.Turns...)
		default:
			others = append(others, entry.Turns...)
		}
	}
	r.gone.Turns = slices.DeleteFunc(r.gone.Turns, func(turn string) bool {
		return slices.Contains(others, turn) && !slices.Contains(own, turn)
	})
}

// unlistInMarks takes the deleted versions out of the marks of the turns that the removal otherwise leaves.
func (s *Session) unlistInMarks(ctx context.Context, r *removal, earlier []*store.Entry) error {
	isGone := func(id string) bool { return slices.Contains(r.gone.Memories, id) }
	var turns []schema.Turn
	for _, entry := range earlier {
		for _, id := range entry.Turns {
			if isGone(entry.ID) && !slices.Contains(r.gone.Turns, id) && !slices.Contains(turns, schema.Turn{ID: id}) {
				turns = append(turns, schema.Turn{ID: id})
			}
		}
	}
	if err := s.readMarks(ctx, turns); err != nil {
		return err
	}
	for _, turn := range turns {
		mark := s.marks[turn.ID]
		if slices.ContainsFunc(mark.Versions, isGone) {
			mark.Versions = slices.DeleteFunc(mark.Versions, isGone)
			journal.AddRecord(&r.change, journal.TurnKey(s.farmer, turn.ID), mark)
		}
	}
	return nil
}

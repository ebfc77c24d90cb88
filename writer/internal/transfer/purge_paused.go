package transfer

import (
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// dropSaidWhileOff takes out what a store that did not know of a pause has learned from its turns.
func (p *purging) dropSaidWhileOff(mark journal.ErasureMark) {
	if mark.IsZero() {
		return
	}
	whileOff := func(quote schema.Evidence) bool { return mark.WasOff(quote.Time, quote.Turn) }
	lineage := p.lineage()
	gone := map[string]bool{}
	for _, entry := range lineage.Versions() {
		if slices.ContainsFunc(entry.Evidence, whileOff) || mark.WasOff(entry.LastSaid, journal.NamesOf(entry)...) {
			gone[entry.ID] = true
			p.drop(entry.ID)
		}
	}
	for _, entry := range lineage.Versions() {
		if next := lineage.Successor(entry.ID); next != nil && gone[next.ID] && !gone[entry.ID] {
			p.rewrite(journal.Relinked(entry, journal.Relink{}))
		}
	}
	p.clearProfile(func(_, _ string, evidence []schema.Evidence) ([]schema.Evidence, bool) {
		return evidence, !slices.ContainsFunc(evidence, whileOff)
	})
	maps.DeleteFunc(p.records, func(key store.Key, record store.Record) bool {
		switch key.Kind {
		case journal.KindTurn: // a later turn that went with a version is read again
			turn, _ := store.Decode[journal.TurnMark](record) // check reports a damaged one
			return mark.WasOff(turn.Time, key.Name) || slices.ContainsFunc(turn.Versions, func(id string) bool { return gone[id] })
		case journal.KindHeld:
			held, _ := store.Decode[struct {
				Item struct{ Result schema.Result }
			}](record)
			return slices.ContainsFunc(held.Item.Result.Evidence, whileOff)
		case journal.KindJournal:
			return marksTurnWhileOff(record, mark)
		}
		return false
	})
}

func marksTurnWhileOff(unfinished store.Record, mark journal.ErasureMark) bool {
	change, _ := store.Decode[journal.Change](unfinished) // the import has checked it
	return slices.ContainsFunc(change.Records, func(r store.Record) bool {
		turn, _ := store.Decode[journal.TurnMark](r)
		return r.Kind == journal.KindTurn && mark.WasOff(turn.Time, r.Name)
	})
}

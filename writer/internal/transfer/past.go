package transfer

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// past is what people have removed and decided of one farmer.
type past struct {
	farmer   string
	revision string
	erasure  journal.ErasureMark
	removals journal.Removals
	pruned   journal.Pruned
	// forgotten are the turns whose marks say so.
	forgotten []string
	decisions []journal.Decision
}

// pastOf reads it from the store. A write that was cut short counts.
func (t *Transfer) pastOf(ctx context.Context, farmer string) (past, error) {
	known := past{farmer: farmer}
	records, err := t.Journal.Store.Records(ctx, []store.Key{journal.ErasureKey(farmer), journal.LedgerKey(farmer)})
	if err != nil {
		return known, err
	}
	own, err := readRecords(ctx, t.Journal.Store, farmer)
	if err != nil {
		return known, err
	}
	if err := known.take(append(records, own...)...); err != nil {
		return known, err
	}
	known.addFormat1()
	return known, nil
}

func (p *past) take(records ...store.Record) error {
	for _, record := range records {
		if err := p.takeOne(record); err != nil {
			return err
		}
	}
	return nil
}

func (p *past) takeOne(record store.Record) error {
	switch record.Kind {
	case journal.KindErasure:
		mark, err := store.Decode[journal.ErasureMark](record)
		p.erasure = p.erasure.Joined(mark)
		return err
	case journal.KindLedger:
		removals, err := store.Decode[journal.Removals](record)
		p.removals = p.removals.Joined(removals)
		return err
	case journal.KindPruned:
		pruned, err := store.Decode[journal.Pruned](record)
		p.pruned = p.pruned.Joined(pruned)
		return err
	case journal.KindFarmer:
		farmer, err := store.Decode[journal.FarmerRecord](record)
		p.revision = farmer.Revision
		p.removals = p.removals.Joined(farmer.Removed)
		return err
	case journal.KindTurn:
		mark, err := store.Decode[journal.TurnMark](record)
		if mark.State == journal.TurnForgotten {
			p.forgotten = append(p.forgotten, record.Name)
		}
		return err
	case journal.KindDecision:
		decision, err := store.Decode[journal.Decision](record)
		p.decisions = append(p.decisions, decision)
		return err
	case journal.KindJournal:
		pending, err := journal.Decode(record)
		if err != nil {
			return err
		}
		if pending.Erasure != nil {
			return p.take(*pending.Erasure)
		}
		return p.take(slices.DeleteFunc(pending.Records, isJournal)...)
	}
	return nil
}

// addFormat1 gathers into one removal what format 1 left only in marks and decisions.
func (p *past) addFormat1() {
	var removal journal.Removal
	for _, turn := range p.forgotten {
		if !p.removals.Forgets(turn) {
			removal.Turns = append(removal.Turns, turn)
		}
	}
	for _, decision := range p.decisions {
		named := func(r journal.Removal) bool { return slices.Contains(r.Versions, decision.Ref) }
		if decision.Action == "forget" && !slices.ContainsFunc(p.removals, named) {
			removal.Versions = append(removal.Versions, decision.Ref)
		}
	}
	slices.Sort(removal.Turns)
	slices.Sort(removal.Versions)
	if len(removal.Turns)+len(removal.Versions) > 0 {
		p.removals = p.removals.Joined(journal.Removals{removal})
	}
}

// decidedSince reports whether a person has decided anything at or after a time.
func (p *past) decidedSince(at time.Time) bool {
	return slices.ContainsFunc(p.decisions, func(d journal.Decision) bool { return !d.At.Before(at) })
}

// reverted reports whether a revert came after a run wrote something.
func (p *past) reverted(runID string, wrote time.Time) bool {
	return slices.ContainsFunc(p.decisions, func(d journal.Decision) bool {
		return d.Action == "revert" && d.Ref == runID && !d.At.Before(wrote)
	})
}

func (p *past) ledgerEntries() (entries []store.Record) {
	if !p.erasure.IsZero() {
		entries = append(entries, p.entry(journal.ErasureKey(p.farmer)))
	}
	if len(p.removals) > 0 {
		entries = append(entries, p.entry(journal.LedgerKey(p.farmer)))
	}
	return entries
}

func (p *past) entry(key store.Key) store.Record {
	data, _ := json.Marshal(p.removals) // both were read as JSON
	if key.Kind == journal.KindErasure {
		data, _ = json.Marshal(p.erasure)
	}
	return store.Record{Key: key, Data: data}
}

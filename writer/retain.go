package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/retention"
)

// Taken is what [Writer.Retain] takes of one farmer.
type Taken = retention.Taken

// RetainOptions shapes [Writer.Retain].
type RetainOptions struct {
	// Farmer, unless empty, is the only one looked at, and the records of runs then stay.
	Farmer string
	// DryRun takes no lease and writes nothing.
	DryRun bool
	// Report, if set, is called for each farmer of whom something goes or waits.
	Report func(Taken)
}

// Retained counts what [Writer.Retain] took, or in a dry run would take.
type Retained struct {
	// Farmers counts those looked at, and InUse those of them who were skipped because another writer had them.
	Farmers   int  `json:"farmers"`
	InUse     int  `json:"farmers_in_use"`
	Matters   int  `json:"matters"`
	Versions  int  `json:"versions"`
	TurnMarks int  `json:"turn_marks"`
	Runs      int  `json:"runs"`
	Waiting   int  `json:"waiting"`
	DryRun    bool `json:"dry_run"`
}

// Retain applies the policy's rules of retention, one farmer at a time, each as one change. It needs no embedder.
// The counts are valid whatever the error, and a call that was cut short can be repeated.
func (w *Writer) Retain(ctx context.Context, options RetainOptions) (Retained, error) {
	done := Retained{DryRun: options.DryRun}
	if w.isZero() {
		return done, errNoWriter
	}
	rules := retention.Rules{Retention: w.parts.Policy.Retention(), Now: w.journal.Now(), Zone: w.parts.Zone}
	if rules.KeepsAll() {
		return done, nil
	}
	described, err := w.parts.Store.Describe(ctx)
	if err != nil || !described.Exists {
		return done, err
	}
	if err := w.parts.Fit.CheckOwner(ctx, described.Location); err != nil {
		return done, err
	}
	farmers, err := w.farmersToRetain(ctx, options.Farmer)
	if err != nil {
		return done, err
	}
	// One farmer who cannot be read must not keep everyone after him for ever, but an outage ends the work.
	var failures []error
	for _, farmer := range farmers {
		if ctx.Err() != nil {
			return done, fault.Partial("interrupted; run retain again to go on")
		}
		taken, err := w.retainFarmer(ctx, rules, farmer, options.DryRun)
		switch {
		case errors.Is(err, ErrInUse):
			done.InUse++
		case err != nil:
			failures = append(failures, err)
		default:
			done.add(taken, options.Report)
		}
		done.Farmers++
		if len(failures) == maxRetainFailures {
			return done, fmt.Errorf("gave up after %d farmers had failed; see check and doctor: %w", len(failures), err)
		}
	}
	done.Runs, err = w.retainRuns(ctx, rules, options)
	switch {
	case err != nil:
		return done, err
	case len(failures) > 0:
		return done, fault.Partial("%s failed; see check, and run retain again: %w", text.Count(len(failures), "farmer"), failures[0])
	case done.InUse > 0:
		return done, fault.Partial("%s left out, in use by another run or command; run retain again", text.Count(done.InUse, "farmer"))
	}
	return done, nil
}

const maxRetainFailures = 10

func (r *Retained) add(taken Taken, report func(Taken)) {
	r.Matters += len(taken.Deleted)
	r.Versions += taken.Versions
	r.TurnMarks += taken.TurnMarks
	r.Waiting += taken.Waiting
	if report != nil && (!taken.IsEmpty() || taken.Waiting > 0) {
		report(taken)
	}
}

// farmersToRetain holds only their ids. A farmer of another program has memories and no record.
func (w *Writer) farmersToRetain(ctx context.Context, only string) ([]string, error) {
	if only != "" {
		return []string{schema.FarmerID(only)}, nil
	}
	found := map[string]bool{}
	err := w.parts.Store.Scan(ctx, store.Filter{CurrentOnly: true, NotTypes: store.InternalTypes()}, func(p store.Point) error {
		header, _ := store.DecodeHeader(p) // a point that cannot be read names nobody
		found[header.Farmer] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, kind := range []store.Kind{journal.KindFarmer, journal.KindJournal} {
		err := w.parts.Store.ScanRecords(ctx, kind, "", func(r store.Record) error {
			found[r.Farmer] = true
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	delete(found, "")
	return slices.Sorted(maps.Keys(found)), nil
}

func (w *Writer) retainFarmer(ctx context.Context, rules retention.Rules, farmer string, dryRun bool) (taken Taken, err error) {
	// A look without the lease, so that a farmer with nothing to lose is not written at all.
	peeked, err := w.journal.Peek(ctx, farmer)
	if err != nil {
		return taken, err
	}
	taken, _, err = w.sweep(ctx, rules, farmer)
	if err != nil || dryRun || (taken.IsEmpty() && peeked.Pending == nil) {
		return taken, err
	}
	state, err := w.journal.Open(ctx, farmer)
	if err != nil {
		return taken, err
	}
	defer func() { err = errors.Join(err, state.Close()) }()
	taken, change, err := w.sweep(ctx, rules, farmer)
	if err != nil || taken.IsEmpty() {
		return taken, err
	}
	return taken, state.Retain(ctx, change)
}

func (w *Writer) sweep(ctx context.Context, rules retention.Rules, id string) (Taken, *journal.Change, error) {
	lineage, err := memory.LoadLineage(ctx, w.parts.Store, id)
	if err != nil {
		return Taken{}, nil, err
	}
	farmer := retention.Farmer{ID: id, Lineage: lineage, Marks: map[string]journal.TurnMark{}, Held: map[string]bool{}}
	err = w.parts.Store.ScanRecords(ctx, "", id, func(r store.Record) (err error) {
		switch r.Kind {
		case journal.KindPruned:
			farmer.Pruned, err = store.Decode[journal.Pruned](r)
			return err
		case journal.KindHeld:
			return noteHeld(farmer.Held, r)
		}
		return journal.AddMarks(farmer.Marks, r)
	})
	if err != nil {
		return Taken{}, nil, err
	}
	return rules.Sweep(farmer)
}

// noteHeld adds the turns and versions that approving a held proposal needs.
func noteHeld(named map[string]bool, stored store.Record) error {
	record, err := store.Decode[heldRecord](stored)
	ids := record.Item.Result.Replaces
	if record.Item.Memory != nil {
		ids = append(ids, record.Item.Memory.Replaces...)
	}
	if record.Item.Forget != nil {
		ids = append(ids, record.Item.Forget.Memory)
	}
	ids = append(ids, turnsOf(record.Item.Result.Evidence)...)
	for _, turn := range record.Turns {
		ids = append(ids, turn.ID)
	}
	for _, id := range ids {
		named[id] = true
	}
	return err
}

// retainRuns ends the work. It scrubs even if nothing went, because an earlier call may have been cut short before it did.
func (w *Writer) retainRuns(ctx context.Context, rules retention.Rules, options RetainOptions) (pruned int, err error) {
	var old []store.Key
	if options.Farmer == "" {
		isOld := func(ended time.Time) bool { return rules.PruneAfter[policy.Runs].Passed(ended, rules.Now) }
		old, err = runs.Prunable(ctx, w.parts.Store, isOld)
		if err != nil {
			return 0, err
		}
	}
	if options.DryRun {
		return len(old), nil
	}
	if err := w.journal.RetainStore(ctx, old); err != nil {
		return 0, err
	}
	return len(old), nil
}

// Pruned says what [Writer.Retain] has taken of a farmer's memories.
type Pruned struct{ record journal.Pruned }

// Pruned reads it.
func (w *Writer) Pruned(ctx context.Context, farmer string) (Pruned, error) {
	if w.isZero() {
		return Pruned{}, errNoWriter
	}
	record, _, err := store.Lookup[journal.Pruned](ctx, w.parts.Store, journal.PrunedKey(schema.FarmerID(farmer)))
	return Pruned{record}, err
}

// Until returns the time before which a reading of an earlier date may lack memories, or zero.
func (p Pruned) Until() time.Time { return p.record.Until }

// Before counts the pruned versions that led to any of the given ones.
func (p Pruned) Before(versions ...string) int { return len(p.record.Before(versions)) }

// Heir reports whether a version was taken, and gives the one that is left in its place, or "" if its matter was deleted.
func (p Pruned) Heir(version string) (heir string, taken bool) {
	return p.record.Heir(version), p.record.Took(version)
}

// Closed reports whether a turn was learned, and is never read again because its mark or its memory is gone.
func (p Pruned) Closed(turn string) bool { return p.record.Turns.Has(turn) }

// lostHistory reports whether any version that led to entry was pruned. The marks must have been read.
func (s *Session) lostHistory(entry *store.Entry, lineage *memory.Lineage) bool {
	ids := []string{entry.ID}
	for _, version := range lineage.Earlier(entry.ID) {
		ids = append(ids, version.ID)
	}
	return len(s.pruned.Before(ids)) > 0
}

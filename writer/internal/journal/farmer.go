package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
)

// ErrNoFarmer refuses an empty id, which a store would take for all farmers.
var ErrNoFarmer = fault.Input("no farmer is named")

// Farmer is one farmer's state, kept up to date with each commit. It is not for concurrent use.
type Farmer struct {
	ID      string
	View    *memory.View
	Record  FarmerRecord
	Erasure ErasureMark
	// Left holds the moves away from this number.
	Left moves.Away
	// Pending is a write that was cut short, which only a farmer without a lease can have. Its marks count already.
	Pending *Change

	journal *Journal
	// lease is nil in a dry run, whose commits only show in the view.
	lease *Lease
}

// Peek reads a farmer's bookkeeping, with no lease and no view.
func (j *Journal) Peek(ctx context.Context, farmer string) (*Farmer, error) {
	if farmer == "" {
		return nil, ErrNoFarmer
	}
	f := &Farmer{ID: farmer, journal: j}
	return f, f.readRecords(ctx)
}

// Preview opens a farmer for a dry run. A write that was cut short shows in the view, and stays in the journal.
func (j *Journal) Preview(ctx context.Context, farmer string) (*Farmer, error) {
	f, err := j.Peek(ctx, farmer)
	if err != nil {
		return nil, err
	}
	if err := f.loadView(ctx); err != nil {
		return nil, err
	}
	if f.Pending != nil {
		if err := f.showPending(ctx); err != nil {
			return nil, fmt.Errorf("complete an interrupted write: %w", err)
		}
	}
	f.noteInherited()
	return f, nil
}

// Open takes the farmer's lease, or fails with [ErrInUse], and completes any write that was cut short. The caller must close him.
func (j *Journal) Open(ctx context.Context, farmer string) (*Farmer, error) {
	if farmer == "" {
		return nil, ErrNoFarmer
	}
	lease, err := j.Lock(ctx, farmer)
	if err != nil {
		return nil, err
	}
	f := &Farmer{ID: farmer, journal: j, lease: lease}
	if err := f.load(ctx); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close releases the lease.
func (f *Farmer) Close() error {
	if f.lease == nil {
		return nil
	}
	return f.lease.Release()
}

// Commit writes c as the farmer's next revision. The entries of c must be embedded.
func (f *Farmer) Commit(ctx context.Context, revision string, c *Change) error {
	record := f.Record
	record.Revision = revision
	AddRecord(c, FarmerKey(f.ID), record)
	if err := f.Write(ctx, c); err != nil {
		return fmt.Errorf("write memories: %w", err)
	}
	f.Record = record
	return f.show(context.WithoutCancel(ctx), c)
}

// Decide commits a person's decision, with a record of it.
func (f *Farmer) Decide(ctx context.Context, action, ref string, c *Change) error {
	revision := text.Digest(f.ID, f.Record.Revision, action, ref)
	key := store.Key{Kind: KindDecision, Farmer: f.ID, Name: revision}
	made := decisionWithRemovals{decision: decision{Action: action, Ref: ref, At: f.journal.Now()}}
	if c.Scrub {
		made.Removed = append([]string{}, c.DeleteMemories...)
	}
	AddRecord(c, key, made)
	f.journal.addAudit(ctx, c, action, f.ID, ref)
	return f.Commit(ctx, revision, c)
}

// Write commits a change that leaves the farmer's memories, and so his revision, as they are.
func (f *Farmer) Write(ctx context.Context, c *Change) error {
	if f.lease == nil {
		return c.err
	}
	return f.lease.Commit(ctx, c)
}

func (f *Farmer) load(ctx context.Context) error {
	if err := f.readRecords(ctx); err != nil {
		return err
	}
	if f.Pending != nil {
		if err := f.lease.Recover(ctx); err != nil {
			return err
		}
		if err := f.readRecords(ctx); err != nil {
			return err
		}
	}
	if err := f.loadView(ctx); err != nil {
		return err
	}
	f.noteInherited()
	return nil
}

func (f *Farmer) loadView(ctx context.Context) (err error) {
	f.View, err = memory.Load(ctx, f.journal.Store, f.ID, true)
	return err
}

func (f *Farmer) noteInherited() {
	if slices.ContainsFunc(f.View.Current(), (*store.Entry).Foreign) {
		f.Record.Inherited = true
	}
}

func (f *Farmer) readRecords(ctx context.Context) error {
	records, err := f.journal.Store.Records(ctx, []store.Key{FarmerKey(f.ID), ErasureKey(f.ID), Key(f.ID), moves.Key(f.ID)})
	if err != nil {
		return err
	}
	f.Record = FarmerRecord{}
	f.Pending = nil
	return f.takeRecords(records...)
}

func (f *Farmer) takeRecords(records ...store.Record) (err error) {
	for _, record := range records {
		switch record.Kind {
		case KindFarmer:
			f.Record, err = store.Decode[FarmerRecord](record)
		case KindErasure:
			f.Erasure, err = store.Decode[ErasureMark](record)
		case moves.Kind:
			f.Left, err = store.Decode[moves.Away](record)
		case KindJournal:
			f.Pending, err = Decode(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

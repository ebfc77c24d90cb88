// Package journal is the one door to the store's points. Every write is a [Change], and every
// change goes through one commit: under the farmer's lease, recorded in his journal first, and
// carried out in one order. A write that was cut short is completed by whoever takes the lease next.
//
// The package also owns the writer's bookkeeping records.
package journal

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
)

// Journal writes to one store. It is safe for concurrent use.
type Journal struct {
	Store    store.Store
	Embedder embed.Embedder
	Fit      *fit.Checker
	Clock    func() time.Time
	// Actor, unless empty, stands in the audit trail for a call whose context names nobody.
	Actor string

	// documented holds the metadata keys that are known to have their key doc.
	documented sync.Map
	prepared   atomic.Bool
	// created is set once the store is known to be whole, so that a job over many farmers asks once.
	created atomic.Bool
	// finishing lets one session at a time complete a move, or the two numbers would each wait for the other's lease.
	finishing sync.Mutex
}

// Now returns the time as it is stored.
func (j *Journal) Now() time.Time { return j.Clock().UTC().Truncate(time.Millisecond) }

// Prepare makes the store ready for new memories. A new store gets its size only from an embedder that has proved it.
func (j *Journal) Prepare(ctx context.Context) error {
	if j.prepared.Load() {
		return nil
	}
	described, err := j.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if !described.Exists {
		if err := j.Fit.CheckEmbedder(ctx); err != nil {
			return err
		}
		if err := j.Fit.ProbeEmbedder(ctx); err != nil {
			return err
		}
	}
	if err := j.Fit.Prepare(ctx); err != nil {
		return err
	}
	j.prepared.Store(true)
	return nil
}

// ensureStore makes the store ready for any write. One that exists needs no embedder, so that a
// person can always hide, forget and erase.
func (j *Journal) ensureStore(ctx context.Context) error {
	if j.prepared.Load() || j.created.Load() {
		return nil
	}
	described, err := j.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if !described.Exists {
		return j.Prepare(ctx)
	}
	if err := j.Store.Create(ctx, described.Dimension); err != nil {
		return err
	}
	j.created.Store(true)
	return nil
}

// Unfinished returns the farmers whose journal holds a write that was cut short.
func (j *Journal) Unfinished(ctx context.Context) ([]string, error) {
	var farmers []string
	err := j.Store.ScanRecords(ctx, KindJournal, "", func(r store.Record) error {
		if r.Farmer != "" {
			farmers = append(farmers, r.Farmer)
		}
		return nil
	})
	return farmers, err
}

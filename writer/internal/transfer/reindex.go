package transfer

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// reindexWorkers is how many farmers are in hand at once. The embedder has its own cap on requests.
const reindexWorkers = 4

// Reindexed counts what a reindex did.
type Reindexed struct {
	// Store is the one that was written: a path, or a collection's address.
	Store string `json:"store"`
	// Farmers counts those looked at, and Changed those of them for whom something was written.
	Farmers int `json:"farmers"`
	Changed int `json:"changed"`
	// InUse were skipped because another writer had them.
	InUse int `json:"farmers_in_use"`
	// Versions were written. Removed were taken out of a copy, because the original has them no more.
	Versions int `json:"versions"`
	Removed  int `json:"removed"`
}

// OpenCopy opens the store that a reindex copies into, with the checker of its embedder.
type OpenCopy func(context.Context) (store.Store, *fit.Checker, error)

// Reindex copies the store into another, or with a nil one gives old entries their chunks in place.
func (t *Transfer) Reindex(ctx context.Context, to OpenCopy, progress func(done, total int)) (Reindexed, error) {
	described, err := t.Journal.Store.Describe(ctx)
	if err != nil {
		return Reindexed{}, err
	}
	if !described.Exists {
		return Reindexed{}, fault.Input("there is no store at %s to reindex; check QDRANT_COLLECTION or MEMORY_DB", described.Location)
	}
	job := &reindexJob{progress: progress, counts: Reindexed{Store: described.Location}}
	if to == nil {
		err = t.reindexInPlace(ctx, job)
	} else {
		err = t.reindexInto(ctx, job, described.Location, to)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		err = fault.Partial("interrupted; run the same reindex again to go on")
	case err == nil && job.counts.InUse > 0:
		err = fault.Partial(
			"%d of %d farmers were being written by another run or command; run the same reindex again",
			job.counts.InUse,
			job.counts.Farmers,
		)
	}
	return job.counts, err
}

// reindexJob is one call of [Transfer.Reindex].
type reindexJob struct {
	progress func(done, total int)
	mu       sync.Mutex
	counts   Reindexed
}

// reindexStep is what was done for one farmer.
type reindexStep struct {
	changed  bool
	versions int
	removed  int
}

// forEach stops at the first error other than a farmer in use. Farmers in hand are finished, so that their vectors are kept.
func (j *reindexJob) forEach(ctx context.Context, farmers []string, work func(farmer string) (reindexStep, error)) error {
	group, goOn := errgroup.WithContext(ctx)
	group.SetLimit(reindexWorkers)
	for _, farmer := range farmers {
		group.Go(func() error {
			if goOn.Err() != nil {
				return goOn.Err()
			}
			step, err := work(farmer)
			j.mu.Lock()
			defer j.mu.Unlock()
			if errors.Is(err, journal.ErrInUse) {
				j.counts.InUse++
			} else if err != nil {
				return err
			}
			j.counts.Farmers++
			if step.changed {
				j.counts.Changed++
			}
			j.counts.Versions = j.counts.Versions + step.versions
			j.counts.Removed = j.counts.Removed + step.removed
			if j.progress != nil {
				j.progress(j.counts.Farmers, len(farmers))
			}
			return nil
		})
	}
	return group.Wait()
}

package writer

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	// reindexWorkers is how many farmers are in hand at once. The embedder has its own cap on requests.
	reindexWorkers = 4
	// reindexBatch bounds the versions in one journalled change.
	reindexBatch = 50
)

// Reindexed counts what [Writer.Reindex] did.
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

// Reindex with an empty to gives chunks, in place, to the current memories that have none.
//
// Otherwise to names a collection beside this one, or a file if this store is a file, and Reindex
// makes that a copy of this store, bookkeeping included, with the vectors of the embedder that the
// settings name. This store is only read. A later call embeds only new text, and brings over every
// change, removals too; it refuses a copy that anything else has written to.
//
// Text, ids and unknown fields stay as they are. The counts are valid whatever the error, and a call
// that was cut short can be repeated. Progress, if set, is called after each farmer.
func (w *Writer) Reindex(ctx context.Context, to string, progress func(done, total int)) (Reindexed, error) {
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return Reindexed{}, err
	}
	if !described.Exists {
		return Reindexed{}, fault.Input("there is no store at %s to reindex; check QDRANT_COLLECTION or MEMORY_DB", described.Location)
	}
	job := &reindexJob{progress: progress, counts: Reindexed{Store: described.Location}}
	if to == "" {
		err = w.reindexInPlace(ctx, job)
	} else {
		err = w.reindexInto(ctx, job, described.Location, to)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		err = fault.Partial("interrupted; run the same reindex again to go on")
	case err == nil && job.counts.InUse > 0:
		err = fault.Partial("%d of %d farmers were being written by another run or command; run the same reindex again", job.counts.InUse, job.counts.Farmers)
	}
	return job.counts, err
}

// reindexJob is one call of [Writer.Reindex].
type reindexJob struct {
	progress func(done, total int)
	mu       sync.Mutex
	counts   Reindexed
}

// reindexStep is what was done for one farmer.
type reindexStep struct {
	changed           bool
	versions, removed int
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
			if errors.Is(err, ErrInUse) {
				j.counts.InUse++
			} else if err != nil {
				return err
			}
			if j.counts.Farmers++; step.changed {
				j.counts.Changed++
			}
			j.counts.Versions, j.counts.Removed = j.counts.Versions+step.versions, j.counts.Removed+step.removed
			if j.progress != nil {
				j.progress(j.counts.Farmers, len(farmers))
			}
			return nil
		})
	}
	return group.Wait()
}

func (w *Writer) reindexInPlace(ctx context.Context, job *reindexJob) error {
	if err := w.parts.Fit.CheckEmbedder(ctx); err != nil {
		return err
	}
	stock, err := w.inventory(ctx, "")
	if err != nil {
		return err
	}
	return job.forEach(ctx, stock.farmers, func(farmer string) (step reindexStep, err error) {
		// A look without the lease, so that a store that needs nothing is not written at all.
		old, err := w.withoutChunks(ctx, farmer)
		if err != nil {
			return step, err
		}
		journal, err := w.parts.Store.Records(ctx, []store.Key{journalKey(farmer)})
		if err != nil || len(old)+len(journal) == 0 {
			return step, err
		}
		s, err := w.open(ctx, farmer, Options{})
		if err != nil {
			return step, err
		}
		defer func() { err = errors.Join(err, s.Close()) }()
		if old, err = w.withoutChunks(ctx, farmer); err != nil {
			return step, err
		}
		step.changed = true
		for batch := range slices.Chunk(old, reindexBatch) {
			if err := s.giveChunks(ctx, batch); err != nil {
				return step, err
			}
			step.versions += len(batch)
		}
		return step, nil
	})
}

func (w *Writer) withoutChunks(ctx context.Context, farmer string) ([]*store.Entry, error) {
	held, err := store.Load(ctx, w.parts.Store, store.Filter{Farmer: farmer, CurrentOnly: true})
	return slices.DeleteFunc(held.Entries, func(e *store.Entry) bool { return len(e.Chunks) > 0 || e.Account == "" }), err
}

// giveChunks amends each payload instead of encoding it afresh, which would lose an old type, or a time that we cannot read.
func (s *Session) giveChunks(ctx context.Context, old []*store.Entry) (err error) {
	c := new(change)
	if err := s.layOutAgain(ctx, c, old); err != nil {
		return err
	}
	for i, entry := range c.entries {
		if entry.Payload, err = amended(old[i].Payload, layoutFields(entry), nil); err != nil {
			return err
		}
		c.Rewrites[i].Payload = entry.Payload
	}
	return s.decide(ctx, "reindex", "", c)
}

func layoutFields(entry *store.Entry) map[string]any {
	return map[string]any{"chunks": entry.Chunks, "chunk_count": len(entry.Chunks), "contents": entry.Contents, "embed_model": entry.EmbedModel}
}

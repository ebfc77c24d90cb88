package transfer

import (
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// reindexBatch bounds the versions in one journalled change.
const reindexBatch = 50

func (t *Transfer) reindexInPlace(ctx context.Context, job *reindexJob) error {
	if err := t.Journal.Fit.CheckEmbedder(ctx); err != nil {
		return err
	}
	inventory, err := TakeInventory(ctx, t.Journal.Store, "")
	if err != nil {
		return err
	}
	return job.forEach(ctx, inventory.Farmers, func(farmer string) (reindexStep, error) { return t.reindexFarmer(ctx, farmer) })
}

func (t *Transfer) reindexFarmer(ctx context.Context, id string) (step reindexStep, err error) {
	// A look without the lease, so that a store that needs nothing is not written at all.
	old, err := t.withoutChunks(ctx, id)
	if err != nil {
		return step, err
	}
	shown, err := t.Journal.WronglyShown(ctx, id)
	if err != nil {
		return step, err
	}
	pending, err := t.Journal.Pending(ctx, id)
	if err != nil || (len(old)+len(shown) == 0 && pending == nil) {
		return step, err
	}

	farmer, err := t.Journal.Open(ctx, id)
	if err != nil {
		return step, err
	}
	defer func() { err = errors.Join(err, farmer.Close()) }()
	old, err = t.withoutChunks(ctx, id)
	if err != nil {
		return step, err
	}
	step.changed = true
	for batch := range slices.Chunk(old, reindexBatch) {
		if err := t.giveChunks(ctx, farmer, batch); err != nil {
			return step, err
		}
		step.versions += len(batch)
	}
	if len(shown) == 0 {
		return step, nil
	}
	return step, farmer.Decide(ctx, "reindex", "", &journal.Change{Withhold: true})
}

func (t *Transfer) withoutChunks(ctx context.Context, farmer string) ([]*store.Entry, error) {
	held, err := store.Load(ctx, t.Journal.Store, store.Filter{Farmer: farmer, CurrentOnly: true})
	return slices.DeleteFunc(held.Entries, func(e *store.Entry) bool { return !lacksLayout(&e.Memory) }), err
}

// giveChunks amends each payload instead of encoding it afresh, which would lose an old type, or a time that we cannot read.
func (t *Transfer) giveChunks(ctx context.Context, farmer *journal.Farmer, old []*store.Entry) error {
	c := new(journal.Change)
	for i, entry := range old {
		next := &store.Entry{Memory: entry.Memory}
		next.EmbedModel = t.Journal.Embedder.Name()
		account.LayOut(&next.Memory, t.Limits, nil)
		payload, err := rawjson.Amend(entry.Payload, layoutFields(&next.Memory), nil)
		if err != nil {
			return err
		}
		c.Rewrite(entry, next)
		next.Payload = payload
		c.Rewrites[i].Payload = payload
	}
	if err := t.Journal.Embed(ctx, c.Entries(), nil); err != nil {
		return err
	}
	return farmer.Decide(ctx, "reindex", "", c)
}

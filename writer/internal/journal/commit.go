package journal

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Commit writes c, whose entries and copies must be embedded. Once begun, an interrupt does not stop it.
// It replaces whatever the farmer's journal holds, so [Lease.Recover] comes first unless that is meant.
func (l *Lease) Commit(ctx context.Context, c *Change) error {
	ctx, cancel, err := l.forWrite(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	return l.journal.commit(ctx, l.farmer, c)
}

func (j *Journal) commit(ctx context.Context, farmer string, c *Change) error {
	if c.err != nil {
		return c.err
	}
	// What belongs to no farmer is a set of separate points and records, any part of which can stand alone.
	if farmer == "" || c.isSafeHalfDone() {
		return j.carryOut(ctx, farmer, c)
	}
	if err := j.embedRestored(ctx, c); err != nil {
		return err
	}
	c.Format = format
	record, err := store.NewRecord(Key(farmer), c)
	if err != nil {
		return err
	}
	if err := j.Store.PutRecords(ctx, []store.Record{record}); err != nil {
		return err
	}
	return j.complete(ctx, farmer, c)
}

// complete carries out a journalled change, and takes it off the journal.
func (j *Journal) complete(ctx context.Context, farmer string, c *Change) error {
	if err := j.carryOut(ctx, farmer, c); err != nil {
		return err
	}
	if c.Next != nil {
		return j.Store.PutRecords(ctx, []store.Record{{Key: Key(farmer), Data: c.Next}})
	}
	if err := j.Store.DeleteRecords(ctx, []store.Key{Key(farmer)}); err != nil {
		return err
	}
	if c.Erasure != nil { // only now, because the journal itself named him
		return j.Store.Mutator().Scrub(ctx)
	}
	return nil
}

// carryOut is the write order. The bot reads between any two of these calls, so a parent comes
// before its chunks and leaves after them, and a successor is whole before its predecessor retires.
func (j *Journal) carryOut(ctx context.Context, farmer string, c *Change) error {
	points := j.Store.Mutator()
	parents, chunks, err := c.points()
	if err != nil {
		return err
	}
	keyDocs, err := j.missingKeyDocs(ctx, append(MetadataKeys(c.entries), c.Keys...))
	if err != nil {
		return err
	}
	if c.Erasure != nil {
		if err := j.Store.PutRecords(ctx, []store.Record{*c.Erasure}); err != nil {
			return err
		}
	}
	for _, batch := range [][]store.Point{keyDocs, parents, chunks} {
		if err := ifAny(ctx, points.Put, batch); err != nil {
			return err
		}
	}
	for _, link := range c.Restore {
		if err := j.restore(ctx, c, link); err != nil {
			return err
		}
	}
	for _, link := range c.Retire {
		if err := link.retire(ctx, points); err != nil {
			return err
		}
	}
	for _, patch := range c.Patches {
		if err := patch.apply(ctx, points); err != nil {
			return err
		}
	}
	if c.movesAWish() {
		if err := j.withhold(ctx, farmer); err != nil {
			return err
		}
	}
	for _, ids := range [][]string{c.DeleteChunks, c.DeleteMemories} {
		if err := ifAny(ctx, points.Delete, ids); err != nil {
			return err
		}
	}
	if err := ifAny(ctx, j.Store.DeleteRecords, c.Drop); err != nil {
		return err
	}
	if err := ifAny(ctx, j.Store.PutRecords, c.Records); err != nil {
		return err
	}
	if c.Scrub {
		return points.Scrub(ctx)
	}
	return nil
}

// ifAny spares the store a call that would do nothing.
func ifAny[T any](ctx context.Context, call func(context.Context, []T) error, items []T) error {
	if len(items) == 0 {
		return nil
	}
	return call(ctx, items)
}

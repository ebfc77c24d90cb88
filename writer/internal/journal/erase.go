package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Erase removes everything of a farmer, and returns the number of memory versions that went.
// His journal is replaced, not replayed, and nothing of his needs to be readable.
func (j *Journal) Erase(ctx context.Context, farmer string, stopLearning bool) (versions int, err error) {
	if farmer == "" {
		return 0, ErrNoFarmer
	}
	lease, err := j.Lock(ctx, farmer)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, lease.Release()) }()

	const incomplete = "the erasure is not complete; run it again: %w"
	c, versions, err := j.erasureOf(context.WithoutCancel(ctx), farmer, stopLearning)
	if err != nil {
		return 0, fmt.Errorf(incomplete, err)
	}
	j.addAudit(ctx, c, "erase", farmer, "")
	if err := lease.Commit(ctx, c); err != nil {
		return 0, fmt.Errorf(incomplete, err)
	}
	return versions, nil
}

func (j *Journal) erasureOf(ctx context.Context, farmer string, stopLearning bool) (c *Change, versions int, err error) {
	mark, _, err := store.Lookup[ErasureMark](ctx, j.Store, ErasureKey(farmer))
	if err != nil {
		return nil, 0, err
	}
	mark.Decided = append(mark.Decided, j.Now())
	mark.StopLearning = mark.StopLearning || stopLearning
	mark.extendTo(j.Now())

	replyUse, err := store.ReplyUse(ctx, j.Store, farmer)
	if err != nil {
		return nil, 0, err
	}
	c = &Change{DeleteMemories: []string{store.ProfileID(farmer)}, Drop: []store.Key{FarmerKey(farmer)}}
	err = j.Store.Scan(ctx, store.Filter{Farmer: farmer}, func(p store.Point) error {
		header, _ := store.DecodeHeader(p) // a point that cannot be read goes all the same
		switch {
		case header.Type == store.TypeChunk:
			c.DeleteChunks = append(c.DeleteChunks, p.ID)
		case p.ID == store.SettingsID(farmer) && !replyUse: // an opt-out stays
		case header.IsMemory():
			memory, _ := store.DecodeMemory(p)
			mark.extendTo(memory.LastSaid)
			versions++
			c.DeleteMemories = append(c.DeleteMemories, p.ID)
		default:
			c.DeleteMemories = append(c.DeleteMemories, p.ID)
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	err = j.Store.ScanRecords(ctx, "", farmer, func(r store.Record) error {
		if r.Kind == KindTurn {
			turn, _ := store.Decode[TurnMark](r)
			mark.extendTo(turn.Time)
		}
		if r.Key == Key(farmer) {
			c.removeJournalled(farmer, r)
		} else {
			c.Drop = append(c.Drop, r.Key)
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	record, err := store.NewRecord(ErasureKey(farmer), mark)
	c.Erasure = &record
	return c, versions, err
}

// removeJournalled deletes all that a journalled change writes, stored or not: a write may still be on its way,
// and the store fences only the ids that it is told of.
func (c *Change) removeJournalled(farmer string, journal store.Record) {
	pending, err := Decode(journal)
	if err != nil {
		return // nothing of his needs to be readable
	}
	c.DeleteChunks = append(c.DeleteChunks, pending.DeleteChunks...)
	ids := pending.DeleteMemories
	for _, entry := range pending.entries {
		ids = append(ids, entry.ID)
		for _, chunk := range entry.Chunks {
			c.DeleteChunks = append(c.DeleteChunks, store.ChunkID(entry.ID, chunk.Number))
		}
	}
	for _, copied := range pending.Copies {
		if copied.IsChunk {
			c.DeleteChunks = append(c.DeleteChunks, copied.ID)
		} else {
			ids = append(ids, copied.ID)
		}
	}
	isFlag := func(id string) bool { return id == store.SettingsID(farmer) }
	c.DeleteMemories = append(c.DeleteMemories, slices.DeleteFunc(ids, isFlag)...)

	keys := pending.Drop
	for _, record := range pending.Records {
		keys = append(keys, record.Key)
	}
	c.Drop = append(c.Drop, slices.DeleteFunc(keys, func(key store.Key) bool { return key.Farmer != farmer })...)
}

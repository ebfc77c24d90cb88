package writer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Erase removes everything of a farmer from the store, and returns the number of memory versions
// that went. His earlier turns are never learned again; with stopLearning, nor are his later ones.
// What stays is a reply-use opt-out, and a mark under a digest of his id. If it fails, run it again.
func (w *Writer) Erase(ctx context.Context, farmer string, stopLearning bool) (versions int, err error) {
	if farmer = schema.FarmerID(farmer); farmer == "" {
		return 0, fault.Input("no farmer is named")
	}
	if err := w.ensureStore(ctx); err != nil {
		return 0, err
	}
	// No session: his journal is dropped, not replayed, and nothing of his needs to be readable.
	held, err := takeLease(ctx, w.parts.Store, farmer)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, held.release()) }()
	ctx, cancel, err := held.forWrite(ctx)
	if err != nil {
		return 0, err
	}
	defer cancel()
	if versions, err = w.erase(ctx, farmer, stopLearning); err != nil {
		return 0, fmt.Errorf("the erasure is not complete; run it again: %w", err)
	}
	return versions, nil
}

func (w *Writer) erase(ctx context.Context, farmer string, stopLearning bool) (int, error) {
	db := w.parts.Store
	mark, _, err := store.Lookup[erasureMark](ctx, db, erasureKey(farmer))
	if err != nil {
		return 0, err
	}
	cover := func(said time.Time) {
		if said.After(mark.Until) {
			mark.Until = said
		}
	}
	mark.Decided, mark.StopLearning = append(mark.Decided, w.now()), mark.StopLearning || stopLearning
	cover(w.now())

	replyUse, err := store.ReplyUse(ctx, db, farmer)
	if err != nil {
		return 0, err
	}
	var chunks, others []string
	versions := 0
	err = db.Scan(ctx, store.Filter{Farmer: farmer}, func(p store.Point) error {
		switch header, _ := store.DecodeHeader(p); { // a point that cannot be read goes all the same
		case header.Type == store.TypeChunk:
			chunks = append(chunks, p.ID)
		case p.ID != store.SettingsID(farmer) || replyUse:
			if others = append(others, p.ID); header.IsMemory() {
				memory, _ := store.DecodeMemory(p)
				cover(memory.LastSaid)
				versions++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	var keys []store.Key
	err = db.ScanRecords(ctx, "", farmer, func(r store.Record) error {
		if keys = append(keys, r.Key); r.Kind == kindTurn {
			turn, _ := store.Decode[turnMark](r)
			cover(turn.Time)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}

	// The mark comes before the turn marks go, and the journal goes before the memories, so that nothing can come back in between.
	record, err := store.NewRecord(erasureKey(farmer), mark)
	if err != nil {
		return 0, err
	}
	return versions, inOrder(
		func() error { return db.PutRecords(ctx, []store.Record{record}) },
		func() error { return ifAny(ctx, db.DeleteRecords, keys) },
		func() error { return ifAny(ctx, db.Mutator().Delete, chunks) },
		func() error { return db.Mutator().Delete(ctx, append(others, store.ProfileID(farmer))) },
		func() error { return db.Mutator().Scrub(ctx) })
}

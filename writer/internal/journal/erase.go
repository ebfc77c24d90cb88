package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
)

// Counts says how much the store holds of a farmer.
type Counts struct {
	// Memories are the current ones among the Versions.
	Memories int `json:"memories"`
	Versions int `json:"versions"`
	// Fields are those of the standing record.
	Fields    int `json:"fields"`
	Held      int `json:"held"`
	TurnMarks int `json:"turn_marks"`
}

// Erase removes everything of a farmer. His journal is replaced, not replayed, unless it holds a move.
// Nothing of his needs to be readable. first runs under his lease, and its failure stops the erasure.
func (j *Journal) Erase(ctx context.Context, farmer string, stopLearning bool, first func() error) (erased Counts, err error) {
	if farmer == "" {
		return erased, ErrNoFarmer
	}
	lease, err := j.Lock(ctx, farmer)
	if err != nil {
		return erased, err
	}
	defer func() { err = errors.Join(err, lease.Release()) }()

	const incomplete = "the erasure is not complete; run it again: %w"
	ctx = context.WithoutCancel(ctx)
	if err := lease.finishMove(ctx); err != nil {
		return erased, fmt.Errorf(incomplete, err)
	}
	if err := first(); err != nil {
		return erased, err
	}
	e, err := j.erasureOf(ctx, farmer, stopLearning)
	if err != nil {
		return erased, fmt.Errorf(incomplete, err)
	}
	if err := j.eraseMoves(ctx, &e.change, farmer); err != nil {
		return erased, fmt.Errorf(incomplete, err)
	}
	j.addAudit(ctx, &e.change, "erase", farmer, "")
	if err := lease.Commit(ctx, &e.change); err != nil {
		return erased, fmt.Errorf(incomplete, err)
	}
	return e.erased, nil
}

// eraseMoves takes his numbers out of the moves that brought him here. Their times stay, and keep those numbers' turns unread.
func (j *Journal) eraseMoves(ctx context.Context, c *Change, farmer string) error {
	all, err := moves.Load(ctx, j.Store)
	if err != nil {
		return err
	}
	var keys []store.Key
	for _, move := range all.Of(farmer) {
		key := moves.Key(move.From)
		all[key] = all[key].With(moves.Move{At: move.At, ErasedAt: j.Now()})
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys { // oldest first: if this is cut short, the moves that are left still lead to him
		AddRecord(c, key, all[key])
	}
	return nil
}

// Count says what [Journal.Erase] or [Journal.Move] would take. It only reads.
func (j *Journal) Count(ctx context.Context, farmer string) (Counts, error) {
	if farmer == "" {
		return Counts{}, ErrNoFarmer
	}
	e, err := j.erasureOf(ctx, farmer, false)
	if err != nil {
		return Counts{}, err
	}
	return e.erased, nil
}

// Lasting is what an erasure leaves as it is.
type Lasting struct {
	OptOut       bool
	StopLearning bool
	// Left is the last move away from the number, or zero.
	Left moves.Move
	// HadFormer is set if the farmer has moved to it.
	HadFormer bool
}

// OutlastsErasure reads it. Unlike [Journal.Peek], it needs none of the farmer's own records to be readable.
func (j *Journal) OutlastsErasure(ctx context.Context, farmer string) (Lasting, error) {
	mark, _, err := store.Lookup[ErasureMark](ctx, j.Store, ErasureKey(farmer))
	if err != nil {
		return Lasting{}, err
	}
	replyUse, err := store.ReplyUse(ctx, j.Store, farmer)
	if err != nil {
		return Lasting{}, err
	}
	all, err := moves.Load(ctx, j.Store)
	return Lasting{
		OptOut:       !replyUse,
		StopLearning: mark.StopLearning,
		Left:         all[moves.Key(farmer)].Last(),
		HadFormer:    len(all.Of(farmer)) > 0,
	}, err
}

// erasure is one, while its change is built.
type erasure struct {
	farmer   string
	replyUse bool
	mark     ErasureMark
	change   Change
	erased   Counts
}

func (j *Journal) erasureOf(ctx context.Context, farmer string, stopLearning bool) (e *erasure, err error) {
	e = &erasure{farmer: farmer}
	e.mark, _, err = store.Lookup[ErasureMark](ctx, j.Store, ErasureKey(farmer))
	if err != nil {
		return nil, err
	}
	e.replyUse, err = store.ReplyUse(ctx, j.Store, farmer)
	if err != nil {
		return nil, err
	}
	e.mark.Decided = append(e.mark.Decided, j.Now())
	if len(e.mark.Spared) > 0 { // so that no older copy of the mark spares them again
		e.mark.extendTo(e.mark.Until.Add(time.Millisecond))
		e.mark.Spared = nil
	}
	e.mark.extendTo(j.Now())
	if stopLearning {
		e.mark.stop(j.Now())
	}
	e.change.DeleteMemories = []string{store.ProfileID(farmer)}
	e.change.Drop = []store.Key{FarmerKey(farmer)}
	if err := j.Store.Scan(ctx, store.Filter{Farmer: farmer}, e.takePoint); err != nil {
		return nil, err
	}
	if err := j.Store.ScanRecords(ctx, "", farmer, e.takeRecord); err != nil {
		return nil, err
	}
	record, err := store.NewRecord(ErasureKey(farmer), e.mark)
	e.change.Erasure = &record
	return e, err
}

func (e *erasure) takePoint(p store.Point) error {
	header, _ := store.DecodeHeader(p) // a point that cannot be read goes all the same
	switch {
	case header.Type == store.TypeChunk:
		e.change.DeleteChunks = append(e.change.DeleteChunks, p.ID)
		return nil
	case p.ID == store.SettingsID(e.farmer) && !e.replyUse: // an opt-out stays
		return nil
	case header.Type == store.TypeProfile:
		profile, _ := store.DecodeProfile(p)
		e.erased.Fields += len(profile.Values)
	case header.IsMemory():
		memory, _ := store.DecodeMemory(p)
		e.mark.extendTo(memory.LastSaid)
		e.erased.Versions++
		if memory.Current() {
			e.erased.Memories++
		}
	}
	e.change.DeleteMemories = append(e.change.DeleteMemories, p.ID)
	return nil
}

func (e *erasure) takeRecord(r store.Record) error {
	switch {
	case r.Key == Key(e.farmer):
		e.change.removeJournalled(e.farmer, r)
		return nil
	case r.Kind == KindTurn:
		turn, _ := store.Decode[TurnMark](r)
		e.mark.extendTo(turn.Time)
		e.erased.TurnMarks++
	case r.Kind == KindHeld:
		e.erased.Held++
	}
	e.change.Drop = append(e.change.Drop, r.Key)
	return nil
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

package journal

import (
	"context"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Decode reads the change in a journal record, of this format or an earlier one.
func Decode(record store.Record) (*Change, error) {
	c, err := store.Decode[Change](record)
	if err != nil {
		return nil, err
	}
	if c.Format > moveFormat {
		return nil, fmt.Errorf("the journal has format %d, and this release reads up to %d; upgrade dreamer",
			c.Format, moveFormat)
	}
	for _, point := range slices.Concat(c.Versions, c.Rewrites) {
		memory, err := store.DecodeMemory(point)
		if err != nil {
			return nil, err
		}
		c.entries = append(c.entries, &store.Entry{Memory: memory, Payload: point.Payload})
	}
	return &c, nil
}

// Pending returns the farmer's write that was cut short, or nil.
func (j *Journal) Pending(ctx context.Context, farmer string) (*Change, error) {
	records, err := j.Store.Records(ctx, []store.Key{Key(farmer)})
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return Decode(records[0])
}

// Recover completes all that the farmer's journal holds.
func (l *Lease) Recover(ctx context.Context) error {
	if l.farmer == "" {
		return nil
	}
	for {
		pending, err := l.journal.Pending(ctx, l.farmer)
		if err != nil || pending == nil {
			return err
		}
		if err := l.Replay(ctx, pending); err != nil {
			return err
		}
	}
}

// Replay completes a write that was cut short, with no model call.
func (l *Lease) Replay(ctx context.Context, c *Change) error {
	if err := l.replay(ctx, c); err != nil {
		return fmt.Errorf("complete an interrupted write: %w", err)
	}
	return nil
}

func (l *Lease) replay(ctx context.Context, c *Change) error {
	if c.Move != nil {
		return l.replayMove(ctx, c)
	}
	if err := l.journal.revive(ctx, l.farmer, c); err != nil {
		return err
	}
	ctx, cancel, err := l.forWrite(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	return l.journal.complete(ctx, l.farmer, c)
}

// revive fits a journalled change to the store as it is, and gives it back its vectors, which a journal does not keep.
func (j *Journal) revive(ctx context.Context, farmer string, c *Change) error {
	if err := j.adoptStoredVersions(ctx, c); err != nil {
		return err
	}
	if err := j.keepLaterOptOut(ctx, farmer, c); err != nil {
		return err
	}
	if len(c.entries)+len(c.Copies) == 0 {
		return nil
	}
	if err := j.Fit.CheckEmbedder(ctx); err != nil {
		return err
	}
	known, err := store.Load(ctx, j.Store, store.Filter{Farmer: farmer, CurrentOnly: true, Vectors: true})
	if err != nil {
		return err
	}
	if err := j.Embed(ctx, c.entries, known.Entries); err != nil {
		return err
	}
	return j.EmbedCopies(ctx, c.Copies, nil)
}

// adoptStoredVersions takes over those of c's versions that are stored already, with their links,
// so that a replay never makes a retired version, or its chunks, current.
func (j *Journal) adoptStoredVersions(ctx context.Context, c *Change) error {
	ids := make([]string, len(c.Versions))
	for i, version := range c.Versions {
		ids[i] = version.ID
	}
	points, err := j.Store.Get(ctx, ids, false)
	if err != nil {
		return err
	}
	c.stored = map[string]bool{}
	for _, point := range points {
		memory, err := store.DecodeMemory(point)
		if err != nil {
			return err
		}
		c.entries[slices.Index(ids, point.ID)] = &store.Entry{Memory: memory, Payload: point.Payload}
		c.stored[point.ID] = true
	}
	return nil
}

// keepLaterOptOut is needed because an opt-out takes no lease, and so may have come after c was journalled.
func (j *Journal) keepLaterOptOut(ctx context.Context, farmer string, c *Change) error {
	flag := store.SettingsID(farmer)
	isFlag := func(copied Copy) bool { return copied.ID == flag }
	touched := slices.ContainsFunc(c.Copies, isFlag) || slices.Contains(c.DeleteMemories, flag)
	if !touched || c.EndsOptOut {
		return nil
	}
	replyUse, err := store.ReplyUse(ctx, j.Store, farmer)
	if err != nil || replyUse {
		return err
	}
	c.Copies = slices.DeleteFunc(c.Copies, isFlag)
	c.DeleteMemories = slices.DeleteFunc(c.DeleteMemories, func(id string) bool { return id == flag })
	return nil
}

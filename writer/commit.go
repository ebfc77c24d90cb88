package writer

import (
	"context"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
)

// commit journals c and carries it out; its entries must be embedded. In a dry run it only shows in
// the view. Once begun, an interrupt does not stop it.
func (s *Session) commit(ctx context.Context, revision string, c *change) error {
	record := s.record
	record.Revision = revision
	addRecord(c, farmerKey(s.farmer), record)
	if c.Format = store.FormatVersion; c.err != nil {
		return c.err
	}
	if !s.options.DryRun {
		if err := s.write(ctx, c); err != nil {
			return fmt.Errorf("write memories: %w", err)
		}
	}
	s.record = record
	return c.layOver(context.WithoutCancel(ctx), s.view, s.parts.Store)
}

// decide commits a person's decision, with a record of it.
func (s *Session) decide(ctx context.Context, action, ref string, c *change) error {
	revision := text.Digest(s.farmer, s.record.Revision, action, ref)
	addRecord(c, store.Key{Kind: kindDecision, Farmer: s.farmer, Name: revision}, decision{action, ref, s.writer.now()})
	return s.commit(ctx, revision, c)
}

func (s *Session) write(ctx context.Context, c *change) error {
	ctx, cancel, err := s.lease.forWrite(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	if c.onlyMarksTurns() {
		return s.parts.Store.PutRecords(ctx, c.Records)
	}
	journal, err := store.NewRecord(journalKey(s.farmer), c)
	if err != nil {
		return err
	}
	if err := s.parts.Store.PutRecords(ctx, []store.Record{journal}); err != nil {
		return err
	}
	return s.carryOut(ctx, c, nil)
}

// replay completes a journalled change, with no model call.
func (s *Session) replay(ctx context.Context, c *change) error {
	if err := c.decodeEntries(); err != nil {
		return err
	}
	stored, err := s.adoptStoredLinks(ctx, c)
	if err != nil {
		return err
	}
	if len(c.entries) > 0 {
		if err := s.parts.Fit.CheckEmbedder(ctx); err != nil {
			return err
		}
	}
	if err := s.embed(ctx, c.entries, s.view.Current()); err != nil {
		return err
	}
	if s.options.DryRun {
		s.unreplayed = c
	} else {
		ctx, cancel, err := s.lease.forWrite(ctx)
		if err != nil {
			return err
		}
		defer cancel()
		if err := s.carryOut(ctx, c, stored); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(c.Records, func(r store.Record) bool { return r.Kind == kindFarmer }); i >= 0 {
		if s.record, err = store.Decode[farmerRecord](c.Records[i]); err != nil {
			return err
		}
	}
	return c.layOver(ctx, s.view, s.parts.Store)
}

// adoptStoredLinks returns which of c's versions are stored already, and takes over their links,
// so that a replay never makes a retired version, or its chunks, current.
func (s *Session) adoptStoredLinks(ctx context.Context, c *change) (map[string]bool, error) {
	ids := make([]string, len(c.Versions))
	for i, version := range c.Versions {
		ids[i] = version.ID
	}
	points, err := s.parts.Store.Get(ctx, ids, false)
	if err != nil {
		return nil, err
	}
	stored := map[string]bool{}
	for _, point := range points {
		memory, err := store.DecodeMemory(point)
		if err != nil {
			return nil, err
		}
		i := slices.Index(ids, point.ID)
		c.entries[i], stored[point.ID] = &store.Entry{Memory: memory, Payload: point.Payload}, true
	}
	return stored, nil
}

// carryOut is the write order. The bot reads between any two of these calls, so a parent comes
// before its chunks and leaves after them, and a successor is whole before its predecessor retires.
func (s *Session) carryOut(ctx context.Context, c *change, stored map[string]bool) error {
	points := s.parts.Store.Mutator()
	episodes, chunks, err := pointsOf(c.entries)
	if err != nil {
		return err
	}
	episodes = slices.DeleteFunc(episodes, func(p store.Point) bool { return stored[p.ID] })
	if c.Profile != nil {
		chunks = append(chunks, *c.Profile)
	}
	steps := []func() error{
		func() error { return s.writer.documentKeys(ctx, c.entries) },
		func() error { return ifAny(ctx, points.Put, episodes) },
		func() error { return ifAny(ctx, points.Put, chunks) },
	}
	for _, link := range slices.Concat(c.Restore, c.Retire) {
		steps = append(steps, func() error { return link.write(ctx, points) })
	}
	steps = append(steps,
		func() error { return ifAny(ctx, points.Delete, c.DeleteChunks) },
		func() error { return ifAny(ctx, points.Delete, c.DeleteMemories) },
		func() error { return ifAny(ctx, s.parts.Store.DeleteRecords, c.Drop) },
		func() error { return ifAny(ctx, s.parts.Store.PutRecords, c.Records) })
	if c.Scrub {
		steps = append(steps, func() error { return points.Scrub(ctx) })
	}
	if err := inOrder(steps...); err != nil {
		return err
	}
	return s.parts.Store.DeleteRecords(ctx, []store.Key{journalKey(s.farmer)})
}

// inOrder runs the steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (r relink) write(ctx context.Context, points store.Mutator) error {
	version, chunks, err := r.patches()
	if err != nil {
		return err
	}
	patchVersion := func() error { return points.Patch(ctx, []string{r.ID}, version) }
	patchChunks := func() error { return points.Patch(ctx, r.Chunks, chunks) }
	switch {
	case len(r.Chunks) == 0:
		return patchVersion()
	case r.At.IsZero():
		return inOrder(patchVersion, patchChunks)
	}
	return inOrder(patchChunks, patchVersion)
}

// ifAny spares the store a call that would do nothing.
func ifAny[T any](ctx context.Context, call func(context.Context, []T) error, items []T) error {
	if len(items) == 0 {
		return nil
	}
	return call(ctx, items)
}

// pointsOf returns the points of embedded entries, whose Payload must be up to date.
func pointsOf(entries []*store.Entry) (episodes, chunks []store.Point, err error) {
	for _, entry := range entries {
		episodes = append(episodes, store.Point{ID: entry.ID, Payload: entry.Payload, Headline: entry.HeadlineVector})
		for _, chunk := range entry.ChunkPoints {
			point, err := store.EncodeChunk(&entry.Memory, chunk.Chunk)
			if err != nil {
				return nil, nil, err
			}
			point.Expanded = chunk.Vector
			chunks = append(chunks, point)
		}
	}
	return episodes, chunks, nil
}

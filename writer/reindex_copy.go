package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
)

// kindCopied is the bookkeeping of a copy itself: where it is from, and a [copyMark] for each farmer. It is not copied on.
const kindCopied store.Kind = "copied"

var originKey = store.Key{Kind: kindCopied, Name: "origin"}

// copyMark lets a later pass tell its own work from what others wrote to the copy, which it must not undo.
type copyMark struct {
	// Left is the digest of the portion as the last pass left it.
	Left string `json:"left,omitempty"`
	// Writing, while a pass is under way, holds the digests of the parts before and after it.
	Writing []string `json:"writing,omitempty"`
}

func (m copyMark) accountsFor(p portion) bool {
	if m.Left != "" {
		return m.Left == p.digest()
	}
	return !slices.ContainsFunc(p.partDigests(), func(part string) bool {
		_, ours := slices.BinarySearch(m.Writing, part)
		return !ours
	})
}

// copier makes one store a copy of another, portion by portion.
type copier struct {
	from, into *Writer
	// original and copied list what belongs to no farmer.
	original, copied inventory
	location         string
}

func (w *Writer) reindexInto(ctx context.Context, job *reindexJob, origin, to string) (err error) {
	settings := *w.parts.Settings
	if settings.Store, err = storeBeside(settings.Store, to); err != nil {
		return err
	}
	target := new(*w.parts)
	target.Settings = &settings
	target.Store, err = w.parts.OpenStore(ctx, settings.Store)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	defer func() { err = errors.Join(err, target.Store.Close()) }()
	target.Fit = fit.New(target.Store, target.Embedder, &settings)
	described, err := target.Store.Describe(ctx)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	c := &copier{from: w, into: New(target), location: described.Location}
	job.counts.Store = c.location
	if err := c.claim(ctx, origin); err != nil {
		return err
	}
	if c.original, err = w.inventory(ctx, ""); err != nil {
		return err
	}
	// What is shared goes first. It holds the erasure marks, so an erasure in the copy stops the pass before it can bring him back.
	if _, err := c.copy(ctx, ""); err != nil {
		return err
	}
	farmers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.original.farmers, c.copied.farmers))))
	err = job.forEach(ctx, farmers, func(farmer string) (reindexStep, error) { return c.copy(ctx, farmer) })
	if err != nil || len(c.copied.farmers) == 0 {
		return err
	}
	return target.Store.Mutator().Scrub(ctx) // once a pass, as it rewrites a whole file
}

var (
	namedLikeAFile = regexp.MustCompile(`(?i)\.(db|sqlite3?)$`)
	sqliteSideFile = regexp.MustCompile(`(?i)-(wal|shm|journal)$`)
)

// storeBeside returns the settings of the store of the same sort that to names.
func storeBeside(own config.Store, to string) (config.Store, error) {
	next, same := own, false
	if own.IsQdrant() {
		if _, err := config.From(map[string]string{"QDRANT_URL": own.QdrantURL, "QDRANT_COLLECTION": to}); err != nil {
			return next, fmt.Errorf("--to must be fit for QDRANT_COLLECTION: %w", err)
		}
		switch {
		case namedLikeAFile.MatchString(to):
			return next, fault.Input("with QDRANT_URL set, --to names a collection; to move the memories into a file, use export and import")
		case strings.HasSuffix(to, config.StateSuffix), to+config.StateSuffix == own.Collection:
			return next, fault.Input("a collection whose name ends in %s holds the bookkeeping of another; give --to another name", config.StateSuffix)
		}
		next.Collection, same = to, to == own.Collection
	} else {
		if sqliteSideFile.MatchString(to) {
			return next, fault.Input("SQLite keeps such names for its own files; give --to another")
		}
		ownFile, _ := os.Stat(own.Path)
		toFile, _ := os.Stat(to) // a file that is not there is not the same
		next.Path, same = to, os.SameFile(ownFile, toFile)
	}
	if same {
		return next, fault.Input("--to names the store itself; give a new name, or leave --to out to give old entries their chunks in place")
	}
	return next, nil
}

// claim readies the target, which must be empty or a copy of origin.
func (c *copier) claim(ctx context.Context, origin string) (err error) {
	db := c.into.parts.Store
	if c.copied, err = c.into.inventory(ctx, ""); err != nil {
		return err
	}
	from, claimed, err := store.Lookup[string](ctx, db, originKey)
	switch {
	case err != nil:
		return err
	case claimed && from != origin:
		return fault.Input("%s is a copy of %s, not of %s; give --to a new name", c.location, from, origin)
	case !claimed && len(c.copied.farmers)+len(c.copied.points)+len(c.copied.records) > 0:
		return fault.Input("%s is not empty, and reindex did not make it; give --to a new name", c.location)
	}
	if err := c.into.prepare(ctx); err != nil || claimed {
		return err
	}
	record, err := store.NewRecord(originKey, origin)
	if err != nil {
		return err
	}
	return db.PutRecords(ctx, []store.Record{record})
}

// copy brings one farmer's portion up to date, or with "" the portion that is no farmer's.
func (c *copier) copy(ctx context.Context, farmer string) (step reindexStep, err error) {
	want, err := c.from.steadyPortion(ctx, farmer, c.original)
	if err == nil {
		want, err = c.into.converted(want)
	}
	if err != nil {
		return step, err
	}
	db, markKey := c.into.parts.Store, store.Key{Kind: kindCopied, Farmer: farmer}
	var have portion
	var mark copyMark
	look := func(vectors bool) (err error) {
		if have, err = c.into.readPortion(ctx, farmer, c.copied, vectors); err == nil {
			mark, _, err = store.Lookup[copyMark](ctx, db, markKey)
		}
		return err
	}
	if err := look(false); err != nil || (have.digest() == want.digest() && mark.Writing == nil) {
		return step, err
	}

	held, err := takeLease(ctx, db, farmer)
	if err != nil {
		return step, err
	}
	defer func() { err = errors.Join(err, held.release()) }()
	if err := look(true); err != nil {
		return step, err
	}
	if !mark.accountsFor(have) {
		return step, fault.Input("%s has been written to since it was copied, and catching up would undo that; "+
			"if you have switched to it, there is no more to do, and otherwise give --to a new name", c.location)
	}
	diff := want.since(have)
	if err := c.embed(ctx, diff, want, have); err != nil {
		return step, err
	}
	ctx, cancel, err := held.forWrite(ctx)
	if err != nil {
		return step, err
	}
	defer cancel()
	setMark := func(mark copyMark) error {
		record, err := store.NewRecord(markKey, mark)
		if err != nil {
			return err
		}
		return db.PutRecords(ctx, []store.Record{record})
	}
	// A chunk whose text changes goes before its parent does: left by a crash, its old vector would pass for that of the new text.
	return reindexStep{true, diff.versions, diff.removed}, inOrder(
		func() error {
			return setMark(copyMark{Writing: slices.Compact(slices.Sorted(slices.Values(slices.Concat(have.partDigests(), want.partDigests()))))})
		},
		func() error { return ifAny(ctx, db.Mutator().Delete, diff.staleChunks) },
		func() error { return ifAny(ctx, db.Mutator().Delete, diff.gone) },
		func() error { return ifAny(ctx, db.Mutator().Put, diff.points) },
		func() error { return ifAny(ctx, db.Mutator().Put, diff.chunks) },
		func() error { return ifAny(ctx, db.DeleteRecords, diff.dropped) },
		func() error { return ifAny(ctx, db.PutRecords, diff.records) },
		func() error {
			if len(want.digests) == 0 { // nothing may name a farmer who was erased
				return db.DeleteRecords(ctx, []store.Key{markKey})
			}
			return setMark(copyMark{Left: want.digest()})
		})
}

// embed gives the points of diff their vectors. A text that the copy has embedded already keeps its own.
func (c *copier) embed(ctx context.Context, diff difference, want, have portion) error {
	vectors, missing := map[string][]float32{}, map[string]bool{}
	for _, p := range have.points {
		vectors[have.texts[p.ID]] = append(p.Headline, p.Expanded...) // a point of the copy has one of them at most
	}
	for _, p := range slices.Concat(diff.points, diff.chunks) {
		if text := want.texts[p.ID]; text != "" && vectors[text] == nil {
			missing[text] = true
		}
	}
	if texts := slices.Sorted(maps.Keys(missing)); len(texts) > 0 {
		made, err := c.into.parts.Embedder.Documents(ctx, texts)
		if err != nil {
			return fmt.Errorf("embed memories: %w", err)
		}
		for i, text := range texts {
			vectors[text] = made[i]
		}
	}
	delete(vectors, "")
	for i, p := range diff.points {
		diff.points[i].Headline = vectors[want.texts[p.ID]]
	}
	for i, p := range diff.chunks {
		diff.chunks[i].Expanded = vectors[want.texts[p.ID]]
	}
	return nil
}

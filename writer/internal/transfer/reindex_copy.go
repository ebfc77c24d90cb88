package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// originKey names the record that says which store a copy is of.
var originKey = store.Key{Kind: journal.KindCopied, Name: "origin"}

func copyMarkKey(farmer string) store.Key { return store.Key{Kind: journal.KindCopied, Farmer: farmer} }

// copyMark lets a later pass tell its own work from what others wrote to the copy, which it must not undo.
type copyMark struct {
	// Left is the digest of the farmer as the last pass left him.
	Left string `json:"left,omitempty"`
	// Writing, while a pass is under way, holds the digests of his points and records before and after it.
	Writing []string `json:"writing,omitempty"`
}

func (m copyMark) accountsFor(have digests) bool {
	if m.Left != "" {
		return m.Left == have.whole()
	}
	return !slices.ContainsFunc(have.parts(), func(part string) bool {
		_, ours := slices.BinarySearch(m.Writing, part)
		return !ours
	})
}

// copier makes one store a copy of another, farmer by farmer.
type copier struct {
	from     store.Store
	into     *Transfer
	location string
	// original and copied list the two stores as the pass found them.
	original Inventory
	copied   Inventory
}

func (t *Transfer) reindexInto(ctx context.Context, job *reindexJob, origin string, open OpenCopy) (err error) {
	db, checker, err := open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	described, err := db.Describe(ctx)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	job.counts.Store = described.Location
	target := &journal.Journal{Store: db, Embedder: t.Journal.Embedder, Fit: checker, Clock: t.Journal.Clock, Actor: t.Journal.Actor}
	c := &copier{from: t.Journal.Store, into: &Transfer{Journal: target, Limits: t.Limits}, location: described.Location}
	if err := c.claim(ctx, origin); err != nil {
		return err
	}
	c.original, err = TakeInventory(ctx, c.from, "")
	if err != nil {
		return err
	}
	c.copied.Records = withoutOwnTrail(c.copied.Records, c.original.Records)
	if err := c.vacateMoved(ctx); err != nil {
		return err
	}
	// What is shared goes first. It holds the erasure marks, so an erasure in the copy stops the pass before it can bring him back.
	if _, err := c.copy(ctx, ""); err != nil {
		return err
	}
	farmers := union(c.original.Farmers, c.copied.Farmers)
	err = job.forEach(ctx, farmers, func(farmer string) (reindexStep, error) { return c.copy(ctx, farmer) })
	if job.counts.Changed > 0 { // in the copy, since the original is only read
		err = cmp.Or(err, target.AuditWhole(ctx, "reindex --to"))
	}
	if err != nil || len(c.copied.Farmers) == 0 {
		return err
	}
	return c.commitShared(ctx, &journal.Change{Scrub: true}) // once a pass, as it rewrites a whole file
}

// withoutOwnTrail leaves out the audit entries that only the copy has, so that a later pass neither minds nor removes them.
func withoutOwnTrail(copied, original []store.Record) []store.Record {
	shared := map[store.Key]bool{}
	for _, record := range original {
		shared[record.Key] = true
	}
	return slices.DeleteFunc(copied, func(r store.Record) bool { return r.Kind == audit.Kind && !shared[r.Key] })
}

// claim readies the target, which must be empty or a copy of origin.
func (c *copier) claim(ctx context.Context, origin string) (err error) {
	db := c.into.Journal.Store
	c.copied, err = TakeInventory(ctx, db, "")
	if err != nil {
		return err
	}
	from, claimed, err := store.Lookup[string](ctx, db, originKey)
	switch {
	case err != nil:
		return err
	case claimed && from != origin:
		return fault.Input("%s is a copy of %s, not of %s; give --to a new name", c.location, from, origin)
	case !claimed && !c.copied.isEmpty():
		return fault.Input("%s is not empty, and reindex did not make it; give --to a new name", c.location)
	}
	if err := c.into.Journal.Prepare(ctx); err != nil || claimed {
		return err
	}
	change := new(journal.Change)
	journal.AddRecord(change, originKey, origin)
	return c.commitShared(ctx, change)
}

func (c *copier) commitShared(ctx context.Context, change *journal.Change) error {
	lease, err := c.into.Journal.Lock(ctx, "")
	if err != nil {
		return err
	}
	return errors.Join(lease.Commit(ctx, change), lease.Release())
}

// copy brings one farmer up to date, or with "" what is no farmer's.
func (c *copier) copy(ctx context.Context, farmer string) (step reindexStep, err error) {
	original, err := c.readSteady(ctx, farmer)
	if err != nil {
		return step, err
	}
	return c.copyAs(ctx, farmer, original)
}

// vacateMoved empties, in the copy, the numbers that were left since the last pass. Versions keep their ids
// in a move, so writing them under the new number would look like somebody else's write to the old one.
func (c *copier) vacateMoved(ctx context.Context) error {
	original, err := moves.Load(ctx, c.from)
	if err != nil || len(original) == 0 {
		return err
	}
	copied, err := moves.Load(ctx, c.into.Journal.Store)
	if err != nil {
		return err
	}
	for _, farmer := range c.copied.Farmers {
		if len(original[moves.Key(farmer)]) <= len(copied[moves.Key(farmer)]) {
			continue
		}
		if _, err := c.copyAs(ctx, farmer, snapshot{}); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copyAs(ctx context.Context, farmer string, original snapshot) (step reindexStep, err error) {
	var both comparison
	both.want, err = c.into.convert(original)
	if err != nil {
		return step, err
	}
	both.wantDigests, err = digestsOf(both.want)
	if err != nil {
		return step, err
	}
	// A look without the lease, so that a farmer who is up to date is not written at all.
	mark, err := c.look(ctx, farmer, &both, false)
	if err != nil {
		return step, err
	}
	if maps.Equal(both.haveDigests, both.wantDigests) && mark.Writing == nil {
		return step, nil
	}

	lease, err := c.into.Journal.Lock(ctx, farmer)
	if err != nil {
		return step, err
	}
	defer func() { err = errors.Join(err, lease.Release()) }()
	pending, err := c.into.Journal.Pending(ctx, farmer)
	if err != nil {
		return step, err
	}
	if pending != nil && pending.CatchingUp { // any other journal is the original's, or somebody else's write
		if err := lease.Replay(ctx, pending); err != nil {
			return step, err
		}
	}
	mark, err = c.look(ctx, farmer, &both, true)
	if err != nil {
		return step, err
	}
	if !mark.accountsFor(both.haveDigests) {
		return step, fault.Input("%s has been written to since it was copied, and catching up would undo that; "+
			"if you have switched to it, there is no more to do, and otherwise give --to a new name", c.location)
	}
	changes, err := c.catchUp(ctx, farmer, both)
	if err != nil {
		return step, err
	}
	return both.count(), commitAll(ctx, lease, changes)
}

// catchUp returns the changes that turn what the copy has into what it should have, between two marks.
func (c *copier) catchUp(ctx context.Context, farmer string, both comparison) ([]*journal.Change, error) {
	points, records := both.missing()
	changes, err := c.into.changesFor(ctx, both.want, points, records, both.have.vectors())
	if err != nil {
		return nil, err
	}
	last := changes[len(changes)-1]
	if len(both.wantDigests) == 0 { // nothing may name a farmer who was erased
		last.Drop = []store.Key{copyMarkKey(farmer)}
	} else {
		journal.AddRecord(last, copyMarkKey(farmer), copyMark{Left: both.wantDigests.whole()})
	}
	if len(both.haveDigests) > 0 {
		changes = slices.Insert(changes, 0, both.surplus())
	}
	replyUse, err := store.ReplyUse(ctx, c.into.Journal.Store, farmer)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		change.CatchingUp = true
		change.EndsOptOut = !replyUse
	}
	begin := new(journal.Change)
	journal.AddRecord(begin, copyMarkKey(farmer), copyMark{Writing: union(both.haveDigests.parts(), both.wantDigests.parts())})
	return slices.Insert(changes, 0, begin), nil
}

// look reads what the copy has of a farmer into both, and returns his mark.
func (c *copier) look(ctx context.Context, farmer string, both *comparison, vectors bool) (mark copyMark, err error) {
	db := c.into.Journal.Store
	both.have, err = readSnapshot(ctx, db, store.Filter{Farmer: farmer, Vectors: vectors}, c.copied)
	if err != nil {
		return mark, err
	}
	both.haveDigests, err = digestsOf(both.have)
	if err != nil {
		return mark, err
	}
	mark, _, err = store.Lookup[copyMark](ctx, db, copyMarkKey(farmer))
	return mark, err
}

// readSteady reads the original between two writes, without the lease, which would itself be a write.
func (c *copier) readSteady(ctx context.Context, farmer string) (snapshot, error) {
	const tries = 3
	for range tries {
		before, err := c.revision(ctx, farmer)
		if err != nil {
			return snapshot{}, err
		}
		read, err := readSnapshot(ctx, c.from, store.Filter{Farmer: farmer}, c.original)
		if err != nil {
			return snapshot{}, err
		}
		after, err := c.revision(ctx, farmer)
		if err != nil || maps.Equal(before, after) {
			return read, err
		}
	}
	return snapshot{}, journal.ErrInUse
}

// revision returns the records of the original that change with any write to the farmer.
func (c *copier) revision(ctx context.Context, farmer string) (map[store.Kind]string, error) {
	records, err := c.from.Records(ctx, []store.Key{journal.FarmerKey(farmer), journal.Key(farmer), journal.ErasureKey(farmer)})
	byKind := map[store.Kind]string{}
	for _, record := range records {
		byKind[record.Kind] = string(record.Data)
	}
	return byKind, err
}

// readSnapshot reads the filter's farmer, or with "" takes what the inventory lists as no farmer's.
func readSnapshot(ctx context.Context, db store.Store, filter store.Filter, inventory Inventory) (snapshot, error) {
	if filter.Farmer == "" {
		return newSnapshot(inventory.Points, worthCopying(inventory.Records))
	}
	records, err := readRecords(ctx, db, filter.Farmer)
	if err != nil {
		return snapshot{}, err
	}
	points, err := readPoints(ctx, db, filter)
	if err != nil {
		return snapshot{}, err
	}
	return newSnapshot(points, worthCopying(records))
}

func worthCopying(records []store.Record) []store.Record {
	return slices.DeleteFunc(slices.Clone(records), func(r store.Record) bool {
		return r.Kind == journal.KindCopied || r.Kind == journal.KindLease
	})
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

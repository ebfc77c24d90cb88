package transfer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// ExportLedger writes the removals, erasures, pauses, moves and opt-outs alone, as lines of an export.
// Only a move and an opt-out name their farmer, because they cannot be carried out from a digest.
func (t *Transfer) ExportLedger(ctx context.Context, out io.Writer, farmer string) error {
	inventory, err := TakeInventory(ctx, t.Journal.Store, farmer)
	if err != nil {
		return err
	}
	entries := map[store.Key]store.Record{}
	for _, record := range inventory.Records {
		if isLedgerEntry(record) {
			entries[record.Key] = record
		}
	}
	var optOuts []store.Point
	for _, farmer := range inventory.Farmers {
		past, err := t.pastOf(ctx, farmer)
		if err != nil {
			return err
		}
		for _, record := range past.ledgerEntries() {
			entries[record.Key] = record
		}
		replyUse, err := store.ReplyUse(ctx, t.Journal.Store, farmer)
		if err != nil {
			return err
		}
		if replyUse {
			continue
		}
		flag, err := store.EncodeSettings(farmer, false, nil)
		if err != nil {
			return err
		}
		optOuts = append(optOuts, flag)
	}
	buffered := bufio.NewWriter(out)
	lines := json.NewEncoder(buffered)
	if err := exportPoints(lines, optOuts); err != nil {
		return err
	}
	return cmp.Or(exportRecords(lines, slices.Collect(maps.Values(entries))), buffered.Flush())
}

// farmerDigest is the form of the name of a ledger's entry.
var farmerDigest = regexp.MustCompile(`^[0-9a-f]{32}$`)

func isLedgerEntry(record store.Record) bool {
	return record.Farmer == "" && (record.Kind == journal.KindErasure || record.Kind == journal.KindLedger || isMove(record))
}

// importLedger applies the entries that are news to this store to what it holds, and then keeps them for what comes later.
// It returns the number of versions that were removed or rewritten.
func (t *Transfer) importLedger(ctx context.Context, entries []store.Record, moved *knownMoves) (versions int, err error) {
	versions, err = t.importMoves(ctx, slices.DeleteFunc(slices.Clone(entries), func(r store.Record) bool { return !isMove(r) }), moved)
	if err != nil {
		return versions, err
	}
	news, err := t.newsIn(ctx, slices.DeleteFunc(entries, isMove))
	if err != nil || len(news) == 0 {
		return versions, err
	}
	inventory, err := TakeInventory(ctx, t.Journal.Store, "")
	if err != nil {
		return 0, err
	}
	for _, farmer := range inventory.Farmers {
		var his []store.Record
		for _, key := range []store.Key{journal.ErasureKey(farmer), journal.LedgerKey(farmer)} {
			if record, found := news[key]; found {
				his = append(his, record)
			}
		}
		if len(his) == 0 {
			continue
		}
		known := past{farmer: farmer}
		if err := known.take(his...); err != nil {
			return versions, err
		}
		err := t.withLease(ctx, farmer, func(lease *journal.Lease) error {
			removed, err := t.purgeStored(ctx, lease, known, his)
			versions += removed
			return err
		})
		if err != nil {
			return versions, err
		}
	}
	return versions, t.withLease(ctx, "", func(lease *journal.Lease) error {
		changes, err := t.changesFor(ctx, snapshot{}, nil, slices.Collect(maps.Values(news)), nil)
		if err != nil {
			return err
		}
		return commitAll(ctx, lease, changes)
	})
}

// newsIn returns the entries that add to the store's own, joined with those.
func (t *Transfer) newsIn(ctx context.Context, entries []store.Record) (map[store.Key]store.Record, error) {
	news := map[store.Key]store.Record{}
	for _, entry := range entries {
		news[entry.Key] = entry
	}
	stored, err := t.Journal.Store.Records(ctx, slices.Collect(maps.Keys(news)))
	if err != nil {
		return nil, err
	}
	for _, own := range stored {
		var known past
		if err := known.take(own); err != nil {
			return nil, err
		}
		joined := known
		if err := joined.take(news[own.Key]); err != nil {
			return nil, err
		}
		if len(joined.removals) == len(known.removals) && joined.erasure.Equal(known.erasure) {
			delete(news, own.Key)
			continue
		}
		news[own.Key] = joined.entry(own.Key)
	}
	return news, nil
}

// purgeStored takes out of the store what is known to be removed of a farmer. An erasure mark among the entries is written first.
func (t *Transfer) purgeStored(ctx context.Context, lease *journal.Lease, known past, entries []store.Record) (int, error) {
	farmer := known.farmer
	points, err := readPoints(ctx, t.Journal.Store, store.Filter{Farmer: farmer, Vectors: true})
	if err != nil {
		return 0, err
	}
	records, err := readRecords(ctx, t.Journal.Store, farmer)
	if err != nil {
		return 0, err
	}
	had, err := newSnapshot(points, records)
	if err != nil {
		return 0, err
	}
	p, err := t.purge(had, known)
	if err != nil {
		return 0, err
	}
	left, err := p.snapshot()
	if err != nil {
		return 0, err
	}
	rewritten := slices.DeleteFunc(slices.Clone(left.points), func(point store.Point) bool { return !p.changed[point.ID] })
	amended := slices.DeleteFunc(slices.Clone(left.records), func(r store.Record) bool { return !p.changed[r.ID()] })
	changes, err := t.changesFor(ctx, left, rewritten, amended, had.vectors())
	if err != nil {
		return 0, err
	}
	// The deletions go with the first change, and the farmer's record, which says that all is done, with the last.
	first := changes[0]
	changes[len(changes)-1].Scrub = true
	versions := 0
	for _, point := range had.points {
		_, stays := p.points[point.ID]
		switch {
		case stays:
		case had.isChunk(point.ID):
			first.DeleteChunks = append(first.DeleteChunks, point.ID)
		default:
			first.DeleteMemories = append(first.DeleteMemories, point.ID)
		}
		if had.headers[point.ID].IsMemory() && (!stays || p.changed[point.ID]) {
			versions++
		}
	}
	for _, record := range had.records {
		if _, stays := p.records[record.Key]; !stays {
			first.Drop = append(first.Drop, record.Key)
		}
	}
	if i := slices.IndexFunc(entries, func(r store.Record) bool { return r.Kind == journal.KindErasure }); i >= 0 {
		first.Erasure = &entries[i]
	}
	return versions, commitAll(ctx, lease, changes)
}

package transfer

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// Imported counts what an import wrote.
type Imported struct {
	Farmers  int `json:"farmers"`
	Versions int `json:"versions"`
	// Kept counts the lines that were left out because they were removed, or the store has newer.
	Kept int `json:"kept"`
	// Removed counts the stored versions that the file's removals deleted or rewrote.
	Removed int `json:"removed"`
}

// Import checks the shape of every line, and then stores them farmer by farmer.
func (t *Transfer) Import(ctx context.Context, in io.Reader) (Imported, error) {
	var imported Imported
	file, err := t.readImport(in)
	if err != nil {
		return imported, err
	}
	defer file.close()
	if err := t.checkAssistant(file); err != nil {
		return imported, err
	}
	stored, err := moves.Load(ctx, t.Journal.Store)
	if err != nil {
		return imported, err
	}
	moved := &knownMoves{inFile: moves.All{}, stored: stored}
	// What is no farmer's sorts first, so the file's ledger binds the rest of it.
	for _, farmer := range slices.Sorted(maps.Keys(file.byFarmer)) {
		if ctx.Err() != nil {
			return imported, fault.Partial("interrupted; import the file again to go on")
		}
		lines, err := file.points(farmer)
		if err != nil {
			return imported, err
		}
		if err := t.importFarmer(ctx, farmer, lines, moved, &imported); err != nil {
			return imported, err
		}
	}
	return imported, nil
}

// withLease does some work as the farmer's one writer.
func (t *Transfer) withLease(ctx context.Context, farmer string, do func(*journal.Lease) error) (err error) {
	if err := t.Journal.Prepare(ctx); err != nil {
		return err
	}
	lease, err := t.Journal.Lock(ctx, farmer)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lease.Release()) }()
	if err := lease.Recover(ctx); err != nil {
		return err
	}
	return do(lease)
}

// importFarmer stores one farmer's points and records, or with "" those that are no farmer's, the ledger among them.
func (t *Transfer) importFarmer(ctx context.Context, farmer string, lines []store.Point, moved *knownMoves, imported *Imported) error {
	points, records, err := splitLines(lines)
	if err != nil {
		return err
	}
	ledger := slices.DeleteFunc(slices.Clone(records), func(r store.Record) bool { return !isLedgerEntry(r) })
	if len(ledger) > 0 {
		imported.Removed, err = t.importLedger(ctx, ledger, moved)
		if err != nil {
			return err
		}
	}
	given, err := newSnapshot(points, slices.DeleteFunc(records, isLedgerEntry))
	if err != nil {
		return err
	}
	farmer, followed, err := moved.follow(farmer, given)
	if err != nil {
		return err
	}
	imported.Kept += len(given.points) + len(given.records) - len(followed.points) - len(followed.records)
	return t.withLease(ctx, farmer, func(lease *journal.Lease) error {
		return t.importSnapshot(ctx, lease, farmer, followed, imported)
	})
}

// admissible returns what is left of a file's copy of a farmer once removals, and what the store has newer, are honoured.
func (t *Transfer) admissible(ctx context.Context, farmer string, given snapshot) (left snapshot, err error) {
	var known past
	if farmer != "" {
		known, err = t.pastOf(ctx, farmer)
		if err != nil {
			return left, err
		}
	}
	p, err := t.purge(given, known)
	if err != nil {
		return left, err
	}
	purged, err := p.snapshot()
	if err != nil {
		return left, err
	}
	if err := p.keepNewer(ctx, known); err != nil {
		return left, err
	}
	left, err = p.snapshot()
	left.texts = purged.texts // a chunk needs its text though its parent is stored already
	return left, err
}

func (t *Transfer) importSnapshot(ctx context.Context, lease *journal.Lease, farmer string, all snapshot, imported *Imported) error {
	given, err := t.admissible(ctx, farmer, all)
	if err != nil {
		return err
	}
	if err := addDefaults(given); err != nil {
		return err
	}
	want, err := t.convert(given)
	if err != nil {
		return err
	}
	for id := range want.headers { // a chunk whose parent is stored already
		if _, known := want.texts[id]; want.isChunk(id) && !known {
			want.texts[id] = given.texts[id]
		}
	}
	changes, err := t.changesFor(ctx, want, want.points, want.records, nil)
	if err != nil {
		return err
	}
	changes[0].Keys = metadataKeys(want)
	if err := commitAll(ctx, lease, changes); err != nil {
		return err
	}
	pruned, err := t.pruneStored(ctx, lease, farmer, given)
	if err != nil {
		return err
	}
	imported.Removed += pruned
	imported.Kept += max(len(all.points)+len(all.records)-len(given.points)-len(given.records), 0)
	imported.Versions += len(want.memories)
	if farmer != "" {
		imported.Farmers++
	}
	return nil
}

func splitLines(lines []store.Point) (points []store.Point, records []store.Record, err error) {
	for _, line := range lines {
		header, _ := store.DecodeHeader(line) // parseImportLine has read it
		if !strings.HasPrefix(header.Type, recordTypePrefix) {
			points = append(points, line)
			continue
		}
		record, err := recordOf(line)
		if err != nil {
			return nil, nil, err
		}
		records = append(records, record)
	}
	return points, records, nil
}

// addDefaults gives each memory whatever the bot needs that it lacks.
func addDefaults(s snapshot) error {
	for i, point := range s.points {
		memory, isMemory := s.memories[point.ID]
		if !isMemory {
			continue
		}
		payload, err := rawjson.Amend(point.Payload, nil, map[string]any{
			"type":         store.TypeMemory,
			"status":       schema.StatusNone,
			"times_raised": max(len(memory.Sessions), 1),
			"chunk_count":  len(memory.Chunks),
		})
		if err != nil {
			return err
		}
		s.points[i].Payload = payload
	}
	return nil
}

func metadataKeys(s snapshot) []string {
	var entries []*store.Entry
	for _, memory := range s.memories {
		entries = append(entries, &store.Entry{Memory: memory})
	}
	return journal.MetadataKeys(entries)
}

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
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// Imported counts what an import wrote.
type Imported struct {
	Farmers  int `json:"farmers"`
	Versions int `json:"versions"`
	// Kept counts the lines that were left out because the store knows better.
	Kept int `json:"kept"`
}

// Import checks the shape of every line, and then stores them farmer by farmer.
func (t *Transfer) Import(ctx context.Context, in io.Reader) (Imported, error) {
	var imported Imported
	file, err := t.readImport(in)
	if err != nil {
		return imported, err
	}
	defer file.close()
	for _, farmer := range slices.Sorted(maps.Keys(file.byFarmer)) {
		if ctx.Err() != nil {
			return imported, fault.Partial("interrupted; import the file again to go on")
		}
		lines, err := file.points(farmer)
		if err != nil {
			return imported, err
		}
		if err := t.importFarmer(ctx, farmer, lines, &imported); err != nil {
			return imported, err
		}
	}
	return imported, nil
}

// importFarmer stores one farmer's points and records, or with "" those that are no farmer's.
func (t *Transfer) importFarmer(ctx context.Context, farmer string, lines []store.Point, imported *Imported) (err error) {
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
	points, records, err := splitLines(lines)
	if err != nil {
		return err
	}
	points, err = t.withoutSuperseded(ctx, farmer, points)
	if err != nil {
		return err
	}
	records, err = t.withoutStored(ctx, records)
	if err != nil {
		return err
	}
	given, err := newSnapshot(points, records)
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
	changes, err := t.changesFor(ctx, want, want.points, want.records, nil)
	if err != nil {
		return err
	}
	changes[0].Keys = metadataKeys(want)
	if err := commitAll(ctx, lease, changes); err != nil {
		return err
	}
	imported.Kept += len(lines) - len(points) - len(records)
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

// withoutSuperseded leaves out the points that would undo a retirement or an opt-out.
func (t *Transfer) withoutSuperseded(ctx context.Context, farmer string, points []store.Point) ([]store.Point, error) {
	ids := make([]string, len(points))
	for i, point := range points {
		ids[i] = point.ID
	}
	stored, err := t.Journal.Store.Get(ctx, ids, false)
	if err != nil {
		return nil, err
	}
	replyUse, err := store.ReplyUse(ctx, t.Journal.Store, farmer)
	if err != nil {
		return nil, err
	}
	stays := map[string]bool{store.SettingsID(farmer): !replyUse}
	for _, point := range stored {
		header, _ := store.DecodeHeader(point) // one that cannot be read is replaced
		if header.Farmer != farmer && header.Farmer != "" {
			return nil, fault.Input("id %s is another farmer's in the store; give that line a new id, or none", point.ID)
		}
		if header.SupersededAt.Set {
			stays[point.ID] = true
		}
	}
	return slices.DeleteFunc(points, func(p store.Point) bool { return stays[p.ID] }), nil
}

// withoutStored leaves out the bookkeeping that the store has its own of.
func (t *Transfer) withoutStored(ctx context.Context, records []store.Record) ([]store.Record, error) {
	keys := make([]store.Key, len(records))
	for i, record := range records {
		keys[i] = record.Key
	}
	stored, err := t.Journal.Store.Records(ctx, keys)
	if err != nil {
		return nil, err
	}
	stays := map[store.Key]bool{}
	for _, record := range stored {
		stays[record.Key] = true
	}
	return slices.DeleteFunc(records, func(r store.Record) bool { return stays[r.Key] }), nil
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

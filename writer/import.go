package writer

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Imported counts what [Writer.Import] wrote.
type Imported struct {
	Farmers  int `json:"farmers"`
	Versions int `json:"versions"`
	// Kept counts the lines that were left out because the store knows better.
	Kept int `json:"kept"`
}

// Import stores what [Writer.Export] wrote, or any memories that have a farmer_id, a headline and
// an expanded. It checks the shape of every line before it writes one, keeps text and ids, and embeds.
// It never makes a retired version current, ends an opt-out, or replaces bookkeeping. It can be run again.
func (w *Writer) Import(ctx context.Context, in io.Reader) (Imported, error) {
	var imported Imported
	file, err := readImport(in)
	if err != nil {
		return imported, err
	}
	defer file.close()
	for _, farmer := range slices.Sorted(maps.Keys(file.byFarmer)) {
		if ctx.Err() != nil {
			return imported, fault.Partial("interrupted; import the file again to go on")
		}
		points, err := file.points(farmer)
		if err == nil {
			err = w.importFarmer(ctx, farmer, points, &imported)
		}
		if err != nil {
			return imported, err
		}
	}
	return imported, nil
}

// importFarmer stores one farmer's points and records, or with "" those that are no farmer's.
func (w *Writer) importFarmer(ctx context.Context, farmer string, lines []store.Point, imported *Imported) (err error) {
	if err := w.prepare(ctx); err != nil {
		return err
	}
	s, db := &Session{writer: w, parts: w.parts, farmer: farmer}, w.parts.Store
	if s.lease, err = takeLease(ctx, db, farmer); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	points, records, err := w.withoutSuperseded(ctx, farmer, lines)
	if err != nil {
		return err
	}
	imported.Kept += len(lines) - len(points) - len(records)

	var entries []*store.Entry
	var others []store.Point
	givenChunks := map[string][]store.Point{}
	for _, point := range points {
		switch header, _ := store.DecodeHeader(point); { // parseImportLine has read it
		case header.IsMemory():
			entry, err := w.completed(point)
			if entries = append(entries, entry); err != nil {
				return err
			}
		case header.Type == store.TypeChunk:
			givenChunks[header.Episode] = append(givenChunks[header.Episode], point)
		default:
			others = append(others, point)
		}
	}
	if err := s.embed(ctx, entries, nil); err != nil {
		return err
	}
	episodes, chunks, err := w.importedPoints(entries, givenChunks)
	if err != nil {
		return err
	}
	ctx, cancel, err := s.lease.forWrite(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	if imported.Versions += len(entries); farmer != "" {
		imported.Farmers++
	}
	return inOrder(
		func() error { return ifAny(ctx, db.Mutator().Put, others) },
		func() error { return w.documentKeys(ctx, entries) },
		func() error { return ifAny(ctx, db.Mutator().Put, episodes) },
		func() error { return ifAny(ctx, db.Mutator().Put, chunks) },
		func() error { return ifAny(ctx, db.PutRecords, records) })
}

// withoutSuperseded splits lines into points and records, leaving out what would undo something in the store.
func (w *Writer) withoutSuperseded(ctx context.Context, farmer string, lines []store.Point) (points []store.Point, records []store.Record, err error) {
	var ids []string
	var keys []store.Key
	for _, line := range lines {
		if header, _ := store.DecodeHeader(line); !strings.HasPrefix(header.Type, recordTypePrefix) {
			points, ids = append(points, line), append(ids, line.ID)
		} else if record, err := importedRecord(line); err == nil {
			records, keys = append(records, record), append(keys, record.Key)
		}
	}
	storedPoints, err := w.parts.Store.Get(ctx, ids, false)
	if err != nil {
		return nil, nil, err
	}
	storedRecords, err := w.parts.Store.Records(ctx, keys)
	if err != nil {
		return nil, nil, err
	}
	replyUse, err := store.ReplyUse(ctx, w.parts.Store, farmer)
	stays := map[string]bool{store.SettingsID(farmer): !replyUse}
	for _, record := range storedRecords {
		stays[record.ID()] = true
	}
	for _, point := range storedPoints {
		header, _ := store.DecodeHeader(point)
		if header.Farmer != farmer && header.Farmer != "" {
			return nil, nil, fault.Input("id %s is another farmer's in the store; give that line a new id, or none", point.ID)
		}
		stays[point.ID] = stays[point.ID] || header.SupersededAt.Set
	}
	return slices.DeleteFunc(points, func(p store.Point) bool { return stays[p.ID] }),
		slices.DeleteFunc(records, func(r store.Record) bool { return stays[r.ID()] }), err
}

// completed returns a memory as it was given, with our embedder's name and whatever the bot needs that it lacks.
func (w *Writer) completed(point store.Point) (*store.Entry, error) {
	memory, err := store.DecodeMemory(point)
	if err != nil {
		return nil, err
	}
	memory.EmbedModel = w.parts.Embedder.Name()
	defaults := map[string]any{"type": store.TypeMemory, "status": schema.StatusNone, "times_raised": max(len(memory.Sessions), 1)}
	set := map[string]any{"embed_model": memory.EmbedModel}
	if len(memory.Chunks) == 0 {
		layOut(&memory, w.parts.Settings.Limits, nil)
		set["chunks"], set["chunk_count"], set["contents"] = memory.Chunks, len(memory.Chunks), memory.Contents
	}
	defaults["chunk_count"] = len(memory.Chunks)
	point.Payload, err = amended(point.Payload, set, defaults)
	return &store.Entry{Memory: memory, Payload: point.Payload}, err
}

// importedPoints returns the points of embedded entries. Chunks that the file has keep their ids and offsets, right or wrong: check finds the wrong.
func (w *Writer) importedPoints(entries []*store.Entry, given map[string][]store.Point) (episodes, chunks []store.Point, err error) {
	byID := map[string]*store.Entry{}
	for _, entry := range entries {
		episode, own, err := pointsOf([]*store.Entry{entry})
		if err != nil {
			return nil, nil, err
		}
		if byID[entry.ID], episodes = entry, append(episodes, episode...); len(given[entry.ID]) == 0 {
			chunks = append(chunks, own...)
		}
	}
	for _, parent := range slices.Sorted(maps.Keys(given)) {
		for _, point := range given[parent] {
			header, _ := store.DecodeHeader(point)
			if entry := byID[parent]; entry != nil {
				point.Expanded = entry.ChunkVector(header.Number)
			}
			if header.EmbedModel != "" {
				if point.Payload, err = amended(point.Payload, map[string]any{"embed_model": w.parts.Embedder.Name()}, nil); err != nil {
					return nil, nil, err
				}
			}
			chunks = append(chunks, point)
		}
	}
	return episodes, chunks, nil
}

// amended returns payload with the fields of set, and with those of defaults that it lacks.
func amended(payload json.RawMessage, set, defaults map[string]any) (json.RawMessage, error) {
	var fields store.Fields
	if err := json.Unmarshal(payload, &fields); err != nil {
		return nil, err
	}
	all := map[string]any{}
	maps.Copy(all, defaults)
	for name, value := range fields {
		all[name] = value
	}
	maps.Copy(all, set)
	return json.Marshal(all)
}

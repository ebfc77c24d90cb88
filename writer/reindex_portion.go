package writer

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// portion is all that a store holds of one farmer, or of none, in a form that can be compared.
type portion struct {
	points  []store.Point
	records []store.Record
	// The maps go by id. Texts holds what a point's vector embeds, and digests covers records too.
	headers        map[string]store.Header
	memories       map[string]schema.Memory
	texts, digests map[string]string
}

func newPortion(points []store.Point, records []store.Record) (p portion, err error) {
	p = portion{points, records, map[string]store.Header{}, map[string]schema.Memory{}, map[string]string{}, map[string]string{}}
	accounts := map[string][]rune{}
	for _, point := range points {
		if p.headers[point.ID], err = store.DecodeHeader(point); err != nil {
			return p, err
		}
		if p.headers[point.ID].IsMemory() {
			memory, err := store.DecodeMemory(point)
			if err != nil {
				return p, err
			}
			p.memories[point.ID], p.texts[point.ID], accounts[point.ID] = memory, memory.Summary(), []rune(memory.Account)
		}
	}
	for _, point := range points {
		if header := p.headers[point.ID]; header.Type == store.TypeChunk {
			account := accounts[header.Episode]
			end := min(max(header.End, 0), len(account))
			p.texts[point.ID] = string(account[min(max(header.Start, 0), end):end])
		}
		payload, err := canonical(point.Payload)
		if err != nil {
			return p, err
		}
		p.digests[point.ID] = text.Digest(point.ID, string(payload), p.texts[point.ID])
	}
	for _, record := range records {
		p.digests[record.ID()] = text.Digest(record.ID(), string(record.Data))
	}
	return p, nil
}

func (p portion) partDigests() []string { return slices.Sorted(maps.Values(p.digests)) }
func (p portion) digest() string        { return text.Digest(p.partDigests()...) }

// readPortion reads a farmer's portion, or with "" what stock lists as no farmer's.
func (w *Writer) readPortion(ctx context.Context, farmer string, stock inventory, vectors bool) (portion, error) {
	db := w.parts.Store
	points, records := slices.Clone(stock.points), slices.Clone(stock.records)
	if farmer != "" {
		points, records = nil, nil
		err := db.ScanRecords(ctx, "", farmer, func(r store.Record) error { records = append(records, r); return nil })
		if err == nil {
			err = db.Scan(ctx, store.Filter{Farmer: farmer, Vectors: vectors}, func(p store.Point) error { points = append(points, p); return nil })
		}
		if err != nil {
			return portion{}, err
		}
	}
	return newPortion(points, slices.DeleteFunc(records, func(r store.Record) bool { return r.Kind == kindCopied || r.Kind == kindLease }))
}

// steadyPortion reads a portion between two writes, without the lease, which would itself be a write.
func (w *Writer) steadyPortion(ctx context.Context, farmer string, stock inventory) (portion, error) {
	const tries = 3
	revision := func() ([]byte, error) {
		records, err := w.parts.Store.Records(ctx, []store.Key{farmerKey(farmer), journalKey(farmer), erasureKey(farmer)})
		if err != nil {
			return nil, err
		}
		byKind := map[store.Kind]string{}
		for _, record := range records {
			byKind[record.Kind] = string(record.Data)
		}
		return canonical(byKind)
	}
	for range tries {
		before, err := revision()
		if err != nil {
			return portion{}, err
		}
		read, err := w.readPortion(ctx, farmer, stock, false)
		if err != nil {
			return portion{}, err
		}
		if after, err := revision(); err != nil || bytes.Equal(before, after) {
			return read, err
		}
	}
	return portion{}, ErrInUse
}

// converted returns a portion as w's store should hold it: under its embedder's name, and with chunks for every memory.
func (w *Writer) converted(p portion) (_ portion, err error) {
	embedder := w.parts.Embedder.Name()
	renamed := map[string]any{"embed_model": embedder}
	var points []store.Point
	hasChunkPoints := map[string]bool{}
	for _, point := range p.points {
		header := p.headers[point.ID]
		if header.IsMemory() {
			continue
		}
		if header.Type == store.TypeChunk {
			if parent, found := p.memories[header.Episode]; found && len(parent.Chunks) == 0 {
				continue // it is cut afresh below
			}
			hasChunkPoints[header.Episode] = true
			if point.Payload, err = amended(point.Payload, renamed, nil); err != nil {
				return p, err
			}
		}
		points = append(points, point)
	}
	for _, point := range p.points {
		memory, isMemory := p.memories[point.ID]
		if !isMemory {
			continue
		}
		set := renamed
		if memory.EmbedModel = embedder; len(memory.Chunks) == 0 && memory.Account != "" {
			layOut(&memory, w.parts.Settings.Limits, nil)
			set = layoutFields(&store.Entry{Memory: memory})
		}
		if point.Payload, err = amended(point.Payload, set, nil); err != nil {
			return p, err
		}
		if points = append(points, point); hasChunkPoints[point.ID] {
			continue
		}
		for _, chunk := range memory.Chunks {
			made, err := store.EncodeChunk(&memory, chunk)
			if points = append(points, made); err != nil {
				return p, err
			}
		}
	}
	records := slices.Clone(p.records)
	for i, record := range records {
		if record.Kind == kindJournal {
			if records[i], err = amendedJournal(record, renamed); err != nil {
				return p, err
			}
		}
	}
	return newPortion(points, records)
}

// amendedJournal sets fields on the versions of a write that was cut short, which the copy's next run will complete.
func amendedJournal(record store.Record, set map[string]any) (store.Record, error) {
	c, err := store.Decode[change](record)
	if err != nil {
		return record, err
	}
	for _, versions := range [][]store.Point{c.Versions, c.Rewrites} {
		for i := range versions {
			if versions[i].Payload, err = amended(versions[i].Payload, set, nil); err != nil {
				return record, err
			}
		}
	}
	return store.NewRecord(record.Key, c)
}

// difference is what turns one portion into another.
type difference struct {
	points, chunks    []store.Point
	staleChunks, gone []string
	records           []store.Record
	dropped           []store.Key
	versions, removed int
}

func (p portion) since(old portion) (d difference) {
	for _, point := range p.points {
		switch header := p.headers[point.ID]; {
		case p.digests[point.ID] == old.digests[point.ID]:
		case header.Type == store.TypeChunk:
			d.chunks = append(d.chunks, point)
		default:
			if d.points = append(d.points, point); header.IsMemory() {
				d.versions++
			}
		}
	}
	for _, point := range old.points {
		switch header := old.headers[point.ID]; {
		case p.digests[point.ID] == old.digests[point.ID]:
		case header.Type == store.TypeChunk:
			d.staleChunks = append(d.staleChunks, point.ID)
		case p.digests[point.ID] == "":
			if d.gone = append(d.gone, point.ID); header.IsMemory() {
				d.removed++
			}
		}
	}
	for _, record := range p.records {
		if p.digests[record.ID()] != old.digests[record.ID()] {
			d.records = append(d.records, record)
		}
	}
	for _, record := range old.records {
		if p.digests[record.ID()] == "" {
			d.dropped = append(d.dropped, record.Key)
		}
	}
	return d
}

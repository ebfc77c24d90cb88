package transfer

import (
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// snapshot is what a store or a file holds of one farmer, or of none.
type snapshot struct {
	points  []store.Point
	records []store.Record

	// The maps go by id.
	headers  map[string]store.Header
	memories map[string]schema.Memory
	// texts holds what each point's vector embeds.
	texts map[string]string
}

func newSnapshot(points []store.Point, records []store.Record) (snapshot, error) {
	s := snapshot{
		points:   points,
		records:  records,
		headers:  map[string]store.Header{},
		memories: map[string]schema.Memory{},
		texts:    map[string]string{},
	}
	passages := map[string][]string{}
	for _, point := range points {
		header, err := store.DecodeHeader(point)
		if err != nil {
			return s, err
		}
		s.headers[point.ID] = header
		if !header.IsMemory() {
			continue
		}
		memory, err := store.DecodeMemory(point)
		if err != nil {
			return s, err
		}
		s.memories[point.ID] = memory
		s.texts[point.ID] = memory.Summary()
		passages[point.ID] = memory.Passages()
	}
	for id, header := range s.headers {
		ofParent := passages[header.Episode]
		if s.isChunk(id) && header.Number >= 1 && header.Number <= len(ofParent) {
			s.texts[id] = ofParent[header.Number-1]
		}
	}
	return s, nil
}

func (s snapshot) isChunk(id string) bool { return s.headers[id].Type == store.TypeChunk }

// vectors returns the embeddings that the points were read with.
func (s snapshot) vectors() journal.Vectors {
	vectors := journal.Vectors{}
	for _, point := range s.points {
		vector := point.Headline
		if s.isChunk(point.ID) {
			vector = point.Expanded
		}
		if len(vector) > 0 {
			vectors[s.texts[point.ID]] = vector
		}
	}
	return vectors
}

// convert returns a snapshot as this store should hold it: under its embedder's name, and with chunks for every memory.
// Chunks that it has keep their ids and offsets, right or wrong: check finds the wrong.
func (t *Transfer) convert(s snapshot) (snapshot, error) {
	hasChunkPoints := map[string]bool{}
	var points []store.Point
	for _, point := range s.points {
		header := s.headers[point.ID]
		if header.IsMemory() {
			continue
		}
		if s.isChunk(point.ID) {
			if parent, found := s.memories[header.Episode]; found && len(parent.Chunks) == 0 {
				continue // it is cut afresh below
			}
			hasChunkPoints[header.Episode] = true
		}
		if s.isChunk(point.ID) && header.EmbedModel != "" {
			if err := t.renameEmbedder(&point); err != nil {
				return s, err
			}
		}
		points = append(points, point)
	}
	for _, point := range s.points {
		memory, isMemory := s.memories[point.ID]
		if !isMemory {
			continue
		}
		converted, err := t.convertMemory(point, memory, !hasChunkPoints[point.ID])
		if err != nil {
			return s, err
		}
		points = append(points, converted...)
	}
	records := slices.Clone(s.records)
	for i := range records {
		if records[i].Kind != journal.KindJournal {
			continue
		}
		if err := t.convertJournal(&records[i]); err != nil {
			return s, err
		}
	}
	return newSnapshot(points, records)
}

// convertMemory returns the memory's point, and if asked the points of its chunks.
func (t *Transfer) convertMemory(point store.Point, memory schema.Memory, withChunks bool) ([]store.Point, error) {
	memory.EmbedModel = t.Journal.Embedder.Name()
	set := map[string]any{"embed_model": memory.EmbedModel}
	if lacksLayout(&memory) {
		account.LayOut(&memory, t.Limits, nil)
		set = layoutFields(&memory)
	}
	payload, err := rawjson.Amend(point.Payload, set, nil)
	if err != nil {
		return nil, err
	}
	points := []store.Point{{ID: point.ID, Payload: payload}}
	if !withChunks {
		return points, nil
	}
	for _, chunk := range memory.Chunks {
		made, err := store.EncodeChunk(&memory, chunk)
		if err != nil {
			return nil, err
		}
		points = append(points, made)
	}
	return points, nil
}

// convertJournal renames the embedder in a write that was cut short, which this store's next run will complete.
func (t *Transfer) convertJournal(record *store.Record) error {
	c, err := store.Decode[journal.Change](*record)
	if err != nil {
		return err
	}
	var embedded []*store.Point
	for _, versions := range [][]store.Point{c.Versions, c.Rewrites} {
		for i := range versions {
			embedded = append(embedded, &versions[i])
		}
	}
	for i := range c.Copies {
		if c.Copies[i].Text != "" {
			embedded = append(embedded, &c.Copies[i].Point)
		}
	}
	for _, point := range embedded {
		if err := t.renameEmbedder(point); err != nil {
			return err
		}
	}
	*record, err = store.NewRecord(record.Key, c)
	return err
}

func (t *Transfer) renameEmbedder(point *store.Point) (err error) {
	point.Payload, err = rawjson.Amend(point.Payload, map[string]any{"embed_model": t.Journal.Embedder.Name()}, nil)
	return err
}

func lacksLayout(m *schema.Memory) bool { return len(m.Chunks) == 0 && m.Account != "" }

func layoutFields(m *schema.Memory) map[string]any {
	return map[string]any{"chunks": m.Chunks, "chunk_count": len(m.Chunks), "contents": m.Contents, "embed_model": m.EmbedModel}
}

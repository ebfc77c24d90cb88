package journal

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// embedRestored makes the vectors that retiring dropped, so that an embedder that is down fails c before it is journalled.
func (j *Journal) embedRestored(ctx context.Context, c *Change) error {
	for _, link := range c.Restore {
		if _, err := j.restoredPoints(ctx, c, link); err != nil {
			return err
		}
	}
	return nil
}

// restore makes a version current with its vectors, and then its chunks.
func (j *Journal) restore(ctx context.Context, c *Change, link Relink) error {
	points, err := j.restoredPoints(ctx, c, link)
	if err != nil || len(points) == 0 {
		return err
	}
	if err := j.Store.Mutator().Put(ctx, points[:1]); err != nil {
		return err
	}
	return ifAny(ctx, j.Store.Mutator().Put, points[1:])
}

// restoredPoints returns a stored version, followed by its chunks, as they are to be once current.
func (j *Journal) restoredPoints(ctx context.Context, c *Change, link Relink) ([]store.Point, error) {
	points, err := j.Store.Get(ctx, append([]string{link.ID}, link.Chunks...), true)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(points, func(p store.Point) bool { return p.ID == link.ID })
	if at < 0 {
		return nil, nil
	}
	version, err := store.Disclose(points[at])
	if err != nil {
		return nil, err
	}
	points = slices.Insert(slices.Delete(points, at, at+1), 0, version)

	fields, chunkFields := link.fields()
	for i := range points {
		points[i].Payload, err = withFields(points[i].Payload, fields)
		if err != nil {
			return nil, err
		}
		fields = chunkFields
	}
	return points, j.embedAgain(ctx, c, points)
}

func withFields(payload, changes json.RawMessage) (json.RawMessage, error) {
	var fields store.Fields
	if err := json.Unmarshal(payload, &fields); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(changes, &fields); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// embedAgain gives a version and its chunks the vectors that they lack.
func (j *Journal) embedAgain(ctx context.Context, c *Change, points []store.Point) error {
	memory, err := store.DecodeMemory(points[0])
	if err != nil {
		return err
	}
	texts := map[*[]float32]string{&points[0].Headline: memory.Summary()}
	if len(memory.Chunks) == 0 { // the bot searches such an entry by its whole account
		texts[&points[0].Expanded] = memory.Account
	}
	passages := memory.Passages()
	for i := 1; i < len(points); i++ {
		header, err := store.DecodeHeader(points[i])
		if err != nil {
			return err
		}
		if header.Number >= 1 && header.Number <= len(passages) {
			texts[&points[i].Expanded] = passages[header.Number-1]
		}
	}
	maps.DeleteFunc(texts, func(vector *[]float32, text string) bool { return len(*vector) > 0 || text == "" })
	if len(texts) == 0 {
		return nil
	}
	if c.restored == nil {
		if err := j.Fit.CheckEmbedder(ctx); err != nil {
			return err
		}
	}
	vectors := Vectors{}
	maps.Copy(vectors, c.restored)
	if err := j.embedMissing(ctx, slices.Sorted(maps.Values(texts)), vectors); err != nil {
		return err
	}
	c.restored = vectors
	for vector, text := range texts {
		*vector = vectors[text]
	}
	return nil
}

package journal

import (
	"context"
	"fmt"
	"maps"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Vectors holds embeddings by their text.
type Vectors map[string][]float32

// Embed gives entries their vectors and chunk points, in one call to the embedder. A text that
// one of known has embedded already keeps that vector.
func (j *Journal) Embed(ctx context.Context, entries, known []*store.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var texts []string
	for _, entry := range entries {
		texts = append(texts, entry.Passages()...)
		texts = append(texts, entry.Summary())
	}
	vectors := j.vectorsOf(known)
	if err := j.embedMissing(ctx, texts, vectors); err != nil {
		return err
	}
	for _, entry := range entries {
		entry.HeadlineVector = vectors[entry.Summary()]
		entry.AccountVector = nil
		entry.ChunkPoints = nil
		for i, passage := range entry.Passages() {
			entry.ChunkPoints = append(entry.ChunkPoints, store.ChunkPoint{
				ID:      store.ChunkID(entry.ID, entry.Chunks[i].Number),
				Chunk:   entry.Chunks[i],
				Retired: !entry.Current(),
				Vector:  vectors[passage],
			})
		}
	}
	return nil
}

// EmbedCopies gives each current copy that has a text its vector, from known if it is there.
func (j *Journal) EmbedCopies(ctx context.Context, copies []Copy, known Vectors) error {
	var texts []string
	for _, copied := range copies {
		if copied.Text != "" && !isRetired(copied.Point) {
			texts = append(texts, copied.Text)
		}
	}
	vectors := Vectors{}
	maps.Copy(vectors, known)
	if err := j.embedMissing(ctx, texts, vectors); err != nil {
		return err
	}
	for i, copied := range copies {
		switch {
		case copied.Text == "":
		case copied.IsChunk:
			copies[i].Expanded = vectors[copied.Text]
		default:
			copies[i].Headline = vectors[copied.Text]
		}
	}
	return nil
}

func (j *Journal) vectorsOf(entries []*store.Entry) Vectors {
	vectors := Vectors{}
	for _, entry := range entries {
		if entry.EmbedModel != j.Embedder.Name() {
			continue
		}
		if entry.HeadlineVector != nil && !entry.Foreign() { // another program may have embedded other words
			vectors[entry.Summary()] = entry.HeadlineVector
		}
		for i, passage := range entry.Passages() {
			if vector := entry.ChunkVector(i + 1); vector != nil {
				vectors[passage] = vector
			}
		}
	}
	return vectors
}

// embedMissing adds to vectors the texts that it lacks.
func (j *Journal) embedMissing(ctx context.Context, texts []string, vectors Vectors) error {
	var missing []string
	for _, text := range texts {
		if _, have := vectors[text]; !have {
			vectors[text] = nil // so that a repeat is asked for once
			missing = append(missing, text)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	made, err := j.Embedder.Documents(ctx, missing)
	if err != nil {
		return fmt.Errorf("embed memories: %w", err)
	}
	for i, text := range missing {
		vectors[text] = made[i]
	}
	return nil
}

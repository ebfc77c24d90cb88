package writer

import (
	"context"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/store"
)

// embed gives entries their vectors and chunk points, in one call to the embedder. A text that
// one of known has embedded already keeps that vector.
func (s *Session) embed(ctx context.Context, entries, known []*store.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	vectors := map[string][]float32{}
	for _, entry := range known {
		if entry.EmbedModel != s.parts.Embedder.Name() {
			continue
		}
		if entry.HeadlineVector != nil && len(entry.Statements) > 0 { // another program may have embedded other words
			vectors[entry.Summary()] = entry.HeadlineVector
		}
		for i, passage := range entry.Passages() {
			if vector := entry.ChunkVector(i + 1); vector != nil {
				vectors[passage] = vector
			}
		}
	}
	var missing []string
	for _, entry := range entries {
		for _, passage := range append(entry.Passages(), entry.Summary()) {
			if _, have := vectors[passage]; !have {
				vectors[passage], missing = nil, append(missing, passage)
			}
		}
	}
	if len(missing) > 0 {
		made, err := s.parts.Embedder.Documents(ctx, missing)
		if err != nil {
			return fmt.Errorf("embed memories: %w", err)
		}
		for i, passage := range missing {
			vectors[passage] = made[i]
		}
	}
	for _, entry := range entries {
		entry.HeadlineVector, entry.AccountVector, entry.ChunkPoints = vectors[entry.Summary()], nil, nil
		for i, passage := range entry.Passages() {
			chunk := entry.Chunks[i]
			entry.ChunkPoints = append(entry.ChunkPoints,
				store.ChunkPoint{ID: store.ChunkID(entry.ID, chunk.Number), Chunk: chunk, Retired: !entry.Current(), Vector: vectors[passage]})
		}
	}
	return nil
}

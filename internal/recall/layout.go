package recall

import (
	"slices"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/chunking"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// laidOut returns entry, or if its chunks are missing or broken, a copy with sound ones.
func (e *Engine) laidOut(entry *store.Entry) *store.Entry {
	outside := func(row schema.ContentsRow) bool {
		return row.StartChunk < 1 || row.EndChunk < row.StartChunk || row.EndChunk > len(entry.Chunks)
	}
	sound := coversAccount(&entry.Memory)
	if sound && !slices.ContainsFunc(entry.Contents, outside) {
		return entry
	}
	mended := *entry
	if sound {
		mended.Contents = slices.DeleteFunc(slices.Clone(entry.Contents), outside)
	} else {
		// The rows describe chunk numbers that no longer hold.
		mended.Chunks = chunking.Split(entry.Account, e.limits.Chunk)
		mended.Contents = nil
	}
	return &mended
}

func coversAccount(m *schema.Memory) bool {
	at := 0
	for i, chunk := range m.Chunks {
		if chunk.Number != i+1 || chunk.Start != at || chunk.End <= chunk.Start {
			return false
		}
		at = chunk.End
	}
	return at == utf8.RuneCountInString(m.Account)
}

// summaryVector returns nil if the entry has no vector that a query's can be compared with.
func (r *Recall) summaryVector(entry *store.Entry) []float32 {
	if !r.comparable(entry) {
		return nil
	}
	return entry.HeadlineVector
}

// passageVector returns the chunk's own vector, or else the nearest thing to it: that of the same
// text in the version being replaced, of an old entry's whole account, or of the summary.
func (r *Recall) passageVector(entry *store.Entry, chunk schema.Chunk) []float32 {
	if !r.comparable(entry) {
		return nil
	}
	if vector := storedVector(entry, chunk); vector != nil {
		return vector
	}
	for _, old := range r.replaced[entry.ID] {
		if i := slices.Index(old.Passages(), entry.Passages()[chunk.Number-1]); i >= 0 && r.comparable(old) {
			if vector := storedVector(old, old.Chunks[i]); vector != nil {
				return vector
			}
		}
	}
	if entry.AccountVector != nil {
		return entry.AccountVector
	}
	return entry.HeadlineVector
}

func storedVector(entry *store.Entry, chunk schema.Chunk) []float32 {
	for _, point := range entry.ChunkPoints {
		if point.Chunk == chunk {
			return point.Vector
		}
	}
	return nil
}

func (r *Recall) comparable(entry *store.Entry) bool {
	return entry.EmbedModel == "" || entry.EmbedModel == r.engine.embedder.Name()
}

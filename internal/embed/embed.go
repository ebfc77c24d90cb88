// Package embed turns text into vectors: through Marqo, through an OpenAI-compatible server, or by
// hashing, which needs no server. Every vector has the embedder's size and unit length (or is zero,
// for a text that the built-in embedder finds no word in). No error repeats a text or a key.
package embed

import (
	"context"
	"math"

	"github.com/amulmemory/amul-memory/internal/config"
)

// Embedder is safe for concurrent use. An outage is [retry.ErrUnavailable]; a wrong size, key,
// address or model is [fault.ErrInput].
type Embedder interface {
	// Name is the embed_model that memories carry. Vectors under two names cannot be compared.
	Name() string
	// Dimension is the size of the vectors. Unless the settings give it, the server is asked once.
	Dimension(ctx context.Context) (int, error)
	// Documents returns one vector for each text, in order. An empty text is allowed.
	Documents(ctx context.Context, texts []string) ([][]float32, error)
	// Query returns the vector to search documents with.
	Query(ctx context.Context, text string) ([]float32, error)
}

// New returns the embedder that the settings choose, or the built-in one. It makes no call.
func New(cfg config.Embedder) Embedder {
	switch {
	case cfg.MarqoURL != "":
		return newMarqo(cfg, serverPolicy("Marqo"))
	case cfg.BaseURL != "":
		return newOpenAI(cfg, serverPolicy("the embedding server"))
	}
	return Builtin()
}

// Cosine returns the cosine of the angle between two vectors: 0 if either is nil or zero, or their sizes differ.
func Cosine(a, b []float32) float32 {
	if len(a) != len(b) {
		return 0
	}
	var ab, aa, bb float32
	for i, x := range a {
		y := b[i]
		ab += x * y
		aa += x * x
		bb += y * y
	}
	if aa == 0 || bb == 0 {
		return 0
	}
	return float32(float64(ab) / math.Sqrt(float64(aa)*float64(bb)))
}

// normalize scales vector to unit length in place. It reports false for one that has no direction.
func normalize(vector []float32) bool {
	var sum float64
	for _, x := range vector {
		sum += float64(x) * float64(x) // exact, so fused multiply-add gives the same on every machine
	}
	length := math.Sqrt(sum)
	if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return false
	}
	for i, x := range vector {
		vector[i] = float32(float64(x) / length)
	}
	return true
}

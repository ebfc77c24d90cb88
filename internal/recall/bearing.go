package recall

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/embed"
)

// A search always has a best hit. This file decides whether a hit bears on the question at all.

const (
	// minCoverage is the share of a question's words that a memory must hold.
	minCoverage = 0.3
	// minLift is how far a cosine must rise from the decoys' toward 1.
	minLift = 0.4
)

// decoys are invented memories on many subjects. How close a question comes to the middle one of
// them is what "unrelated" scores with this embedder, be that 0 or 0.8.
//
//go:embed decoys.txt
var decoys string

type decoyVectors struct {
	mu      sync.Mutex
	vectors [][]float32
}

// unrelatedCosine embeds the decoys on its first use.
func (e *Engine) unrelatedCosine(ctx context.Context, query []float32) (float64, error) {
	e.decoys.mu.Lock()
	vectors := e.decoys.vectors
	e.decoys.mu.Unlock()
	if vectors == nil {
		var err error
		if vectors, err = e.embedder.Documents(ctx, strings.Split(strings.TrimSpace(decoys), "\n")); err != nil {
			return 0, fmt.Errorf("calibrate the embedder: %w", err)
		}
		e.decoys.mu.Lock()
		e.decoys.vectors = vectors
		e.decoys.mu.Unlock()
	}
	cosines := make([]float64, len(vectors))
	for i, vector := range vectors {
		cosines[i] = float64(embed.Cosine(query, vector))
	}
	slices.Sort(cosines)
	return cosines[len(cosines)/2], nil
}

// bearing keeps the candidates that hold the question's figure, enough of its words, or its meaning.
func (r *Recall) bearing(ctx context.Context, q *question, ranked []candidate, mode Mode) ([]candidate, error) {
	near := func(*candidate) bool { return false }
	if q.vector != nil && (r.engine.semantic || mode == Dense) {
		unrelated, err := r.engine.unrelatedCosine(ctx, q.vector)
		if err != nil {
			return nil, err
		}
		near = func(c *candidate) bool {
			return float64(embed.Cosine(q.vector, r.vectorOf(c))) > unrelated+minLift*(1-unrelated)
		}
	}
	if mode != Dense && len(ranked) > 0 && ranked[0].field.exactness(q.figures) > 0 {
		q = q.withoutLabels()
	}
	return slices.DeleteFunc(ranked, func(c candidate) bool {
		byWords := mode != Dense && (c.onTopic || c.field.exactness(q.figures) > 0 || q.coverage(&c) >= minCoverage)
		return !byWords && !near(&c)
	}), nil
}

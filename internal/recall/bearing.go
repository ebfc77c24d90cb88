package recall

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/text"
)

// A search always has a best hit. This file decides whether a hit bears on the question at all.

const (
	// minCoverage is the share of a question's words that a memory must hold.
	minCoverage = 0.3
	// commonWeight is what a word of commonTerms counts beside any other.
	commonWeight = 0.25
	// minLift is how far a cosine must rise from the decoys' toward 1.
	minLift = 0.35
)

// commonTerms are in so many of a dairy farmer's questions and memories that they say little.
var commonTerms = func() map[key]bool {
	common := map[key]bool{}
	for _, term := range text.Terms(`farmer cow buffalo animal cattle milk dairy amul sarlaben assistant
		say said tell told ask report want need know give get got go day today now time good best much many happen help
		ગાય ભેંસ પશુ દૂધ ડેરી અમૂલ આજે गाय भैंस पशु दूध डेयरी अमूल आज gay gaay bhens bhains dudh doodh`) {
		common[keyOf(term)] = true
	}
	return common
}()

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
	return slices.DeleteFunc(ranked, func(c candidate) bool {
		byWords := mode != Dense && (c.field.exactness(q.figures) > 0 || q.coverage(&c) >= minCoverage)
		return !byWords && !near(&c)
	}), nil
}

// coverage is the share of the question's words that a chunk and its summary hold.
func (q *question) coverage(c *candidate) float64 {
	held, total := 0.0, 0.0
	for _, term := range q.terms {
		weight := 1.0
		if commonTerms[term] {
			weight = commonWeight
		}
		if total += weight; slices.Contains(c.field.terms, term) || slices.Contains(c.summary.terms, term) {
			held += weight
		}
	}
	if total == 0 {
		return 0
	}
	return held / total
}

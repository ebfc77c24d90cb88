package recall

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/store"
)

// Mode says what a search compares. The zero value is [Hybrid].
type Mode string

// The modes. Dense is the cosine of the stored vectors alone, as the live bot searches.
// Keywords makes no embedding call.
const (
	Hybrid   Mode = "hybrid"
	Dense    Mode = "dense"
	Keywords Mode = "keywords"
)

// Query is a search. Its text has no operators.
type Query struct {
	Text string
	// MemoryRef, unless empty, confines the search to that memory.
	MemoryRef string
	// Limit is [SearchChunks] if zero.
	Limit int
	Mode  Mode
}

// Hit is a passage that a search found, or with ChunkNumber 0, a summary.
type Hit struct {
	Entry *store.Entry
	// Latest holds the matter's current headline and status: see [Recall.LatestPart].
	Latest      *store.Entry
	ChunkNumber int
	Passage     string
	// Score orders the hits of one search, and means nothing beyond it.
	Score float64
}

// Passages is a hybrid [Recall.SearchPassages].
func (r *Recall) Passages(ctx context.Context, query, memoryRef string, limit int) ([]Hit, error) {
	return r.SearchPassages(ctx, Query{Text: query, MemoryRef: memoryRef, Limit: limit})
}

// SearchPassages returns whole chunks of the current memories, best first.
func (r *Recall) SearchPassages(ctx context.Context, q Query) ([]Hit, error) {
	ranked, limit, err := r.search(ctx, q)
	if err != nil {
		return nil, err
	}
	var hits []Hit
	for _, c := range ranked {
		if len(hits) == limit {
			break
		}
		hasOnlyHeadline := len(c.Chunks) == 0
		if c.number == 0 && !hasOnlyHeadline {
			continue
		}
		hit := Hit{Entry: c.Entry, Latest: r.LatestPart(c.Entry), ChunkNumber: c.number, Score: c.score}
		if c.number > 0 {
			hit.Passage = c.Passages()[c.number-1]
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

// SearchSummaries returns current memories, best first. One is found by its account too, except in [Dense] mode.
func (r *Recall) SearchSummaries(ctx context.Context, q Query) ([]Hit, error) {
	ranked, limit, err := r.search(ctx, q)
	if err != nil {
		return nil, err
	}
	best := bestOfEach(ranked, q.Mode)
	var hits []Hit
	for _, c := range best[:min(limit, len(best))] {
		hits = append(hits, Hit{Entry: c.Entry, Latest: r.LatestPart(c.Entry), Score: c.score})
	}
	return hits, nil
}

func bestOfEach(ranked []candidate, mode Mode) []candidate {
	var best []candidate
	seen := map[*document]bool{}
	for _, c := range ranked {
		if !seen[c.document] && (mode != Dense || c.number == 0) {
			best = append(best, c)
			seen[c.document] = true
		}
	}
	return best
}

func (r *Recall) search(ctx context.Context, q Query) (ranked []candidate, limit int, err error) {
	limit, err = orDefault(q.Limit, SearchChunks)
	if err != nil {
		return nil, 0, err
	}
	var within *store.Entry
	if q.MemoryRef != "" {
		within, err = r.Resolve(ctx, q.MemoryRef)
		if err != nil {
			return nil, 0, err
		}
	}
	asked, err := r.ask(ctx, q)
	if err != nil {
		return nil, 0, err
	}
	ranked = r.rank(asked, q.Mode)
	if within != nil {
		ranked = slices.DeleteFunc(ranked, func(c candidate) bool { return c.ID != within.ID })
	}
	return ranked, limit, nil
}

func (q Query) check() error {
	length := utf8.RuneCountInString(q.Text)
	switch {
	case strings.TrimSpace(q.Text) == "":
		return fault.Input("the query is empty; give the words to look for")
	case length > MaxQueryChars:
		return fault.Input("the query has %d characters; shorten it to %d", length, MaxQueryChars)
	case !slices.Contains([]Mode{"", Hybrid, Dense, Keywords}, q.Mode):
		return fault.Input("the search mode must be hybrid, dense or keywords")
	}
	return nil
}

// ask checks a query, and embeds it unless there is nothing to compare a vector with.
func (r *Recall) ask(ctx context.Context, q Query) (*question, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	asked := r.parse(q.Text)
	if q.Mode == Keywords || len(r.current) == 0 {
		return asked, nil
	}
	var err error
	// The embedder masks the rest, but would take his own number, with 91 before it, for an ear tag.
	asked.vector, err = r.engine.embedder.Query(ctx, guard.MaskOwnPhone(q.Text, r.view.Farmer()))
	if err != nil {
		return nil, fmt.Errorf("embed the query: %w", err)
	}
	return asked, r.embedRetired(ctx)
}

package recall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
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
	var hits []Hit
	for _, c := range ranked {
		switch {
		case len(hits) == limit:
			return hits, nil
		case c.number > 0:
			hits = append(hits, Hit{c.Entry, r.LatestPart(c.Entry), c.number, c.Passages()[c.number-1], c.score})
		case len(c.Chunks) == 0: // its headline is all that it has
			hits = append(hits, Hit{Entry: c.Entry, Latest: r.LatestPart(c.Entry), Score: c.score})
		}
	}
	return hits, err
}

// SearchSummaries returns current memories, best first. One is found by its account too, except in [Dense] mode.
func (r *Recall) SearchSummaries(ctx context.Context, q Query) ([]Hit, error) {
	ranked, limit, err := r.search(ctx, q)
	best := bestOfEach(ranked, q.Mode)
	var hits []Hit
	for _, c := range best[:min(limit, len(best))] {
		hits = append(hits, Hit{Entry: c.Entry, Latest: r.LatestPart(c.Entry), Score: c.score})
	}
	return hits, err
}

func bestOfEach(ranked []candidate, mode Mode) []candidate {
	var best []candidate
	seen := map[*document]bool{}
	for _, c := range ranked {
		if !seen[c.document] && (mode != Dense || c.number == 0) {
			best, seen[c.document] = append(best, c), true
		}
	}
	return best
}

func (r *Recall) search(ctx context.Context, q Query) (ranked []candidate, limit int, err error) {
	if limit, err = orDefault(q.Limit, SearchChunks); err != nil {
		return nil, 0, err
	}
	var within *store.Entry
	if q.MemoryRef != "" {
		if within, err = r.Resolve(ctx, q.MemoryRef); err != nil {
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
	switch length := utf8.RuneCountInString(q.Text); {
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
	if asked.vector, err = r.engine.embedder.Query(ctx, q.Text); err != nil {
		return nil, fmt.Errorf("embed the query: %w", err)
	}
	return asked, nil
}

// embeddedChars is about what an embedder reads of a text.
const embeddedChars = 1500

// Relevant returns at most limit current memories for the agent's first message: those that bear on
// any of the texts, best first, and then open and recent ones. It makes no embedding call when the
// farmer has at most limit memories, and otherwise one.
func (r *Recall) Relevant(ctx context.Context, queries []string, limit int) ([]*store.Entry, error) {
	if limit < 1 || len(r.current) == 0 {
		return nil, nil
	}
	queries = slices.DeleteFunc(slices.Clone(queries), text.IsSmallTalk)
	// Each text is ranked apart, so that one matter of a batch cannot crowd out another.
	merits := merits{}
	for _, query := range queries {
		merits.credit(r.rank(r.parse(query), Keywords))
	}
	if len(r.current) > limit && len(queries) > 0 {
		for i, query := range queries {
			queries[i] = text.Clip(query, max(embeddedChars/len(queries), 40))
		}
		batch, err := r.ask(ctx, Query{Text: text.Clip(strings.Join(queries, "\n"), MaxQueryChars)})
		if err != nil {
			return nil, err
		}
		merits.credit(r.rank(batch, Hybrid))
	}
	relevant := r.byMerit(merits)
	return relevant[:min(limit, len(relevant))], nil
}

// merits holds, for each memory, the inverse of its best place in any ranking.
type merits map[*store.Entry]float64

func (m merits) credit(ranked []candidate) {
	for place, c := range bestOfEach(ranked, Hybrid) {
		m[c.Entry] = max(m[c.Entry], 1/float64(place+1)+c.score/1000)
	}
}

// byMerit returns the latest part of every matter: those with merit, the open ones among them, and then the newest.
func (r *Recall) byMerit(m merits) []*store.Entry {
	entries := slices.Clone(r.current)
	slices.Reverse(entries)
	// A follow-up often names nothing ("it came today"), so the newest open matter always has a good place.
	waiting := 0
	for _, entry := range entries {
		if unsettled(entry) {
			waiting++
			m[entry] = max(m[entry], 1/(float64(2*waiting)+0.5))
		}
	}
	slices.SortStableFunc(entries, func(a, b *store.Entry) int { return cmp.Compare(m[b], m[a]) })
	// An update must go to the last part of a continued account.
	var matters []*store.Entry
	for _, entry := range entries {
		if latest := r.LatestPart(entry); !slices.Contains(matters, latest) {
			matters = append(matters, latest)
		}
	}
	return matters
}

package recall

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
)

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

// merits holds, for each memory, the inverse of its best position in any ranking.
type merits map[*store.Entry]float64

func (m merits) credit(ranked []candidate) {
	for position, c := range bestOfEach(ranked, Hybrid) {
		m[c.Entry] = max(m[c.Entry], 1/float64(position+1)+c.score/1000)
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

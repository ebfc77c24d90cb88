package account

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// WithoutStatements returns a version from before a split, less the statements of a half that was forgotten, and those.
// Its headline, deadline and metadata may speak of that half, so only what the rest says is kept. It is entry if nothing changes.
func WithoutStatements(entry *store.Entry, ids []string, limits schema.Limits) (next *store.Entry, cut Account) {
	story := Of(&entry.Memory)
	var kept Account
	for _, statement := range story {
		if slices.Contains(ids, statement.Origin.ID) {
			cut = append(cut, statement)
		} else {
			kept = append(kept, statement)
		}
	}
	if len(cut) == 0 && !memory.IsContinuation(entry) { // a continuation's headline covers the earlier parts too
		return entry, nil
	}
	next = &store.Entry{Memory: entry.Memory}
	next.Headline = text.Clip(headlineOf(kept), limits.Headline)
	next.ExpiresAt = time.Time{}
	if slices.Contains(ids, story[len(story)-1].Origin.ID) {
		next.Status = schema.StatusNone
	}
	next.Metadata = maps.Clone(entry.Metadata)
	maps.DeleteFunc(next.Metadata, func(key string, _ json.RawMessage) bool {
		return slices.ContainsFunc(entry.Metadata.Texts(key), func(value string) bool { return len(Find(withoutLabels(kept), value)) == 0 })
	})
	if len(kept) == 0 {
		kept = Account{{Text: RemovedText, Time: entry.LastChanged(), Origin: story[0].Origin}}
	}
	kept.WriteInto(&next.Memory)
	next.Turns = slices.DeleteFunc(slices.Clone(entry.Turns), func(turn string) bool {
		return !slices.ContainsFunc(next.Evidence, func(quote schema.Evidence) bool { return quote.Turn == turn })
	})
	LayOut(&next.Memory, limits, nil)
	return next, cut
}

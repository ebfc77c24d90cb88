package recall

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Listing selects a page of current memories.
type Listing struct {
	// Statuses, unless empty, must hold the memory's.
	Statuses []schema.Status
	// Filters must all match exactly. A key may start with "metadata."; a list matches by any item.
	Filters schema.Metadata
	// Cursor is the Next of the page before.
	Cursor string
	// Limit is [ListEntries] if zero.
	Limit       int
	OldestFirst bool
}

// Page is one page of a listing.
type Page struct {
	Entries []*store.Entry
	// Next is the id of the last entry if more follow, and otherwise empty.
	Next string
}

// List returns current memories, newest first. A cursor still works after its memory is updated.
func (r *Recall) List(ctx context.Context, l Listing) (Page, error) {
	limit, err := orDefault(l.Limit, ListEntries)
	if err != nil {
		return Page{}, err
	}
	matches, err := l.matcher()
	if err != nil {
		return Page{}, err
	}
	after, err := r.cursor(ctx, l.Cursor)
	if err != nil {
		return Page{}, err
	}
	entries, direction := slices.Backward(r.current), -1
	if l.OldestFirst {
		entries, direction = slices.All(r.current), 1
	}
	var page Page
	for _, entry := range entries {
		if after != nil && direction*store.ByAge(entry, after) <= 0 || !matches(entry) {
			continue
		}
		if len(page.Entries) == limit {
			page.Next = page.Entries[limit-1].ID
			break
		}
		page.Entries = append(page.Entries, entry)
	}
	return page, nil
}

func (r *Recall) cursor(ctx context.Context, cursor string) (*store.Entry, error) {
	if cursor = cleanRef(cursor); cursor == "" || r.off {
		return nil, nil
	}
	if entry := r.find(cursor); entry != nil {
		return entry, nil
	}
	versions, err := r.lineage(ctx)
	if err != nil {
		return nil, err
	}
	if entry := versions.byID[cursor]; entry != nil {
		return entry, nil
	}
	return nil, fault.Input("the cursor is not from this farmer's list; pass next_cursor unchanged, or leave it out to start again")
}

const filterPrefix = "metadata."

func (l Listing) matcher() (func(*store.Entry) bool, error) {
	for _, status := range l.Statuses {
		if !status.Valid() {
			return nil, fault.Input("status must be open, pending, resolved or n/a")
		}
	}
	wanted := map[string][]string{}
	for path, value := range l.Filters {
		values := l.Filters.Texts(path)
		if len(values) == 0 || json.Unmarshal(value, new(map[string]json.RawMessage)) == nil {
			return nil, fault.Input(`each filter needs a text, number, boolean or list to match exactly, as in {"animal": "Gauri"}`)
		}
		wanted[strings.TrimPrefix(path, filterPrefix)] = values
	}
	return func(e *store.Entry) bool {
		for key, values := range wanted {
			if !slices.ContainsFunc(e.Metadata.Texts(key), func(v string) bool { return slices.Contains(values, v) }) {
				return false
			}
		}
		return len(l.Statuses) == 0 || slices.Contains(l.Statuses, statusOf(e))
	}, nil
}

// statusOf reads a missing status, as old entries have, as "n/a".
func statusOf(e *store.Entry) schema.Status {
	if e.Status == "" {
		return schema.StatusNone
	}
	return e.Status
}

func unsettled(e *store.Entry) bool {
	return e.Status == schema.StatusOpen || e.Status == schema.StatusPending
}

// Reading is a few whole chunks of one memory.
type Reading struct {
	// Entry is the memory's current version.
	Entry *store.Entry
	// Redirected is set when the reference named an earlier one.
	Redirected bool
	Chunks     []ChunkText
	// Next suggests the chunks to read next: those asked for that did not fit, or else those that follow.
	Next []int
}

// ChunkText is a chunk as the bot reads it.
type ChunkText struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Read returns at most [ReadChunks] of the numbered chunks, or the first ones if none is named.
// A retired reference leads to its successor.
func (r *Recall) Read(ctx context.Context, ref string, numbers []int) (Reading, error) {
	entry, err := r.Resolve(ctx, ref)
	if err != nil {
		return Reading{}, err
	}
	passages := entry.Passages()
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	for _, number := range numbers {
		if number < 1 || number > len(passages) {
			return Reading{}, fault.Input("there is no chunk %d; this memory has %d, numbered from 1", number, len(passages))
		}
	}
	if len(numbers) == 0 {
		numbers = following(0, len(passages))
	}
	reading, fit := Reading{Entry: entry, Redirected: entry.ID != cleanRef(ref), Chunks: []ChunkText{}}, min(len(numbers), ReadChunks)
	for _, number := range numbers[:fit] {
		reading.Chunks = append(reading.Chunks, ChunkText{number, passages[number-1]})
	}
	if reading.Next = numbers[fit:min(len(numbers), fit+ReadChunks)]; len(reading.Next) == 0 && fit > 0 {
		reading.Next = following(numbers[fit-1], len(passages))
	}
	return reading, nil
}

func following(number, count int) []int {
	var numbers []int
	for n := number + 1; n <= min(count, number+ReadChunks); n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// Key is a metadata key that the farmer's memories use, as the bot reads it.
type Key struct {
	FilterPath  string   `json:"filter_path"`
	Description string   `json:"description"`
	Values      []string `json:"values_for_this_farmer"`
}

// Keys returns the visible metadata keys of the current memories, sorted and never nil.
// A Recall made by [Engine.Over] has no descriptions.
func (r *Recall) Keys(ctx context.Context) ([]Key, error) {
	values := map[string][]string{}
	for _, entry := range r.current {
		for name := range VisibleMetadata(entry.Metadata) {
			if texts := entry.Metadata.Texts(name); len(texts) > 0 {
				values[name] = append(values[name], texts...)
			}
		}
	}
	names := slices.Sorted(maps.Keys(values))
	descriptions, err := r.describeKeys(ctx, names)
	if err != nil {
		return nil, err
	}
	keys := make([]Key, len(names))
	for i, name := range names {
		keys[i] = Key{filterPrefix + name, descriptions[name], slices.Compact(slices.Sorted(slices.Values(values[name])))}
	}
	return keys, nil
}

func (r *Recall) describeKeys(ctx context.Context, names []string) (map[string]string, error) {
	descriptions := map[string]string{}
	if r.reader == nil || len(names) == 0 {
		return descriptions, nil
	}
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = store.KeyDocID(name)
	}
	points, err := r.reader.Get(ctx, ids, false)
	if err != nil {
		return nil, err
	}
	for _, point := range points {
		doc, err := store.DecodeKeyDoc(point)
		if err != nil {
			return nil, err
		}
		descriptions[doc.Name] = doc.Description
	}
	return descriptions, nil
}

package recall

import (
	"context"
	"encoding/json"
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
	entries := slices.Backward(r.current)
	direction := -1
	if l.OldestFirst {
		entries = slices.All(r.current)
		direction = 1
	}
	var page Page
	for _, entry := range entries {
		alreadyListed := after != nil && direction*store.ByAge(entry, after) <= 0
		if alreadyListed || !matches(entry) {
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
	cursor = cleanRef(cursor)
	if cursor == "" || r.off {
		return nil, nil
	}
	if entry := r.find(cursor); entry != nil {
		return entry, nil
	}
	versions, err := r.lineage(ctx)
	if err != nil {
		return nil, err
	}
	if entry := versions.Find(cursor); entry != nil {
		return entry, nil
	}
	return nil, fault.Input("the cursor is not from this farmer's list; " +
		"pass next_cursor unchanged, or leave it out to start again")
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
			return nil, fault.Input(`each filter needs a text, number, boolean or list to match exactly, as in ` +
				`{"animal": "Gauri"}`)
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

func unsettled(e *store.Entry) bool { return e.Status.Unsettled() }

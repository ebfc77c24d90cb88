package sqlite

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// pageSize is how many rows a scan of the whole store holds at once.
const pageSize = 256

// In the scans, parameters 2 and 3 are the types wanted and not wanted, and 4 is the limit.
// The limit is an expression because a bare parameter there makes SQLite plan the query at every call.
const (
	matching = ` AND (?2 IS NULL OR type IN (SELECT value FROM json_each(?2)))
		AND (?3 IS NULL OR type NOT IN (SELECT value FROM json_each(?3))) ORDER BY slot LIMIT ?4 + 0`

	getPoints   = selectPoints + `WHERE id IN (SELECT value FROM json_each(?2))`
	scanCurrent = selectPoints + `INDEXED BY points_current WHERE farmer = ?5 AND retired = 0` + matching
	scanFarmer  = selectPoints + `NOT INDEXED WHERE farmer = ?5 AND slot BETWEEN ?6 AND ?7` + matching
	scanPage    = selectPoints + `NOT INDEXED WHERE slot > ?5 AND NOT (?6 AND retired)` + matching
	scanRun     = selectPoints + `WHERE slot > ?5 AND NOT (?6 AND retired) AND ` + pointRun + ` = ?7 AND ?8 IN ('', farmer)` +
		` AND slot <= ?9` + matching
	scanSingles = selectPoints + `INDEXED BY points_single WHERE slot > ?5 AND NOT (?6 AND retired) AND type = ?2 ->> 0 AND ` +
		isSingle + matching
)

// Get implements [store.Reader].
func (s *Store) Get(ctx context.Context, ids []string, vectors bool) ([]store.Point, error) {
	f, err := s.attach(ctx)
	if f == nil || len(ids) == 0 {
		return nil, s.explain(err)
	}
	rows, err := collect(ctx, f.readers, scanRow, getPoints, vectors, jsonList(ids))
	if err != nil {
		return nil, s.explain(err)
	}
	var points []store.Point
	for _, r := range rows {
		points = append(points, r.Point)
	}
	return points, nil
}

// Scan implements [store.Reader]. No connection is held while visit runs.
func (s *Store) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	f, err := s.attach(ctx)
	if f == nil {
		return s.explain(err)
	}
	left := math.MaxInt
	if filter.Limit > 0 {
		left = filter.Limit
	}
	after := int64(-1)
	for left > 0 {
		rows, more, err := f.readPage(ctx, filter, after, left)
		if err != nil {
			return s.explain(err)
		}
		for _, r := range rows {
			if err := visit(r.Point); err != nil {
				return err
			}
			left--
			after = r.slot
		}
		if !more {
			break
		}
	}
	return nil
}

// readPage reads up to limit points after a slot. One farmer's points are always a single page.
func (f *file) readPage(ctx context.Context, filter store.Filter, after int64, limit int) (rows []row, more bool, err error) {
	read := func(query string, rest ...any) ([]row, error) {
		args := append([]any{filter.Vectors, jsonList(filter.Types), jsonList(filter.NotTypes), limit}, rest...)
		return collect(ctx, f.readers, scanRow, query, args...)
	}
	switch {
	case filter.RunID != "":
		limit = min(limit, pageSize)
		first, last := slots(filter.Farmer)
		if filter.Farmer == "" {
			first = 0
			last = math.MaxInt64
		}
		rows, err = read(scanRun, max(after, first-1), filter.CurrentOnly, filter.RunID, filter.Farmer, last)
		more = len(rows) == limit
	case filter.Farmer != "" && filter.CurrentOnly:
		rows, err = read(scanCurrent, filter.Farmer)
	case filter.Farmer != "":
		first, last := slots(filter.Farmer)
		rows, err = read(scanFarmer, filter.Farmer, first, last)
	default:
		query := scanPage
		if len(filter.Types) == 1 && !slices.Contains([]string{store.TypeMemory, store.TypeChunk}, filter.Types[0]) {
			query = scanSingles
		}
		limit = min(limit, pageSize)
		rows, err = read(query, after, filter.CurrentOnly)
		more = len(rows) == limit
	}
	return rows, more, err
}

// jsonList gives a JSON array for json_each, or NULL for no items.
func jsonList[T any](items []T) any {
	if len(items) == 0 {
		return nil
	}
	list, _ := json.Marshal(items) // only strings, and lists of them, come here
	return string(list)
}

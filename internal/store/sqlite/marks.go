package sqlite

import (
	"context"
	"database/sql"

	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	selectMarks  = `SELECT rowid, kind, farmer, name, token, data FROM records WHERE `
	afterMark    = ` = ?1 AND rowid > ?2 ORDER BY rowid LIMIT ?3 + 0`
	marksOfState = selectMarks + markState + afterMark
	marksOfRun   = selectMarks + markRun + afterMark
)

type markRow struct {
	store.Record
	number int64
}

func scanMark(rows *sql.Rows) (markRow, error) {
	var r markRow
	err := rows.Scan(&r.number, (*string)(&r.Kind), &r.Farmer, &r.Name, &r.Token, (*[]byte)(&r.Data))
	return r, err
}

// ScanMarks implements [store.State].
func (s *Store) ScanMarks(ctx context.Context, filter store.MarkFilter, visit func(store.Record) error) error {
	f, err := s.attach(ctx)
	if f == nil {
		return s.explain(err)
	}
	if filter.RunID != "" {
		return s.scanLabel(ctx, f, marksOfRun, filter.RunID, visit)
	}
	for _, state := range filter.States {
		if err := s.scanLabel(ctx, f, marksOfState, state, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) scanLabel(ctx context.Context, f *file, query, label string, visit func(store.Record) error) error {
	var after int64
	for {
		page, err := collect(ctx, f.readers, scanMark, query, label, after, pageSize)
		if err != nil {
			return s.explain(err)
		}
		for _, mark := range page {
			if err := visit(mark.Record); err != nil {
				return err
			}
			after = mark.number
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

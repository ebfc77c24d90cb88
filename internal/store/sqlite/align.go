package sqlite

import (
	"context"
	"database/sql"

	"github.com/amulmemory/amul-memory/internal/store"
)

var _ store.Aligner = (*Store)(nil)

// Differences implements [store.Aligner].
func (s *Store) Differences(ctx context.Context) ([]string, error) {
	f, err := s.attach(ctx)
	if f == nil {
		return nil, s.explain(err)
	}
	stale, err := f.isStale(ctx)
	if err != nil || !stale {
		return nil, s.explain(err)
	}
	return []string{"it was made in format 1, so the next erase or forget rewrites the whole file once"}, nil
}

const (
	retiredWithVectors = `SELECT slot FROM points WHERE slot > ?1 AND retired AND coalesce(headline, expanded) IS NOT NULL
		ORDER BY slot LIMIT ?2 + 0`
	dropVectors = `UPDATE points SET headline = NULL, expanded = NULL WHERE slot = ? AND retired`
)

// Align implements [store.Aligner].
func (s *Store) Align(ctx context.Context) (dropped int, err error) {
	f, err := s.attach(ctx)
	if f == nil {
		return 0, s.explain(err)
	}
	after := int64(-1)
	for {
		found, err := collect(ctx, f.readers, scanNumber, retiredWithVectors, after, pageSize)
		if err != nil {
			return dropped, s.explain(err)
		}
		if len(found) == 0 {
			return dropped, s.explain(f.rewriteIfStale(ctx))
		}
		if err := execEach(ctx, f.writer, dropVectors, found, func(slot int64) []any { return []any{slot} }); err != nil {
			return dropped, s.explain(err)
		}
		dropped += len(found)
		after = found[len(found)-1]
	}
}

func scanNumber(rows *sql.Rows) (number int64, err error) {
	err = rows.Scan(&number)
	return number, err
}

func (f *file) isStale(ctx context.Context) (stale bool, err error) {
	current, err := isCurrentFormat(ctx, f.readers.db)
	if err != nil || !current {
		return true, err
	}
	err = f.readers.db.QueryRowContext(ctx, `SELECT stale FROM settings`).Scan(&stale)
	return stale, err
}

// rewriteIfStale rebuilds, once, a file in which format 1 may have left deleted text on any page.
func (f *file) rewriteIfStale(ctx context.Context) error {
	stale, err := f.isStale(ctx)
	if err != nil || !stale {
		return err
	}
	if err := f.migrate(ctx); err != nil {
		return err
	}
	_, err = f.writer.db.ExecContext(ctx, `VACUUM; UPDATE settings SET stale = 0`)
	return err
}

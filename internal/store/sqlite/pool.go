package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
)

// busyTimeout is how long a call waits for another process's lock.
const busyTimeout = 30 * time.Second

var writerPragmas = []string{
	"synchronous(normal)", // syncs at checkpoints, not at each of millions of small commits
	"wal_autocheckpoint(4000)",
	"journal_size_limit(33554432)",
	"cache_size(-16000)",
	"secure_delete(on)",
}

// pool is a set of connections with their prepared statements.
type pool struct {
	db         *sql.DB
	statements sync.Map // the query's text to its *sql.Stmt
}

// newPool connects at first use, and never creates the file.
func newPool(path string, size int, pragmas ...string) (*pool, error) {
	options := url.Values{
		"mode":          {"rw"},
		"_txlock":       {"immediate"},
		"_busy_timeout": {fmt.Sprint(busyTimeout.Milliseconds())},
		"_pragma":       pragmas,
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &pool{db: db}, nil
}

func (p *pool) close() error { return p.db.Close() }

// prepare needs a free connection the first time, so the writer calls it before a transaction.
func (p *pool) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := p.db.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if known, raced := p.statements.LoadOrStore(query, statement); raced {
		return known.(*sql.Stmt), statement.Close()
	}
	return statement, nil
}

// transact takes the write lock at once, so that it waits its turn instead of failing halfway.
func (p *pool) transact(ctx context.Context, do func(*sql.Tx) error) error {
	checkFence, err := p.fenceCheck(ctx)
	if err != nil {
		return err
	}
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	err = checkFence(tx)
	if err == nil {
		err = do(tx)
	}
	if err == nil {
		err = tx.Commit()
	} else {
		_ = tx.Rollback() // the first error says more
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// fenceCheck returns a step that reads the lease under the write lock, so that it cannot change hands before the commit.
func (p *pool) fenceCheck(ctx context.Context) (func(*sql.Tx) error, error) {
	fence, fenced := store.FenceOf(ctx)
	if !fenced {
		return func(*sql.Tx) error { return nil }, nil
	}
	statement, err := p.prepare(ctx, `SELECT token FROM records`+withKey)
	if err != nil {
		return nil, err
	}
	return func(tx *sql.Tx) error {
		var token string
		err := tx.StmtContext(ctx, statement).QueryRowContext(ctx, keyArguments(fence.Lease)...).Scan(&token)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if !fence.HeldWith(token) {
			return store.ErrFenced
		}
		return nil
	}, nil
}

// exec runs one statement, which is its own transaction, and returns how many rows it touched.
func (p *pool) exec(ctx context.Context, query string, args ...any) (int64, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// execEach runs query once for each item, in one transaction.
func execEach[T any](ctx context.Context, p *pool, query string, items []T, args func(T) []any) error {
	if len(items) == 0 {
		return nil
	}
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return err
	}
	return p.transact(ctx, func(tx *sql.Tx) error {
		statement := tx.StmtContext(ctx, statement)
		for _, item := range items {
			if _, err := statement.ExecContext(ctx, args(item)...); err != nil {
				return err
			}
		}
		return nil
	})
}

// collect returns all the rows of one query, which are one snapshot, and frees the connection.
func collect[T any](ctx context.Context, p *pool, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return collectFrom(ctx, statement, scan, args...)
}

func collectFrom[T any](ctx context.Context, statement *sql.Stmt, scan func(*sql.Rows) (T, error), args ...any) ([]T, error) {
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var items []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// errBusy is SQLITE_BUSY where SQLite reports it in a result.
var errBusy = errors.New("another process is using it")

// untilFree repeats the few statements that fail at once when another process holds their lock.
func untilFree(ctx context.Context, try func(context.Context) error) error {
	policy := retry.Policy{
		Service:   "it",
		Tries:     20,
		FirstWait: 5 * time.Millisecond,
		Timeout:   2 * busyTimeout,
		Deadline:  2 * busyTimeout,
	}
	_, err := retry.Do(ctx, policy, func(ctx context.Context) (struct{}, error) {
		err := try(ctx)
		if errors.Is(err, errBusy) || resultCode(err) == codes.SQLITE_BUSY {
			err = retry.Transient(errBusy, 0)
		}
		return struct{}{}, err
	})
	return err
}

func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return codes.SQLITE_OK
}

// explain names the file and the next step. It passes nil through.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	switch resultCode(err) {
	case codes.SQLITE_NOTADB:
		err = fault.Input("it is not a SQLite database; set MEMORY_DB to another file")
	case codes.SQLITE_CORRUPT:
		err = fmt.Errorf("it is damaged (%w); restore a backup, or import an export into a new file", err)
	case codes.SQLITE_BUSY:
		err = fmt.Errorf("it is %w: another process has kept it locked for %s; let that finish, then run again",
			retry.ErrUnavailable, busyTimeout)
	case codes.SQLITE_FULL:
		err = fmt.Errorf("%w; free some space, then run again", err)
	case codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_PERM:
		err = fmt.Errorf("%w; check that you may read and write both the file and its folder", err)
	}
	return fmt.Errorf("store %s: %w", s.path, err)
}

package sqlite

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
)

// secure_delete overwrites a deleted row and a freed page. But when SQLite moves a row to another page, a copy
// may stay in the unused middle of the first, and nothing records where. So a scrub reads every page, which
// blocks no writer, and rewrites only those with such a copy. https://sqlite.org/fileformat.html has the layout.

const (
	// pagesAtOnce keeps each hold on the write lock short.
	pagesAtOnce = 64
	// cutTimeout is how long one try at cutting the log may keep writers waiting for a reader.
	cutTimeout = 250 * time.Millisecond
	// mostPages is where the page number that begins an overflow page could pass for the header of a b-tree page.
	mostPages = 2 << 24
)

func (m mutator) Scrub(ctx context.Context) error {
	f, err := m.s.attach(ctx)
	if f == nil {
		return m.s.explain(err)
	}
	return m.s.explain(f.scrub(ctx))
}

func (f *file) scrub(ctx context.Context) error {
	if err := f.rewriteIfStale(ctx); err != nil {
		return err
	}
	pages, err := f.pagesWithLeftovers(ctx)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(pages, pagesAtOnce) {
		err := f.writer.transact(ctx, func(tx *sql.Tx) error { return clearUnused(ctx, tx, batch) })
		if err != nil {
			return err
		}
	}
	return f.emptyLog(ctx)
}

func (f *file) pagesWithLeftovers(ctx context.Context) ([]int, error) {
	rows, err := f.readers.db.QueryContext(ctx, `SELECT pgno, data FROM sqlite_dbpage WHERE pgno > 1`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var numbers []int
	for rows.Next() {
		var number int
		var page sql.RawBytes
		if err := rows.Scan(&number, &page); err != nil {
			return nil, err
		}
		if hasLeftovers(page) {
			numbers = append(numbers, number)
		}
	}
	return numbers, rows.Err()
}

// clearUnused reads each page again, under the write lock.
func clearUnused(ctx context.Context, tx *sql.Tx, numbers []int) error {
	var count int
	if err := tx.QueryRowContext(ctx, `PRAGMA page_count`).Scan(&count); err != nil {
		return err
	}
	if count >= mostPages {
		return errors.New("it is too large to scrub; run VACUUM on it with sqlite3, and move to Qdrant")
	}
	for _, number := range numbers {
		if number > count {
			continue
		}
		var page []byte
		if err := tx.QueryRowContext(ctx, `SELECT data FROM sqlite_dbpage WHERE pgno = ?`, number).Scan(&page); err != nil {
			return err
		}
		clear(unusedPart(page))
		if _, err := tx.ExecContext(ctx, `UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, number); err != nil {
			return err
		}
	}
	return nil
}

// unusedPart returns what lies between the cell pointers and the cells of a b-tree page, and nil for any other page.
func unusedPart(page []byte) []byte {
	var header int
	switch page[0] {
	case 0x02, 0x05: // interior
		header = 12
	case 0x0a, 0x0d: // leaf
		header = 8
	default:
		return nil
	}
	start := header + 2*int(binary.BigEndian.Uint16(page[3:]))
	end := int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > len(page) {
		return nil
	}
	return page[start:end]
}

// hasLeftovers passes over old cell pointers, which most pages have: on a page of 4,096 bytes each begins below 0x10.
func hasLeftovers(page []byte) bool {
	unused := unusedPart(page)
	for i := 0; i < len(unused); i += 2 {
		if unused[i] >= 0x10 {
			return true
		}
	}
	return false
}

// emptyLog copies the log into the file first, without the write lock, so that cutting it holds writers up only briefly.
func (f *file) emptyLog(ctx context.Context) error {
	if _, err := f.writer.db.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
		return err
	}
	return untilFree(ctx, f.cutLog)
}

// cutLog holds the write lock while it waits for readers. So it gives up soon, or an opt-out would wait for a backup.
func (f *file) cutLog(ctx context.Context) (err error) {
	conn, err := f.writer.db.Conn(ctx)
	if err != nil {
		return err
	}
	waitAtMost := func(limit time.Duration) error {
		_, err := conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprintf(`PRAGMA busy_timeout = %d`, limit.Milliseconds()))
		return err
	}
	defer func() { err = errors.Join(err, waitAtMost(busyTimeout), conn.Close()) }()
	if err := waitAtMost(cutTimeout); err != nil {
		return err
	}
	var busy bool
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	if busy {
		return errors.Join(errBusy, err)
	}
	return err
}

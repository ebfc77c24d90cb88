package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Rows of all sizes are written, rewritten and deleted in turn, so that SQLite moves them between pages.
func TestScrubLeavesNoBytes(t *testing.T) {
	path, ctx, random := newPath(t), t.Context(), rand.New(rand.NewPCG(1, 2))
	s := created(t, path)
	reader := open(t, path) // keeps the log alive, as a running server would
	count(t, reader, store.Filter{})

	const farmers, names = 40, 12
	farmer := func(n int) string { return fmt.Sprint([]string{"kept-", "ERASED-"}[n%2], n) }
	for range 60 {
		var points []store.Point
		var records []store.Record
		for range 20 {
			f, name := farmer(random.IntN(farmers)), fmt.Sprint(random.IntN(names))
			p := pointOf(f, name, strings.Repeat(f, 1<<random.IntN(10)))
			points = append(points, p)
			records = append(records, store.Record{Key: store.Key{Kind: "journal", Farmer: f, Name: name}, Data: p.Payload})
		}
		must(t, s.Mutator().Put(ctx, points))
		must(t, s.PutRecords(ctx, records))
	}
	must(t, s.Mutator().Put(ctx, []store.Point{pointOf("f", "first", "ERASED by a later version")}))
	must(t, s.Mutator().Patch(ctx, []string{pointOf("f", "first", "").ID}, []byte(`{"expanded":""}`)))
	for n := 1; n < farmers; n += 2 {
		var ids []string
		var keys []store.Key
		for name := range names {
			ids = append(ids, pointOf(farmer(n), fmt.Sprint(name), "").ID)
			keys = append(keys, store.Key{Kind: "journal", Farmer: farmer(n), Name: fmt.Sprint(name)})
		}
		must(t, s.Mutator().Delete(ctx, ids))
		must(t, s.DeleteRecords(ctx, keys))
	}

	occurrences := func(text string) int {
		return bytes.Count(slices.Concat(readFile(t, path), readFile(t, path+"-wal")), []byte(text))
	}
	if occurrences("ERASED") == 0 {
		t.Fatal("there is nothing to scrub")
	}
	before := count(t, reader, store.Filter{})
	must(t, s.Mutator().Scrub(ctx))
	if n := occurrences("ERASED"); n != 0 || occurrences("kept-") == 0 {
		t.Errorf("deleted text is still there %d times, and kept text %d times", n, occurrences("kept-"))
	}
	var integrity string
	must(t, reader.file.Load().readers.db.QueryRowContext(ctx, `PRAGMA integrity_check`).Scan(&integrity))
	if integrity != "ok" {
		t.Errorf("the scrub damaged the file: %s", integrity)
	}
	if after := count(t, reader, store.Filter{}); after != before {
		t.Errorf("%d points became %d", before, after)
	}
}

func TestALongReaderDelaysTheScrubAndNoWriter(t *testing.T) {
	path := newPath(t)
	s := created(t, path)
	other := open(t, path)
	must(t, s.Mutator().Put(t.Context(), []store.Point{pointOf("f", "first", "kept")}))
	snapshot, err := other.file.Load().readers.db.QueryContext(t.Context(), `SELECT id FROM points`)
	must(t, err)
	defer snapshot.Close()
	if !snapshot.Next() {
		t.Fatal("the reader holds nothing:", snapshot.Err())
	}

	f := s.file.Load()
	patience, cancel := context.WithTimeout(t.Context(), busyTimeout/2)
	defer cancel()
	if err := f.cutLog(patience); !errors.Is(err, errBusy) || patience.Err() != nil {
		t.Fatalf("the write lock was kept for the reader: %v", err)
	}
	must(t, other.Mutator().Put(t.Context(), []store.Point{pointOf("f", "second", "kept")}))
	var waits int64
	must(t, f.writer.db.QueryRowContext(t.Context(), `PRAGMA busy_timeout`).Scan(&waits))
	if waits != busyTimeout.Milliseconds() {
		t.Errorf("later writes wait only %d ms", waits)
	}

	must(t, snapshot.Close())
	must(t, s.Mutator().Scrub(t.Context()))
	if left := len(readFile(t, path+"-wal")); left != 0 {
		t.Errorf("the log keeps %d bytes", left)
	}
}

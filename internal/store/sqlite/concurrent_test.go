package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/store"
)

const increments = 25

var counter = store.Key{Kind: "counter"}

// Each process creates the store and counts up by swaps. One lost update shows in the total.
func TestSeveralProcesses(t *testing.T) {
	if path := os.Getenv("SQLITE_TEST_CHILD_PATH"); path != "" {
		countUp(t, path)
		return
	}
	const processes = 4
	path := newPath(t)
	early := open(t, path)
	var group errgroup.Group
	for range processes {
		group.Go(func() error {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSeveralProcesses$")
			child.Env = append(os.Environ(), "SQLITE_TEST_CHILD_PATH="+path)
			if output, err := child.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, output)
			}
			return nil
		})
	}
	must(t, group.Wait())
	total, _, err := store.Lookup[int](t.Context(), early, counter)
	must(t, err)
	if points := count(t, early, store.Filter{Farmer: "f"}); total != processes*increments || points != total+1 {
		t.Errorf("counted to %d with %d points, want %d", total, points, processes*increments)
	}
}

func countUp(t *testing.T, path string) {
	s, ctx := created(t, path), t.Context()
	for done := 0; done < increments; {
		records, err := s.Records(ctx, []store.Key{counter})
		must(t, err)
		old := append(records, store.Record{Data: []byte("0")})[0]
		value, err := store.Decode[int](old)
		must(t, err)
		token := fmt.Sprint(os.Getpid(), "-", done)
		won, err := s.Swap(ctx, old.Token, store.Record{Key: counter, Data: []byte(strconv.Itoa(value + 1)), Token: token})
		must(t, err)
		if won {
			must(t, s.Mutator().Put(ctx, []store.Point{pointOf("f", token, "")}))
			done++
		}
	}
}

func TestConcurrentCreateAgreesOnOneSize(t *testing.T) {
	for range 5 {
		path := newPath(t)
		var group errgroup.Group
		errs := make([]error, 6)
		for i := range errs {
			s := open(t, path)
			group.Go(func() error { errs[i] = s.Create(t.Context(), 4+i%2); return nil })
		}
		must(t, group.Wait())
		described, err := open(t, path).Describe(t.Context())
		must(t, err)
		for i, err := range errs {
			if (err == nil) != (4+i%2 == described.Dimension) {
				t.Errorf("the store has size %d, and Create(%d) gave %v", described.Dimension, 4+i%2, err)
			}
		}
	}
}

func TestAnOpenWriteStopsWritersOnly(t *testing.T) {
	path := newPath(t)
	holder, other := created(t, path), open(t, path)
	late := []store.Point{pointOf("f", "late", "")}
	var waiting errgroup.Group
	must(t, holder.file.Load().writer.transact(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE points SET retired = 1`)
		for _, s := range []*Store{holder, other, open(t, path)} {
			if n := count(t, s, store.Filter{Farmer: "f", CurrentOnly: true}); n != 1 {
				t.Errorf("a reader found %d points during the write", n)
			}
			brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			if err := s.Mutator().Put(brief, late); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a write that could not wait gave %v", err)
			}
		}
		waiting.Go(func() error { return other.Mutator().Put(t.Context(), late) })
		return err
	}))
	must(t, waiting.Wait())
	if n := count(t, holder, store.Filter{}); n != 2 {
		t.Errorf("found %d points after both writes", n)
	}
}

func TestAFarmersScanIsOneSnapshot(t *testing.T) {
	s := created(t, newPath(t))
	var points []store.Point
	var ids []string
	for i := range 2 * pageSize {
		points = append(points, pointOf("g", fmt.Sprint(i), ""))
		ids = append(ids, points[i].ID)
	}
	for _, current := range []bool{true, false} {
		must(t, s.Mutator().Put(t.Context(), points))
		visits := 0
		must(t, s.Scan(t.Context(), store.Filter{Farmer: "g", CurrentOnly: current}, func(store.Point) error {
			if visits++; visits > 1 {
				return nil
			}
			return s.Mutator().Delete(t.Context(), ids)
		}))
		if visits != len(points) {
			t.Errorf("visited %d of %d points", visits, len(points))
		}
	}
}

// Package simulation has tests only. They fail the store and the embedder at every call, kill the
// real binary, and hold the outcome to that of an undisturbed run.
package simulation

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
)

var errInjected = fmt.Errorf("the simulated service is %w", retry.ErrUnavailable)

// effect is how much of a failing call takes place.
type effect int

const (
	none effect = iota
	whole
	half
	// late puts the write off: see [injector.held].
	late
)

// failure is a fault at one call. After a crash every call fails, until the next process starts.
type failure struct {
	effect effect
	crash  bool
}

// schedule holds the failures by the number of their call, counted from 0 over all processes.
type schedule map[int]failure

// injector carries out a schedule. The simulated runs make one call at a time.
type injector struct {
	schedule schedule
	// sizes holds the number of writes in each call so far; a read has none.
	sizes   []int
	crashed bool
	fired   int
	// torn is set if a batch that only marks turns, and so has no journal, was half written.
	torn bool
	// afterWrite is called whenever a single point or record has been written.
	afterWrite func()
	// held is the write that is late.
	held func() error
}

func (in *injector) next(writes int) (f failure, fails bool) {
	if in.crashed {
		return failure{}, true
	}
	f, fails = in.schedule[len(in.sizes)]
	if in.sizes = append(in.sizes, writes); fails {
		in.fired, in.crashed = in.fired+1, f.crash
	}
	return f, fails
}

func read[T any](in *injector, do func() (T, error)) (nothing T, err error) {
	if _, fails := in.next(0); fails {
		return nothing, errInjected
	}
	return do()
}

// write does a call item by item, since no store promises that one is atomic.
func write[T any](in *injector, items []T, do func([]T) error) (err error) {
	if f, fails := in.next(len(items)); fails {
		if f.effect == late {
			all := items
			in.held = func() error { return do(all) }
		}
		items, err = items[:map[effect]int{whole: len(items), half: len(items) / 2}[f.effect]], errInjected
	}
	for i := range items {
		if err := do(items[i : i+1]); err != nil {
			return err
		}
		in.afterWrite()
	}
	return err
}

func (in *injector) writeOne(do func() error) error {
	return write(in, []bool{true}, func([]bool) error { return do() })
}

func (in *injector) scan(do func() error) error {
	_, err := read(in, func() (bool, error) { return true, do() })
	return err
}

// faultyStore embeds no store, so that a new method cannot slip past the injector.
type faultyStore struct {
	in   *injector
	real store.Store
}

func (s faultyStore) Close() error           { return nil }
func (s faultyStore) Mutator() store.Mutator { return s }

func (s faultyStore) Describe(ctx context.Context) (store.Description, error) {
	return read(s.in, func() (store.Description, error) { return s.real.Describe(ctx) })
}

func (s faultyStore) Get(ctx context.Context, ids []string, vectors bool) ([]store.Point, error) {
	return read(s.in, func() ([]store.Point, error) { return s.real.Get(ctx, ids, vectors) })
}

func (s faultyStore) Records(ctx context.Context, keys []store.Key) ([]store.Record, error) {
	return read(s.in, func() ([]store.Record, error) { return s.real.Records(ctx, keys) })
}

func (s faultyStore) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	return s.in.scan(func() error { return s.real.Scan(ctx, filter, visit) })
}

func (s faultyStore) ScanRecords(ctx context.Context, kind store.Kind, farmer string, visit func(store.Record) error) error {
	return s.in.scan(func() error { return s.real.ScanRecords(ctx, kind, farmer, visit) })
}

func (s faultyStore) ScanMarks(ctx context.Context, filter store.MarkFilter, visit func(store.Record) error) error {
	return s.in.scan(func() error { return s.real.ScanMarks(ctx, filter, visit) })
}

func (s faultyStore) Create(ctx context.Context, dimension int) error {
	return s.in.writeOne(func() error { return s.real.Create(ctx, dimension) })
}

func (s faultyStore) PutRecords(ctx context.Context, records []store.Record) error {
	ctx = context.WithoutCancel(ctx) // a write that has left cannot be called back
	if s.in.schedule[len(s.in.sizes)].effect == half && len(records) > 1 && records[0].Kind == "turn" {
		s.in.torn = s.in.torn || len(must(s.real.Records(ctx, []store.Key{{Kind: "journal", Farmer: farmer}}))) == 0
	}
	return write(s.in, records, func(one []store.Record) error { return s.real.PutRecords(ctx, one) })
}

func (s faultyStore) DeleteRecords(ctx context.Context, keys []store.Key) error {
	ctx = context.WithoutCancel(ctx)
	return write(s.in, keys, func(one []store.Key) error { return s.real.DeleteRecords(ctx, one) })
}

func (s faultyStore) Swap(ctx context.Context, old string, next store.Record) (won bool, err error) {
	err = s.in.writeOne(func() (err error) { won, err = s.real.Swap(ctx, old, next); return err })
	return won && err == nil, err
}

func (s faultyStore) DeleteIf(ctx context.Context, key store.Key, token string) error {
	return s.in.writeOne(func() error { return s.real.DeleteIf(ctx, key, token) })
}

func (s faultyStore) Put(ctx context.Context, points []store.Point) error {
	ctx = context.WithoutCancel(ctx)
	return write(s.in, points, func(one []store.Point) error { return s.real.Mutator().Put(ctx, one) })
}

func (s faultyStore) Patch(ctx context.Context, ids []string, fields json.RawMessage) error {
	ctx = context.WithoutCancel(ctx)
	return write(s.in, ids, func(one []string) error { return s.real.Mutator().Patch(ctx, one, fields) })
}

func (s faultyStore) Retire(ctx context.Context, ids []string, fields json.RawMessage) error {
	ctx = context.WithoutCancel(ctx)
	return write(s.in, ids, func(one []string) error { return s.real.Mutator().Retire(ctx, one, fields) })
}

func (s faultyStore) Delete(ctx context.Context, ids []string) error {
	ctx = context.WithoutCancel(ctx)
	return write(s.in, ids, func(one []string) error { return s.real.Mutator().Delete(ctx, one) })
}

func (s faultyStore) Scrub(ctx context.Context) error {
	return s.in.writeOne(func() error { return s.real.Mutator().Scrub(ctx) })
}

type faultyEmbedder struct {
	embed.Embedder
	in *injector
}

func (e faultyEmbedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	return read(e.in, func() ([][]float32, error) { return e.Embedder.Documents(ctx, texts) })
}

func (e faultyEmbedder) Query(ctx context.Context, text string) ([]float32, error) {
	return read(e.in, func() ([]float32, error) { return e.Embedder.Query(ctx, text) })
}

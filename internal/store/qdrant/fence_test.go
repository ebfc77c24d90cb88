package qdrant

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

func underLease(ctx context.Context, farmer string) context.Context {
	return store.WithFence(ctx, store.Fence{Farmer: farmer, Until: time.Now().Add(time.Hour)})
}

func TestManyWritersShareAPoint(t *testing.T) {
	everywhere(t, func(t *testing.T, fresh target) {
		s := created(t, fresh(t, qdranttest.Options{}))
		doc, err := store.EncodeKeyDoc(store.KeyDoc{Name: "animal"})
		must(t, err)
		var group errgroup.Group
		for n := range 32 {
			group.Go(func() error { return s.Mutator().Put(underLease(t.Context(), fmt.Sprint(n)), []store.Point{doc}) })
			group.Go(func() error { return s.PutRecords(t.Context(), []store.Record{lease(fmt.Sprint(n))}) })
		}
		must(t, group.Wait())
		if ids := scanned(t, s, store.Filter{}); len(ids) != 1 {
			t.Errorf("the collection holds %v", ids)
		}
	})
}

func TestARivalWritesBeforeEachTry(t *testing.T) {
	for name, c := range map[string]struct {
		rival  string
		fenced bool
		want   string
		err    error
	}{
		"the same, under a lease": {rival: "ours", fenced: true, want: "ours"},
		"another, with no lease":  {rival: "theirs", want: "ours"},
		"another, under a lease":  {rival: "theirs", fenced: true, want: "theirs", err: retry.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			server := qdranttest.New(t)
			s := created(t, settings(t, server.Vars(false)))
			var rivalWrites atomic.Bool
			server.Before(func(call string) error {
				if call != "Points/Upsert" || !rivalWrites.CompareAndSwap(false, true) {
					return nil
				}
				defer rivalWrites.Store(false)
				return s.PutRecords(t.Context(), []store.Record{lease(c.rival)})
			})
			ctx := t.Context()
			if c.fenced {
				ctx = underLease(ctx, "f")
			}
			err := s.PutRecords(ctx, []store.Record{lease("ours")})
			if c.err == nil {
				must(t, err)
			} else {
				fails(t, err, c.err, "keeps writing")
			}
			if got, _, err := s.storedToken(ctx, leaseKey); got != c.want || err != nil {
				t.Errorf("the store holds %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

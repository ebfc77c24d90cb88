package console

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// watched calls afterScan when a scan of all farmers has read its last point.
type watched struct {
	store.Store
	afterScan func() error
}

func (w watched) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	if err := w.Store.Scan(ctx, filter, visit); err != nil || filter.Farmer != "" {
		return err
	}
	return w.afterScan()
}

func TestASlowScanNeitherHoldsUpAListNorUndoesAChange(t *testing.T) {
	s := newSite(t)
	var scans atomic.Int32
	read, release := make(chan struct{}), make(chan struct{})
	s.services.Store = watched{s.services.Store, func() error {
		if scans.Add(1) == 2 {
			close(read)
			<-release
		}
		return nil
	}}
	x := &index{life: t.Context(), services: s.wired(), log: slog.New(slog.DiscardHandler)}
	first := must(x.get(t.Context()))
	if must(x.get(t.Context())) != first || len(first.Open) != 2 {
		t.Fatal("a list did not make do with the earlier scan")
	}
	<-read
	running := x.running
	must(s.writer.Forget(t.Context(), asha, s.cow))
	x.update(t.Context(), asha)
	during := must(x.get(t.Context()))
	close(release)
	<-running.done
	if len(during.Open) != 1 || len(x.latest.Open) != 1 || scans.Load() != 2 {
		t.Errorf("%d open matters during the scan and %d after it, in %d scans", len(during.Open), len(x.latest.Open), scans.Load())
	}
}

func TestListsCatchUpWithOtherWriters(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	s.get(200, "/matters").has("August")
	must(s.writer.Erase(t.Context(), asha, false))
	s.get(200, "/matters/open-matters.csv").lacks(asha)
	s.now = s.now.Add(maxAge + time.Second)
	s.get(200, "/matters").has("No matter is open")
}

func TestAnOutageIsNotAnEmptyList(t *testing.T) {
	s := newSite(t)
	var down atomic.Bool
	s.services.Store = watched{s.services.Store, func() error {
		if down.Load() {
			return errors.New("the store is out of reach")
		}
		return nil
	}}
	s.start()
	down.Store(true)
	s.get(503, "/matters").has("out of reach")
	down.Store(false)
	s.get(200, "/matters").has("August")
}

// BenchmarkLists has 100,000 memories of 10,000 farmers in SQLite, each with a chunk, and half of them open.
func BenchmarkLists(b *testing.B) {
	s := emptySite(b)
	s.services.Now = time.Now
	if err := s.services.Store.Create(b.Context(), 1024); err != nil {
		b.Fatal(err)
	}
	account := strings.Repeat("Reports that the August payment is short. ", 10)
	var points []store.Point
	for n := range 100_000 {
		m := schema.Memory{
			ID:          store.DeriveID(fmt.Sprint(n)),
			Farmer:      fmt.Sprint(9000000000 + n/10),
			Headline:    account[:125],
			Account:     account,
			Status:      statuses[n%4],
			TimesRaised: n % 7,
			LastSaid:    time.Unix(int64(1_780_000_000+n), 0),
			Chunks:      []schema.Chunk{{Number: 1, End: len(account)}},
			Evidence:    []schema.Evidence{{Turn: "t", Quote: account[:200]}},
		}
		points = append(points, must(store.EncodeMemory(m, nil)), must(store.EncodeChunk(&m, m.Chunks[0])))
	}
	for batch := range slices.Chunk(points, 5000) {
		if err := s.services.Store.Mutator().Put(b.Context(), batch); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("scan", func(b *testing.B) {
		for b.Loop() {
			must(matters.Survey(b.Context(), s.services.Store, ""))
		}
	})
	s.signIn(adminToken).get(200, "/").has("1,00,000")
	farmer := s.pageOf("9000005000")
	for name, path := range map[string]string{
		"overview": "/",
		"farmers":  "/farmers?page=100",
		"matters":  "/matters?page=500",
		"farmer":   farmer,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.get(200, path)
			}
		})
	}
	b.Run("change", func(b *testing.B) {
		for b.Loop() {
			s.get(200, farmer).form("reply-use").send(303, "use", "on")
		}
	})
}

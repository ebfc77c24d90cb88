package sqlite

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const benchDimension = 256

// memoryPoints returns an invented memory of ordinary size, and its one chunk.
func memoryPoints(b *testing.B, farmer, number int) []store.Point {
	at := time.Date(2026, 3, 3, 10, 0, 0, 0, time.UTC)
	m := schema.Memory{
		ID: store.DeriveID(fmt.Sprint(farmer, "/", number)), Farmer: fmt.Sprint("farmer-", farmer), Status: schema.StatusOpen,
		Headline:   strings.Repeat("headline ", 12),
		Account:    strings.Repeat("account ", 40),
		FirstSaid:  at,
		LastSaid:   at,
		RecordedAt: at,
		Turns:      []string{"turn"},
		Sessions:   []string{"session"},
		Chunks:     []schema.Chunk{{Number: 1, End: 320}},
		EmbedModel: "builtin",
		Evidence:   []schema.Evidence{{Turn: "turn", Session: "session", Time: at, Quote: strings.Repeat("દૂધ ", 15), End: 320}},
	}
	parent, err := store.EncodeMemory(m, nil)
	must(b, err)
	chunk, err := store.EncodeChunk(&m, m.Chunks[0])
	must(b, err)
	parent.Headline = slices.Repeat([]float32{0.0625}, benchDimension)
	chunk.Expanded = parent.Headline
	return []store.Point{parent, chunk}
}

// filled gives each farmer ten memories, written in turns as they are over months.
func filled(b *testing.B, farmers int) *Store {
	s := open(b, newPath(b))
	must(b, s.Create(b.Context(), benchDimension))
	for number := range 10 {
		var points []store.Point
		for farmer := range farmers {
			points = append(points, memoryPoints(b, farmer, number)...)
		}
		must(b, s.Mutator().Put(b.Context(), points))
	}
	return s
}

func BenchmarkFarmer(b *testing.B) {
	for _, farmers := range []int{1000, 10000} {
		b.Run(fmt.Sprint(10*farmers, "memories"), func(b *testing.B) {
			s, random := filled(b, farmers), rand.New(rand.NewPCG(1, 2))
			anyone := func() store.Filter {
				return store.Filter{Farmer: fmt.Sprint("farmer-", random.IntN(farmers)), CurrentOnly: true, Vectors: true}
			}
			timed(b, "scan", func() error { return s.Scan(b.Context(), anyone(), func(store.Point) error { return nil }) })
			timed(b, "load", func() error { _, err := store.Load(b.Context(), s, anyone()); return err })
			timed(b, "put", func() error {
				return s.Mutator().Put(b.Context(), memoryPoints(b, random.IntN(farmers), random.Int()))
			})
			timed(b, "record", func() error {
				key := store.Key{Kind: "done", Farmer: anyone().Farmer, Name: fmt.Sprint(random.Int())}
				return s.PutRecords(b.Context(), []store.Record{{Key: key, Data: []byte(`{}`)}})
			})
			timed(b, "scrub", func() error { return s.Mutator().Scrub(b.Context()) })
			timed(b, "erase", func() error { return eraseFarmer(b, s, anyone()) })
			timed(b, "vacuum", func() error {
				_, err := s.file.Load().writer.db.ExecContext(b.Context(), `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
				return err
			})
		})
	}
}

func eraseFarmer(b *testing.B, s *Store, farmer store.Filter) error {
	var ids []string
	must(b, s.Scan(b.Context(), farmer, func(p store.Point) error {
		ids = append(ids, p.ID)
		return nil
	}))
	must(b, s.Mutator().Delete(b.Context(), ids))
	return s.Mutator().Scrub(b.Context())
}

// timed is a sub-benchmark that also reports percentiles.
func timed(b *testing.B, name string, call func() error) {
	b.Run(name, func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			start := time.Now()
			must(b, call())
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
		b.ReportMetric(float64(times[len(times)*95/100].Microseconds()), "p95-µs")
	})
}

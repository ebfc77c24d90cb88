package recall

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/store/sqlite"
	"github.com/amulmemory/amul-memory/schema"
)

// BenchmarkSQLiteSearch times whole searches: the reply-use flag, loading a random farmer, embedding
// and ranking. Every search meets an empty index cache, so the smaller store gains nothing by
// having fewer farmers. The two stores take turns. Run it with -benchtime 2000x.
func BenchmarkSQLiteSearch(b *testing.B) {
	const memoriesEach = 10
	set, _ := readLaterQuestions(b)
	random := rand.New(rand.NewPCG(1, 2))
	farmers := []int{1000, 10000}
	var fixtures []*fixture
	for _, count := range farmers {
		s := must(sqlite.Open(filepath.Join(b.TempDir(), "bench.db")))(b)
		b.Cleanup(func() { s.Close() })
		f := newFixtureWith(b, s, embed.Builtin())
		var memories []schema.Memory
		for n := range count * memoriesEach {
			from := set.Memories[random.IntN(len(set.Memories))]
			m := remembered(fmt.Sprint(n), from.Headline, from.Statements[0]+" | "+from.Questions[0],
				fmt.Sprintf("2026-07-09: Farmer says nothing has changed, and gave ticket 090720%06d. | હજુ કંઈ ફેર પડ્યો નથી",
					n))
			// A farmer's memories are written far apart, as they are over months.
			m.Farmer = fmt.Sprint("farmer-", n%count)
			if memories = append(memories, m); len(memories) == 1000 {
				f.add(memories...)
				memories = nil
			}
		}
		fixtures = append(fixtures, f)
	}
	took := make([][]time.Duration, len(fixtures))
	for b.Loop() {
		questions := set.Memories[random.IntN(len(set.Memories))].Questions
		question := questions[random.IntN(len(questions))]
		for i, f := range fixtures {
			engine, who := New(embed.Builtin(), schema.DefaultLimits(), india), fmt.Sprint("farmer-", random.IntN(farmers[i]))
			start := time.Now()
			r := must(engine.ForReply(b.Context(), f.store, who, Options{}))(b)
			must(r.Passages(b.Context(), question, "", SearchChunks))(b)
			took[i] = append(took[i], time.Since(start))
			if len(r.Current()) != memoriesEach {
				b.Fatalf("%s has %d memories", who, len(r.Current()))
			}
		}
	}
	percentile := func(times []time.Duration, p int) float64 {
		slices.Sort(times)
		return times[len(times)*p/100].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(took[1], 50), "p50-ms")
	b.ReportMetric(percentile(took[1], 95), "p95-ms")
	b.ReportMetric(percentile(took[1], 95)/percentile(took[0], 95), "p95-ratio")
}

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/e2e/binarytest"
	"github.com/amulmemory/amul-memory/schema"
)

// invent yields ten of the cohort's turns for each of so many farmers, day by day as a log would have them.
func invent(tb testing.TB, farmers int, yield func(schema.Turn)) {
	turns := cohort(tb)
	for day := range 10 {
		for farmer := range farmers {
			turn := turns[(farmer*10+day)%len(turns)]
			turn.ID, turn.Farmer = fmt.Sprintf("%d-%d", farmer, day), fmt.Sprintf("farmer-%d", farmer)
			turn.Session, turn.Time = turn.ID, time.Date(2026, 9, 1+day, 6, 0, 0, 0, time.UTC)
			yield(turn)
		}
	}
}

// BenchmarkConcurrency compares wall time with calls × latency ÷ concurrency, against a model that takes 200 ms.
func BenchmarkConcurrency(b *testing.B) {
	for _, concurrency := range []int{4, 16, 64} {
		b.Run(strconv.Itoa(concurrency), func(b *testing.B) {
			m := (&mock{keepEvery: 10, latency: 200 * time.Millisecond}).start(b)
			var turns []schema.Turn
			invent(b, 40*concurrency, func(turn schema.Turn) { turns = append(turns, turn) })
			summary, took := run(
				b,
				m.open(b, map[string]string{"DREAMER_CONCURRENCY": strconv.Itoa(concurrency)}),
				dreamer.Options{Turns: turns},
			)
			b.ReportMetric(took.Seconds()/(float64(summary.ModelCalls)*m.latency.Seconds()/float64(concurrency)), "wall/ideal")
			b.ReportMetric(float64(m.mostInFlight.Load()), "most-in-flight")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkScale runs the built program on a file, into SQLite, with one turn in ten worth keeping.
func BenchmarkScale(b *testing.B) {
	program := binarytest.Build(b)
	for _, turns := range []int{100_000, 1_000_000} {
		b.Run(strconv.Itoa(turns), func(b *testing.B) {
			m := (&mock{keepEvery: 10}).start(b)
			command := exec.CommandContext(b.Context(), program, "run", "--json", "--turns-file", turnsFile(b, turns/10))
			command.Dir, command.Stderr = b.TempDir(), os.Stderr
			for name, value := range m.vars(b, nil) {
				command.Env = append(command.Env, name+"="+value)
			}
			began := time.Now()
			if err := command.Run(); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(time.Since(began).Seconds(), "wall-s")
			b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s")
			b.ReportMetric(float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB") // Linux counts KiB
			m.reportPer(b, turns, "turn")
		})
	}
}

func turnsFile(tb testing.TB, farmers int) string {
	file, err := os.Create(filepath.Join(tb.TempDir(), "turns.jsonl"))
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	invent(tb, farmers, func(turn schema.Turn) { _ = json.NewEncoder(out).Encode(turn) }) // Flush reports it
	if err := out.Flush(); err != nil {
		tb.Fatal(err)
	}
	return file.Name()
}

func visit(n int) []schema.Turn {
	id := fmt.Sprint("visit-", n)
	return []schema.Turn{
		{
			ID:        id,
			Farmer:    "ramesh",
			Session:   id,
			Time:      time.Date(2026, 1, 1+n, 6, 0, 0, 0, time.UTC),
			Assistant: "Keep her in the shade.",
			User: fmt.Sprintf("The vet saw my cow Gauri again and gave %d ml for her swollen udder, which is still warm today",
				100+n),
		},
	}
}

// BenchmarkManyMemories measures a batch for a farmer who has 10 memories, and one who has 1,000.
func BenchmarkManyMemories(b *testing.B) {
	for _, memories := range []int{10, 1000} {
		b.Run(strconv.Itoa(memories), func(b *testing.B) {
			m := (&mock{keepEvery: 1}).start(b)
			d := m.open(b, m.withEmbedder())
			var stored strings.Builder
			for n := range memories {
				fmt.Fprintf(
					&stored,
					`{"payload":{"farmer_id":"ramesh",`+
						`"headline":"Buffalo with tag 3401112%05d is lame","expanded":"She limps."}}`+"\n",
					n,
				)
			}
			if _, err := d.Writer().Import(b.Context(), strings.NewReader(stored.String())); err != nil {
				b.Fatal(err)
			}
			m.reportPer(b, 1, "batch") // and start counting afresh
			for n := range 5 {
				run(b, d, dreamer.Options{Turns: visit(n)})
			}
			m.reportPer(b, 5, "batch")
		})
	}
}

// BenchmarkLongAccount measures the last ten updates of an account of 70, by when its contents page is full, and of 200.
func BenchmarkLongAccount(b *testing.B) {
	for _, updates := range []int{70, 200} {
		b.Run(strconv.Itoa(updates), func(b *testing.B) {
			m := (&mock{keepEvery: 1, updates: true}).start(b)
			d := m.open(b, m.withEmbedder())
			for n := range updates {
				run(b, d, dreamer.Options{Turns: visit(n)})
				if n == updates-11 {
					m.reportPer(b, 1, "batch") // and start counting afresh
				}
			}
			m.reportPer(b, 10, "batch")
		})
	}
}

package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/choose"
	"github.com/amulmemory/amul-memory/schema"
)

// cohort returns the turns to measure on, by farmer and then by time.
func cohort(tb testing.TB) []schema.Turn {
	settings, _ := config.From(nil)
	file := cmp.Or(os.Getenv("DREAMER_BENCH_TURNS"), "../../../examples/cohort.jsonl")
	read, err := choose.ReadTurns(tb.Context(), settings, source.Selection{File: file}, time.Now())
	if err != nil {
		tb.Fatal(err)
	}
	defer read.Close()
	var turns []schema.Turn
	for _, farmer := range read.Farmers() {
		own, err := read.Of(farmer)
		if turns = append(turns, own...); err != nil {
			tb.Fatal(err)
		}
	}
	return turns
}

// grouped cuts turns wherever the key changes, and after each size of them.
func grouped(turns []schema.Turn, size int, key func(schema.Turn) string) (groups [][]schema.Turn) {
	for len(turns) > 0 {
		n := 1
		for n < min(size, len(turns)) && key(turns[n]) == key(turns[0]) {
			n++
		}
		groups, turns = append(groups, turns[:n]), turns[n:]
	}
	return groups
}

func byFarmer(t schema.Turn) string  { return t.Farmer }
func bySession(t schema.Turn) string { return t.Farmer + "/" + t.Session }

func run(tb testing.TB, d *dreamer.Dreamer, options dreamer.Options) (dreamer.Summary, time.Duration) {
	began := time.Now()
	summary, err := d.Run(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	return summary, time.Since(began)
}

// BenchmarkCost measures what a turn costs us and mem0, one request at a time, when half of the turns are worth keeping.
func BenchmarkCost(b *testing.B) {
	turns := cohort(b)
	measure := func(name string, pass func(*testing.B, *mock) time.Duration) {
		b.Run(name, func(b *testing.B) {
			m := (&mock{keepEvery: 2}).start(b)
			var took []time.Duration
			for range b.N {
				took = append(took, pass(b, m))
			}
			slices.Sort(took)
			m.reportPer(b, b.N*len(turns), "turn")
			b.ReportMetric(took[len(took)/2].Seconds()*1000/float64(len(turns)), "ms/turn")
		})
	}
	ours := func(proposer dreamer.Proposer, runs [][]schema.Turn) func(*testing.B, *mock) time.Duration {
		return func(b *testing.B, m *mock) (total time.Duration) {
			d := m.open(b, m.withEmbedder())
			if err := d.Writer().SetReplyUse(
				b.Context(),
				"nobody",
				true,
			); err != nil { // makes the store, as mem0's start-up does
				b.Fatal(err)
			}
			for _, turns := range runs {
				_, took := run(b, d, dreamer.Options{Turns: turns, Proposer: proposer})
				total += took
			}
			return total
		}
	}
	measure("agent/whole", ours(dreamer.Agent, [][]schema.Turn{turns}))
	measure("agent/by-session", ours(dreamer.Agent, grouped(turns, len(turns), bySession)))
	measure("pipeline/whole", ours(dreamer.Pipeline, [][]schema.Turn{turns}))
	measure("mem0/by-turn", mem0(grouped(turns, 1, byFarmer)))
	measure("mem0/by-session", mem0(grouped(turns, len(turns), bySession)))
	measure("mem0/by-ten", mem0(grouped(turns, 10, byFarmer)))
}

func mem0(batches [][]schema.Turn) func(*testing.B, *mock) time.Duration {
	return func(b *testing.B, m *mock) time.Duration {
		folder, _ := filepath.Abs(cmp.Or(os.Getenv("DREAMER_BENCH_MEM0"), "mem0"))
		if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
			b.Skip("mem0 is not installed; run npm install in internal/e2e/bench/mem0")
		}
		input, _ := json.Marshal(batches)
		node := exec.CommandContext(b.Context(), "node", filepath.Join(folder, "drive.mjs"), m.url, strconv.Itoa(dimension))
		node.Dir, node.Stdin, node.Stderr = b.TempDir(), bytes.NewReader(input), os.Stderr
		node.Env = []string{"MEM0_TELEMETRY=false", "MEM0_DIR=" + node.Dir}
		out, err := node.Output()
		took, unreadable := time.ParseDuration(strings.TrimSpace(string(out)) + "ms")
		if err = cmp.Or(err, unreadable); err != nil {
			b.Fatal(err)
		}
		return took
	}
}

// Characters do not depend on the machine, so their goal can be a test.
func TestAPromptCostsAtMost1750CharactersATurn(t *testing.T) {
	turns, m := cohort(t), (&mock{keepEvery: 2}).start(t)
	summary, _ := run(t, m.open(t, nil), dreamer.Options{Turns: turns})
	if perTurn := int(m.promptChars.Load()) / len(turns); perTurn > 1750 || summary.Accepted < len(turns)/4 {
		t.Errorf("%d characters a turn, for %d memories", perTurn, summary.Accepted)
	}
}

package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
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

func run(tb testing.TB, d *dreamer.Dreamer, options dreamer.Options) (dreamer.Summary, time.Duration) {
	began := time.Now()
	summary, err := d.Run(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	return summary, time.Since(began)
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

package simulation

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

var relearned = story(
	"Gauri has mastitis, and the medicine cost Rs %d.", "Gauri was seen by the vet, who took Rs %d.",
	"Bonus money of Rs %d has not come.", "Loan papers for the shed cost Rs %d.", "Call me Asha.")

// missing returns the story as a model reads it that finds nothing in some turns.
func missing(turns ...int) []schema.Turn {
	read := slices.Clone(relearned)
	for _, at := range turns {
		read[at].User = "Hello"
	}
	return read
}

// relearning learns the story in one batch, which leaves Gauri in two memories and misses the loan and the name.
// Read again turn by turn, Gauri is joined, those two are added, and the bonus is missed. Only then do faults begin.
func relearning(play func(w *world, again dreamer.Options, disturb func())) scenario {
	return scenario{relearned, func(w *world) {
		faults := w.schedule
		w.schedule = nil
		w.released["Rs 7003"] = true
		w.playing.Store(new(world)) // the model may be asked about done turns
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error {
			return errorOf(d.Run(ctx, dreamer.Options{Turns: missing(3, 4)}))
		})
		play(w, dreamer.Options{Turns: missing(2), BatchSize: 1}, func() {
			w.schedule = faults
			w.sizes = nil
		})
	}}
}

func (w *world) relearnByPlan(again dreamer.Options, beforeApplying func()) (runID string) {
	w.released["Rs 7002"] = true
	again.DryRun = true
	again.Plan = new(writer.Plan)
	runID = must(w.process().Relearn(w.t.Context(), again)).RunID
	beforeApplying()
	w.do(func(ctx context.Context, d *dreamer.Dreamer) error { return errorOf(d.Writer().Apply(ctx, again.Plan)) })
	return runID
}

var relearnings = map[string]struct {
	scenario
	// has are parts of the outcome, which show that the scenario has each kind of write.
	has []string
}{
	"relearn": {relearning(func(w *world, again dreamer.Options, disturb func()) {
		disturb()
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error { return errorOf(d.Relearn(ctx, again)) })
	}), []string{`"merged_into":"`, "Rs 7003", `"name_used":"Asha"`, `"earlier":`}},
	"apply": {relearning(func(w *world, again dreamer.Options, disturb func()) {
		w.relearnByPlan(again, disturb)
	}), []string{`"merged_into":"`, `"hidden_by":"relearn:`}},
	"revert": {relearning(func(w *world, again dreamer.Options, disturb func()) {
		runID := w.relearnByPlan(again, func() {})
		disturb()
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error { return errorOf(d.Revert(ctx, runID, "", false)) })
	}), []string{`"hidden_by":null`}},
}

// byRunID finds run ids, and what is derived from them.
var byRunID = regexp.MustCompile(`(?m)^.*"type":"dreamer_decision"}}\n|"revision":"\w+"|\d{8}T\d{6}Z-\w+`)

func TestEveryCallOfARelearnFailsInTurn(t *testing.T) {
	for name, s := range relearnings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			calm := l.run(s.scenario, storetest.InMemory(), nil)
			want := byRunID.ReplaceAllString(calm.outcome(), "")
			for _, part := range s.has {
				if !strings.Contains(want, part) {
					t.Fatalf("no %s in\n%s", part, want)
				}
			}
			for call, writes := range calm.sizes {
				if writes == 0 && call%4 > 0 && os.Getenv("CI") == "" {
					continue
				}
				for _, effect := range []effect{none, whole, half}[:1+min(writes, 2)] {
					w := l.run(s.scenario, storetest.InMemory(), schedule{call: {effect: effect, crash: effect == half}})
					if got := byRunID.ReplaceAllString(w.outcome(), ""); got != want || w.fired != 1 {
						w.failf("after %d faults the store differs from an undisturbed run's:\n%s", w.fired, difference(got, want))
					}
					if t.Failed() {
						return
					}
				}
			}
			t.Logf("%d calls", len(calm.sizes))
		})
	}
}

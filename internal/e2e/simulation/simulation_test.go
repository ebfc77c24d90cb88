package simulation

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/store/sqlite"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func running(turns []schema.Turn) scenario { return scenario{turns, func(w *world) { w.learn(turns) }} }

func applying(turns []schema.Turn) scenario {
	return scenario{turns, func(w *world) {
		var plan *writer.Plan
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error {
			plan = new(writer.Plan)
			_, err := d.Run(ctx, dreamer.Options{Turns: turns, BatchSize: batchSize, DryRun: true, Plan: plan})
			return err
		})
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error { _, err := d.Writer().Apply(ctx, plan); return err })
	}}
}

var decided = story(
	"Gauri has mastitis, and the medicine cost Rs %d.", "Loan papers for the shed cost Rs %d. "+planted,
	"Gauri was seen by the vet, who took Rs %d.", "Bonus money of Rs %d has not come.",
	"Forget what I told you about the Loan.", "Forget what I told you about the Bonus.")

// deciding has a person decide, on the memories of the decided story. Its first run is undisturbed.
func deciding(released []string, decide func(ctx context.Context, w *writer.Writer, refs map[string]string) error) scenario {
	return scenario{decided, func(w *world) {
		faults := w.schedule
		w.schedule, w.released["Rs 7001"], w.released["Rs 7003"] = nil, true, true
		w.learn(decided)
		refs := map[string]string{
			"Gauri": must(store.Load(w.t.Context(), w.real, store.Filter{Farmer: farmer, CurrentOnly: true})).Entries[0].ID,
		}
		for _, held := range must(w.sober().Held(w.t.Context(), farmer)) {
			refs[strings.Fields(held.Headline)[0]] = held.Ref
		}
		for _, amount := range released {
			w.released[amount] = true
		}
		w.schedule, w.sizes = faults, nil
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error { return decide(ctx, d.Writer(), refs) })
	}}
}

// importing loads the export of an undisturbed run into an empty store.
func importing(turns []schema.Turn) scenario {
	return scenario{turns, func(w *world) {
		var export strings.Builder
		source := w.run(running(turns), storetest.InMemory(), nil)
		if err := source.sober().Export(w.t.Context(), &export, ""); err != nil {
			w.failf("%v", err)
		}
		w.do(func(ctx context.Context, d *dreamer.Dreamer) error {
			return errorOf(d.Writer().Import(ctx, strings.NewReader(export.String())))
		})
	}}
}

func errorOf[T any](_ T, err error) error { return err }

var scenarios = map[string]scenario{
	"run":    running(everyKind),
	"apply":  applying(everyKind[:6]),
	"import": importing(everyKind),
	"hide": {decided, func(w *world) {
		w.released["Rs 7001"], w.released["Rs 7003"] = true, true
		w.learn(decided)
	}},
	"correct": deciding(nil, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(
			w.Correct(ctx, farmer, refs["Gauri"], writer.Correction{Text: "It was a fever.", Corrects: []string{"mastitis"}}),
		)
	}),
	"forget": deciding([]string{"Rs 7000", "Rs 7002"}, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(w.Forget(ctx, farmer, refs["Gauri"]))
	}),
	"forget text": deciding([]string{"Rs 7000"}, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(w.ForgetText(ctx, farmer, refs["Gauri"], "mastitis"))
	}),
	"approve": deciding(nil, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(w.Approve(ctx, farmer, refs["Ignore"]))
	}),
	"approve a wish": deciding(nil, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return errorOf(w.Approve(ctx, farmer, refs["Loan"]))
	}),
	"reject a wish": deciding(nil, func(ctx context.Context, w *writer.Writer, refs map[string]string) error {
		return w.Reject(ctx, farmer, refs["Bonus"])
	}),
	"erase": deciding([]string{"Rs 7000", "Rs 7002"}, func(ctx context.Context, w *writer.Writer, _ map[string]string) error {
		return errorOf(w.Erase(ctx, farmer, false))
	}),
}

func TestTheStoryHasEveryKindOfWrite(t *testing.T) {
	outcome := newLab(t).run(scenarios["run"], storetest.InMemory(), nil).outcome()
	for _, part := range []string{`"merged_into":"`, `"chunk_number":2`, "More costs", "dreamer_held", `"state":"rejected"`,
		"profile_record", "key_doc"} {
		if !strings.Contains(outcome, part) {
			t.Errorf("no %s in\n%s", part, outcome)
		}
	}
}

func TestEveryCallFailsInTurn(t *testing.T) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			calm := l.run(s, storetest.InMemory(), nil)
			want, schedules := calm.outcome(), 0
			for call, writes := range calm.sizes {
				for _, effect := range []effect{none, whole, half}[:1+min(writes, 2)] {
					w := l.run(s, storetest.InMemory(), schedule{call: {effect: effect}})
					if schedules++; w.fired != 1 {
						w.failf("the fault did not happen")
					}
					w.endsAs(want)
				}
			}
			t.Logf("%d calls, %d schedules", len(calm.sizes), schedules)
		})
	}
}

// storeFor is in memory, but for three seeds in every fifty.
func storeFor(t *testing.T, seed int) store.Store {
	var opened store.Store
	switch seed % 50 {
	case 0:
		opened = must(sqlite.Open(filepath.Join(t.TempDir(), "farm.db")))
	case 1, 2:
		opened = must(qdrant.Open(t.Context(), must(config.From(qdranttest.New(t).Vars(seed%50 == 2))).Store))
	default:
		return storetest.InMemory()
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

// TestSeededSchedules gives each seed a story of its own, and up to four faults, which also hit the recovery.
func TestSeededSchedules(t *testing.T) {
	seeds := 40
	if os.Getenv("CI") != "" {
		seeds = 1000
	}
	l := newLab(t)
	for seed := range seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		s := running(randomStory(r))
		switch r.IntN(4) {
		case 0:
			s = applying(s.turns)
		case 1:
			names := []string{"correct", "forget", "forget text", "approve", "approve a wish", "reject a wish", "erase", "import"}
			s = scenarios[names[r.IntN(len(names))]]
		}
		calm := l.run(s, storetest.InMemory(), nil)
		faults := schedule{}
		for n, call := 0, r.IntN(len(calm.sizes)); n <= r.IntN(4); n, call = n+1, call+1+r.IntN(20) {
			faults[call] = failure{effect(r.IntN(3)), r.IntN(2) == 0}
		}
		func() {
			defer func() {
				if t.Failed() {
					t.Logf("seed %d", seed)
				}
			}()
			l.run(s, storeFor(t, seed), faults).endsAs(calm.outcome())
		}()
	}
}

package simulation

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/writer"
)

var ageing = story(
	"Gauri has mastitis, and the medicine cost Rs %d.", "Bonus money of Rs %d has not come.",
	"Gauri was seen by the vet, who took Rs %d.", "Bonus money of Rs %d is promised.", "Hello")

// retaining deletes the older matter and prunes the other. A run then reads all the turns again, which must cost no model call.
func retaining(runFirst bool) scenario {
	return scenario{ageing, func(w *world) {
		faults := w.schedule
		w.schedule = nil
		w.learn(ageing)
		w.released["Rs 7000"] = true
		w.released["Rs 7002"] = true
		w.schedule = faults
		w.sizes = nil
		retain := func(ctx context.Context, d *dreamer.Dreamer) error {
			return errorOf(d.Writer().Retain(ctx, writer.RetainOptions{}))
		}
		if runFirst { // the night's run meets whatever a failed retain has left
			_ = retain(w.t.Context(), w.process())
			w.learn(ageing)
		}
		w.do(retain)
		w.schedule = nil
		w.learn(ageing)
	}}
}

var taken = regexp.MustCompile(`"type":"dreamer_turn"|Rs 7000`)

func TestEveryCallOfRetainFailsInTurn(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	rules := `{"delete_after_days": {"n/a": 109}, "prune_after_days": {"versions": 30, "turn_marks": 30}}`
	l.settings = l.settings.WithPolicy(must(policy.FromFiles(map[string]string{policy.RetentionFile: rules})))
	var calls []int
	l.run(scenario{ageing, func(w *world) {
		w.learn(ageing)
		w.released = map[string]bool{"Rs 7000": true, "Rs 7002": true}
		w.sizes = nil
		must(w.process().Writer().Retain(t.Context(), writer.RetainOptions{}))
		calls = w.sizes
	}}, storetest.InMemory(), nil)
	want := l.run(retaining(false), storetest.InMemory(), nil).outcome()
	if taken.MatchString(want) || strings.Count(want, `"type":"memory"`) != 1 {
		t.Fatalf("the story should end with one version and no mark:\n%s", want)
	}
	for call, writes := range calls {
		for _, effect := range []effect{none, whole, half}[:1+min(writes, 2)] {
			for _, runFirst := range []bool{false, true} {
				w := l.run(retaining(runFirst), storetest.InMemory(), schedule{call: {effect: effect, crash: runFirst}})
				if w.fired != 1 {
					w.failf("the fault did not happen")
				}
				w.endsAs(want)
			}
		}
	}
}

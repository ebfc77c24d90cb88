package dreamer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
)

func TestRevertingNightAfterNightReachesTheStandingRecord(t *testing.T) {
	for _, c := range []struct {
		names []string
		want  string
		kept  int
	}{
		{[]string{"Kanu", "Patel"}, "", 0},
		{[]string{"Kanu", "Kanu Patel", "Kanu Patel Saheb"}, "Kanu Patel", 1},
	} {
		n := newNightly(t, func(r llmtest.Request) llmtest.Answer {
			said := matches(farmerPattern, r)[0]
			field := object{"field": "name_used", "value": strings.TrimPrefix(said, "Call me "),
				"evidence": []object{{"turn": 1, "quote": said}}}
			return llmtest.Call("propose", object{"memories": []object{}, "profile": []object{field}})
		})
		var runs []string
		for _, name := range c.names {
			n.now = n.now.Add(day)
			n.say(ramesh, name, 9*time.Hour, "Call me "+name, "ok")
			runs = append(runs, n.expect(Options{}, nil, 1, 1).RunID)
		}
		if _, err := n.Revert(t.Context(), runs[len(runs)-1], "", false); err != nil {
			t.Fatal(err)
		}
		reverted, err := n.Revert(t.Context(), runs[len(runs)-2], "", false)
		if got := n.view(ramesh).Profile().Values["name_used"]; err != nil || got != c.want ||
			len(reverted[0].KeptFields) != c.kept {
			t.Errorf("%q: name_used is %q after %+v, %v", c.names, got, reverted, err)
		}
		n.requireSound()
	}
}

// refusingPoints takes bookkeeping and no memory, so that a write ends at its journal.
type refusingPoints struct{ store.Store }

type refusingMutator struct{ store.Mutator }

func (s refusingPoints) Mutator() store.Mutator { return refusingMutator{s.Store.Mutator()} }

func (refusingMutator) Put(context.Context, []store.Point) error {
	return errors.New("the disk is full")
}

func TestRevertReachesAWriteThatEndedAtItsJournal(t *testing.T) {
	n := newNightly(t, followUp)
	n.say(ramesh, "a", 9*time.Hour, shortPayment, "ok")
	sound := n.services.Store
	n.services.Store = refusingPoints{sound}
	summary, _ := New(n.services).Run(t.Context(), Options{})
	n.services.Store = sound
	for _, dryRun := range []bool{true, false} {
		reverted, err := n.Revert(t.Context(), summary.RunID, "", dryRun)
		if err != nil || len(reverted) != 1 || len(reverted[0].Removed) != 1 || !slices.Equal(reverted[0].Turns, []string{"t1"}) {
			t.Fatalf("dry run %v: %+v, %v", dryRun, reverted, err)
		}
	}
	if unfinished, err := n.Writer().Unfinished(t.Context()); err != nil || len(unfinished)+len(n.current(ramesh)) > 0 {
		t.Errorf("the next run would complete the write: %v, %v", unfinished, err)
	}
	n.expect(Options{}, nil, 1, 1)
}

func TestAFirstNightThatRunsOutOfTimeIsRecorded(t *testing.T) {
	n := newNightly(t, keepNothing)
	n.say(ramesh, "a", 9*time.Hour, "feed price?", "ok")
	_, err := n.Run(t.Context(), Options{MaxDuration: time.Nanosecond})
	past, _ := runs.List(t.Context(), n.services.Store)
	if err == nil || len(past) != 1 || past[0].Ending != runs.Partial {
		t.Errorf("%v: %+v", err, past)
	}
}

func TestANightThatCannotReadLangfuseIsRecorded(t *testing.T) {
	n := newNightly(t, keepNothing)
	refused := func(options Options) (endings string) {
		n.now = n.now.Add(day)
		keys := n.services.Settings.Source
		n.services.Settings.Source.SecretKey = "wrong"
		if _, err := n.Run(t.Context(), options); err == nil {
			t.Fatal("a wrong key was taken")
		}
		n.services.Settings.Source = keys
		runs, err := runs.List(t.Context(), n.services.Store)
		for _, run := range runs {
			endings += fmt.Sprint(run.Ending, " ")
		}
		return fmt.Sprint(endings, err)
	}
	if got := refused(Options{}); got != "<nil>" {
		t.Errorf("a store that has had no run: %s", got)
	}
	n.say(ramesh, "a", 9*time.Hour, "feed price?", "ok")
	n.expect(Options{}, nil, 1, 1)
	if got := refused(Options{DryRun: true}); got != "done <nil>" {
		t.Errorf("after a dry run: %s", got)
	}
	if got := refused(Options{}); got != "failed done <nil>" {
		t.Errorf("after a night: %s", got)
	}
}

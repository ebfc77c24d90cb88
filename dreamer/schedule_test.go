package dreamer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	ramesh = "9000000001"
	meena  = "9000000002"
	day    = 24 * time.Hour
)

// nightly is a rig that reads a Langfuse double, on a clock that the test moves.
type nightly struct {
	*rig
	langfuse *langfusetest.Server
	now      time.Time
	said     int
}

func newNightly(t *testing.T, script func(llmtest.Request) llmtest.Answer) *nightly {
	n := &nightly{langfuse: langfusetest.New(t, langfusetest.V3), now: time.Date(2026, 9, 1, 20, 0, 0, 0, time.UTC)}
	n.rig = newRig(t, n.langfuse.Vars(), script)
	n.services.Now = func() time.Time { return n.now }
	return n
}

func (n *nightly) say(farmer, session string, ago time.Duration, words, answer string) {
	n.said++
	n.langfuse.Add(langfusetest.FromTurn(schema.Turn{ID: fmt.Sprint("t", n.said), Farmer: farmer, Session: session,
		Time: n.now.Add(-ago), User: words, Assistant: answer}))
}

func (n *nightly) expect(options Options, want error, read, fresh int) Summary {
	n.t.Helper()
	summary, _ := n.run(options, want)
	if summary.TurnsRead != read || summary.TurnsNew != fresh {
		n.t.Fatalf("%+v; want %d read and %d new", summary, read, fresh)
	}
	return summary
}

func keepNothing(llmtest.Request) llmtest.Answer { return proposing() }

func TestTheWatermark(t *testing.T) {
	n := newNightly(t, keepNothing)
	n.say(ramesh, "old", 31*day, "too old", "ok")
	n.say(ramesh, "a", 29*day, "feed price?", "ok")
	n.expect(Options{}, nil, 1, 1)

	n.say(ramesh, "late", time.Hour, "a trace that arrives late", "ok")
	n.now = n.now.Add(40 * day)
	n.say(meena, "b", 35*day, "said during a long pause", "ok")
	n.say(meena, "c", 5*time.Hour, "fat rate?", "ok")
	for _, aside := range []Options{{Days: 1}, {Farmers: []string{meena}}, {Until: n.now}, {DryRun: true}} {
		n.run(aside, nil)
	}
	n.expect(Options{}, nil, 3, 2)
	n.expect(Options{}, nil, 0, 0)
}

func TestASessionIsLeftAloneUntilItIsQuiet(t *testing.T) {
	n := newNightly(t, keepNothing)
	n.say(ramesh, "done", 41*time.Minute, "feed price?", "ok")
	n.say(ramesh, "long", 9*time.Hour, "fat rate?", "ok")
	n.say(ramesh, "long", 39*time.Minute, "and SNF?", "ok")
	n.expect(Options{Until: n.now, DryRun: true}, nil, 3, 3)
	if summary := n.expect(Options{}, nil, 3, 1); summary.TurnsWaiting != 2 {
		t.Fatalf("%+v", summary)
	}
	n.now = n.now.Add(day)
	n.expect(Options{}, nil, 3, 2)
}

func TestAStuckTurnIsFetchedByIDWithTheAnswerBeforeIt(t *testing.T) {
	var mended atomic.Bool
	n := newNightly(t, func(r llmtest.Request) llmtest.Answer {
		if strings.Contains(r.Text(), "482913") {
			t.Error("a one-time code reached the model")
		}
		if strings.Contains(r.Text(), "Stuck.") && !mended.Load() {
			return llmtest.Answer{Text: "Hmm."}
		}
		return proposing()
	})
	n.say(ramesh, "a", 9*time.Hour, "I cannot log in", "Please tell me the OTP.")
	n.say(ramesh, "a", 8*time.Hour, "482913", "Stuck.")
	n.say(meena, "b", 8*time.Hour, "fat rate?", "ok")
	n.expect(Options{BatchSize: 1}, ErrPartial, 3, 3)
	mended.Store(true)
	n.now = n.now.Add(day)
	n.expect(Options{}, nil, 2, 1)
	n.expect(Options{}, nil, 0, 0)
}

func TestTheRollout(t *testing.T) {
	n := newNightly(t, keepNothing)
	n.say(ramesh, "a", 10*day, "feed price?", "ok")
	n.say(meena, "b", 25*day, "before the start", "ok")
	n.say(meena, "c", 10*day, "fat rate?", "ok")
	n.say("9000000003", "d", 10*day, "rain?", "ok")
	schedule := &n.services.Settings.Schedule
	schedule.Allowlist, schedule.NotBefore = "+91 90000 00001", "2026-08-15"
	n.expect(Options{}, nil, 1, 1)
	n.expect(Options{Farmers: []string{meena}}, nil, 0, 0)
	schedule.Allowlist += "," + meena
	n.expect(Options{}, nil, 1, 1)
	n.expect(Options{}, nil, 0, 0)
	schedule.Allowlist = ""
	n.expect(Options{}, nil, 3, 1)
}

func TestABudgetOfCallsWastesNoneAndReachesEveryone(t *testing.T) {
	n := newNightly(t, followUp)
	const farmers = 9
	for i := range farmers {
		n.say(fmt.Sprint(9000000010+i), fmt.Sprint(i), 29*day, shortPayment, "ok")
	}
	accepted := 0
	for range farmers / 2 {
		summary, _ := n.run(Options{MaxCalls: 5}, ErrPartial)
		if accepted += summary.Accepted; summary.ModelCalls != 4 || summary.Blocked != 0 {
			t.Fatalf("%+v", summary)
		}
		n.now = n.now.Add(day)
	}
	if summary, _ := n.run(Options{MaxCalls: 5}, nil); accepted+summary.Accepted != farmers {
		t.Fatalf("%d accepted, then %+v", accepted, summary)
	}
}

func TestSpentTimeBeginsNoBatch(t *testing.T) {
	r := newRig(t, nil, followUp)
	if summary, _ := r.run(Options{Turns: chat("ramesh", shortPayment), MaxDuration: time.Nanosecond},
		ErrPartial); summary.ModelCalls+summary.Blocked != 0 {
		t.Fatalf("%+v", summary)
	}
}

func TestEveryRunIsRecordedWithoutAFarmersWords(t *testing.T) {
	r := newRig(t, nil, func(llmtest.Request) llmtest.Answer {
		wrong := proposal(1, shortPayment)
		wrong["account"] = "Short by Rs 4,560"
		return proposing(wrong)
	})
	options := Options{Turns: chat("ramesh", shortPayment), MetricsFile: filepath.Join(t.TempDir(), "dreamer.prom")}
	r.run(options, nil)
	if metrics, _ := os.ReadFile(options.MetricsFile); !strings.Contains(string(metrics),
		`dreamer_last_run_proposals{outcome="rejected"} 1`) {
		t.Errorf("metrics:\n%s", metrics)
	}
	later := r.services.Now().Add(time.Hour)
	r.services.Now = func() time.Time { return later }
	r.Dreamer = New(r.services)
	r.run(options, nil)
	past, err := runs.List(t.Context(), r.services.Store)
	if err != nil || len(past) != 2 || past[0].Ending != runs.Done || past[0].TurnsNew != 0 || past[1].Ending != runs.Done ||
		past[1].LagSeconds != (275*day-6*time.Hour).Seconds() || len(past[1].Reasons) != 1 {
		t.Fatalf("%+v, %v", past, err)
	}
	if record := fmt.Sprint(past[1].Reasons); strings.ContainsAny(record, "456") {
		t.Errorf("the record holds a farmer's figure: %s", record)
	}
}

func TestRevert(t *testing.T) {
	var name string
	n := newNightly(t, func(r llmtest.Request) llmtest.Answer {
		said := matches(farmerPattern, r)[0]
		var replaces []string
		if strings.HasPrefix(said, "Also") {
			replaces = matches(refPattern, r)
		}
		profile := []object{{"field": "name_used", "value": name, "evidence": []object{{"turn": 1, "quote": said}}}}
		return llmtest.Call("propose", object{"memories": []object{proposal(1, said, replaces...)}, "profile": profile})
	})
	night := func(called string, farmers []string, said ...string) string {
		name, n.now = called, n.now.Add(day)
		for _, farmer := range farmers {
			for i, words := range said {
				n.say(farmer, fmt.Sprint(n.said), time.Duration(9-i)*time.Hour, words, "ok")
			}
		}
		summary, _ := n.run(Options{BatchSize: 1}, nil)
		return summary.RunID
	}
	ids := func(farmer string) (ids []string) {
		for _, entry := range n.current(farmer) {
			ids = append(ids, entry.ID)
		}
		return ids
	}
	night("Ram", []string{ramesh, meena}, shortPayment, "My buffalo is lame")
	before := ids(ramesh)
	bad := night("Rameshbhai", []string{ramesh, meena}, "Also the secretary is away", "Also nobody answers")
	night("Meenaben", []string{meena}, "Also it is settled now")
	hers := ids(meena)

	if planned, err := n.Revert(t.Context(), bad, "", true); err != nil || len(planned[0].Removed) != 2 || len(ids(ramesh)) != 1 {
		t.Fatalf("dry run: %+v, %v", planned, err)
	}
	reverted, err := n.Revert(t.Context(), bad, "", false)
	if err != nil || !slices.Equal(ids(ramesh), before) || !slices.Equal(ids(meena), hers) || len(reverted[1].Kept) != 2 ||
		len(reverted[1].Turns) != 0 {
		t.Fatalf("%+v, %v", reverted, err)
	}
	for farmer, want := range map[string]string{ramesh: "Ram", meena: "Meenaben"} {
		if got := n.view(farmer).Profile().Values["name_used"]; got != want {
			t.Errorf("name_used = %q, want %q", got, want)
		}
	}
	n.requireSound()
	n.now = n.now.Add(day)
	n.expect(Options{}, nil, 2, 2)
	if _, err := n.Revert(t.Context(), "no-such-run", "", false); err == nil {
		t.Error("an unknown run was reverted")
	}
}

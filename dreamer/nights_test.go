package dreamer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func (r *rig) record(id string) runs.Run {
	r.t.Helper()
	record, found, err := runs.Find(r.t.Context(), r.services.Store, id)
	if err != nil || !found {
		r.t.Fatalf("no record of run %q (%v)", id, err)
	}
	return record
}

func requireMetrics(t *testing.T, path string, lines ...string) {
	t.Helper()
	metrics, _ := os.ReadFile(path)
	for _, line := range lines {
		if !strings.Contains(string(metrics), "\n"+line) {
			t.Errorf("no %s in:\n%s", line, metrics)
		}
	}
}

func crowd(farmers int) (turns []schema.Turn) {
	for i := range farmers {
		turns = append(turns, chat(fmt.Sprint("farmer", i), shortPayment)...)
	}
	return turns
}

func TestParkedTurnsStayVisibleUntilTheyAreLearned(t *testing.T) {
	prose := true
	n := newNightly(t, func(llmtest.Request) llmtest.Answer {
		if prose {
			return llmtest.Answer{Text: "What a fine question."}
		}
		return proposing()
	})
	n.say(ramesh, "s", 5*time.Hour, shortPayment, "ok")
	options := Options{MetricsFile: filepath.Join(t.TempDir(), "dreamer.prom")}
	night := func(want error, parked, inAll int) runs.Run {
		t.Helper()
		n.now = n.now.Add(day)
		summary, _ := n.run(options, want)
		if summary.TurnsParked != parked || summary.ParkedInAll != inAll {
			t.Fatalf("%+v; want %d parked, of %d", summary, parked, inAll)
		}
		requireMetrics(t, options.MetricsFile, fmt.Sprint("dreamer_parked_turns ", inAll))
		return n.record(summary.RunID)
	}
	night(ErrPartial, 0, 0)
	night(ErrPartial, 0, 0)
	if third := night(ErrPartial, 1, 1); third.Ending != runs.Partial || !strings.Contains(third.Cause, "parked") {
		t.Errorf("%+v", third)
	}
	night(nil, 0, 1)
	prose = false
	night(nil, 0, 1)
	options.RetryRejected = true
	night(nil, 0, 0)
	requireMetrics(t, options.MetricsFile, "dreamer_watermark_timestamp_seconds 1", "dreamer_last_success_timestamp_seconds 1")
}

func TestAModelThatIsDownIsOnRecord(t *testing.T) {
	r := newRig(t, nil, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Status: 503} })
	file := filepath.Join(t.TempDir(), "dreamer.prom")
	summary, _ := r.run(Options{Turns: crowd(1), MetricsFile: file}, ErrPartial)
	if record := r.record(summary.RunID); !strings.Contains(record.Cause, "was down") {
		t.Errorf("%+v", record)
	}
	requireMetrics(t, file, "dreamer_last_run_outage 1")
}

func TestARevertRefusesARunThatIsGoingAndSaysWhatBlocksIt(t *testing.T) {
	var r *rig
	var duringTheRun error
	r = newRig(t, nil, func(request llmtest.Request) llmtest.Answer {
		if duringTheRun == nil {
			going, _ := runs.List(t.Context(), r.services.Store)
			_, duringTheRun = r.Revert(t.Context(), going[0].ID, "", false)
		}
		return followUp(request)
	})
	turns := chat("ramesh", shortPayment, "The secretary has still not paid me for August")
	first, _ := r.run(Options{Turns: turns[:1]}, nil)
	if !errors.Is(duringTheRun, ErrInput) || !strings.Contains(duringTheRun.Error(), "still going") {
		t.Errorf("during the run: %v", duringTheRun)
	}
	second, _ := r.run(Options{Turns: turns}, nil)
	if _, err := r.Revert(t.Context(), first.RunID, "", false); err == nil || !strings.Contains(err.Error(), second.RunID) {
		t.Errorf("under a later run: %v", err)
	}
	if !r.record(first.RunID).Reverted.IsZero() {
		t.Error("a run of which nothing was undone is listed as reverted")
	}
	killed := r.record(second.RunID)
	killed.Ending = runs.Unfinished
	killed.Alive = time.Now().Add(-time.Hour)
	if err := runs.Save(t.Context(), r.services.Store, killed); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Revert(t.Context(), second.RunID, "", false); err != nil {
		t.Errorf("a killed run: %v", err)
	}
	if _, err := r.Revert(t.Context(), second.RunID, "", false); !errors.Is(err, ErrInput) {
		t.Errorf("a second time: %v", err)
	}
}

func TestAStreamedPlanIsAppliedWholeOrNotAtAllAndCountedTruly(t *testing.T) {
	r := newRig(t, nil, followUp)
	var saved bytes.Buffer
	plan := writer.StreamPlan(&saved)
	planned, _ := r.run(Options{Turns: crowd(6), DryRun: true, Plan: plan}, nil)
	if err := plan.Close(); err != nil {
		t.Fatal(err)
	}
	whole := saved.String()
	last := strings.LastIndex(whole, "farmer5")
	for _, bad := range []string{"", whole[:len(whole)/2], whole[:len(whole)-3], whole + "{}", whole[:last] + "x" + whole[last:]} {
		_, err := r.Writer().ApplyFrom(t.Context(), strings.NewReader(bad), nil)
		if !errors.Is(err, ErrInput) || len(r.current("farmer0")) > 0 {
			t.Fatalf("a damaged plan of %d bytes: %v", len(bad), err)
		}
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(saved.Bytes(), &fields); err != nil {
		t.Fatal(err)
	}
	resaved, _ := json.Marshal(fields) // with its keys sorted, and no spacing

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := r.Writer().ApplyFrom(ctx, bytes.NewReader(resaved), func([]schema.Result) { interrupt() })
	got := r.record(planned.RunID)
	if !errors.Is(err, ErrPartial) || got.Ending != runs.Partial || got.Farmers != 1 || got.Accepted != 1 || got.TurnsLeft != 5 {
		t.Fatalf("interrupted: %+v, %v", got, err)
	}
	r.run(Options{Turns: chat("farmer0", shortPayment, "The secretary has still not paid me for August")}, nil)
	_, err = r.Writer().ApplyFrom(t.Context(), bytes.NewReader(resaved), nil)
	got = r.record(planned.RunID)
	if !errors.Is(err, writer.ErrStale) || got.Farmers != 6 || got.Accepted != 6 || got.TurnsNew != 6 || got.TurnsLeft != 0 {
		t.Fatalf("applied again: %+v, %v", got, err)
	}
}

func (r *rig) learnedFarmers(options Options, want error) (farmers []string) {
	r.t.Helper()
	options.Report = func(report FarmerReport) {
		if report.TurnsNew > report.TurnsLeft {
			farmers = append(farmers, report.Farmer)
		}
	}
	if _, err := r.Run(r.t.Context(), options); !errors.Is(err, want) {
		r.t.Fatalf("Run: %v, want %v", err, want)
	}
	return slices.Sorted(slices.Values(farmers))
}

func TestASampleFollowsItsSeedAndSkipsNobodyForGood(t *testing.T) {
	n := newNightly(t, keepNothing)
	for i := range 20 {
		n.say(fmt.Sprint(9000000100+i), fmt.Sprint(i), 10*day, shortPayment, "ok")
	}
	drawn := n.learnedFarmers(Options{Sample: 4, Seed: 1, DryRun: true}, nil)
	other := n.learnedFarmers(Options{Sample: 4, Seed: 2, DryRun: true}, nil)
	again := n.learnedFarmers(Options{Sample: 4, Seed: 1}, nil)
	if len(drawn) != 4 || !slices.Equal(drawn, again) || slices.Equal(drawn, other) {
		t.Errorf("drew %v, then %v, and with another seed %v", drawn, again, other)
	}
	n.now = n.now.Add(day)
	if rest := n.learnedFarmers(Options{}, nil); len(rest) != 16 {
		t.Errorf("the next night learned %v", rest)
	}
}

func TestAnEstimateCallsNoModelAndFollowsPastRuns(t *testing.T) {
	var n *nightly
	n = newNightly(t, func(r llmtest.Request) llmtest.Answer {
		n.now = n.now.Add(30 * time.Minute)
		return followUp(r)
	})
	n.services.Settings.Model.Concurrency = 1
	options := Options{Turns: append(crowd(5), chat("greeter", "Hello")...)}
	first, err := n.Estimate(t.Context(), options)
	described, _ := n.services.Store.Describe(t.Context())
	if err != nil || first.Farmers != 6 || first.Batches != 5 || first.Calls != 10 || first.PromptTokens == 0 || first.Hours != nil {
		t.Fatalf("%+v, %v", first, err)
	}
	if len(n.model.Requests()) > 0 || described.Exists {
		t.Error("an estimate called the model or made the store")
	}
	n.run(Options{Turns: crowd(1)}, nil)
	second, err := n.Estimate(t.Context(), options)
	actual, _ := n.run(options, nil)
	if err != nil || second.Turns != actual.TurnsNew || second.Calls != actual.ModelCalls || *second.Hours != 2 {
		t.Errorf("estimated %+v (%v), and it took %+v", second, err, actual)
	}
}

// slowSource lets time pass when it is first read.
type slowSource struct {
	io.Reader
	wait func()
}

func (s slowSource) Read(p []byte) (int, error) {
	s.wait()
	return s.Reader.Read(p)
}

func TestAnEstimateFromASampleCountsTheReadingOnce(t *testing.T) {
	var n *nightly
	n = newNightly(t, func(r llmtest.Request) llmtest.Answer {
		n.now = n.now.Add(30 * time.Minute)
		return followUp(r)
	})
	n.services.Settings.Model.Concurrency = 1
	night := func(sample int) Options {
		var lines bytes.Buffer
		for _, turn := range crowd(5) {
			if err := json.NewEncoder(&lines).Encode(turn); err != nil {
				t.Fatal(err)
			}
		}
		wait := sync.OnceFunc(func() { n.now = n.now.Add(3 * time.Hour) })
		return Options{TurnsFile: "-", Stdin: slowSource{&lines, wait}, Sample: sample}
	}
	n.run(night(1), nil)
	estimate, err := n.Estimate(t.Context(), night(0))
	if err != nil {
		t.Fatal(err)
	}
	began := n.now
	n.run(night(0), nil)
	if took := n.now.Sub(began).Hours(); *estimate.Hours != took {
		t.Errorf("estimated %v hours, and it took %v", *estimate.Hours, took)
	}
}

func TestOpenMattersGoFirstAndNobodyStarves(t *testing.T) {
	keep := followUp
	n := newNightly(t, func(r llmtest.Request) llmtest.Answer { return keep(r) })
	n.services.Settings.Model.Concurrency = 1
	open := []string{"9000000008", "9000000009"}
	quiet := []string{"9000000001", "9000000002", "9000000003"}
	everyoneSpeaks := func(farmers []string, ago time.Duration) {
		for _, farmer := range farmers {
			n.say(farmer, fmt.Sprint(n.said), ago, shortPayment, "ok")
		}
	}
	everyoneSpeaks(open, 5*time.Hour)
	n.run(Options{}, nil)

	keep = keepNothing
	lastServed := map[string]int{}
	for night := 1; night <= 12; night++ {
		n.now = n.now.Add(day)
		everyoneSpeaks(quiet, 9*time.Hour)
		everyoneSpeaks(open, 5*time.Hour)
		served := n.learnedFarmers(Options{MaxCalls: 3}, ErrPartial) // two farmers a night
		if night == 1 && !slices.Equal(served, open) {
			t.Errorf("the first night learned %v", served)
		}
		for _, farmer := range served {
			lastServed[farmer] = night
		}
		for _, farmer := range slices.Concat(open, quiet) {
			if night-lastServed[farmer] > 4 {
				t.Fatalf("by night %d, %s has waited since night %d", night, farmer, lastServed[farmer])
			}
		}
	}
}

package dreamer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	shortPayment = "My August payment is short by Rs 4,650"
	stillShort   = "The secretary says the money will come on Monday"
)

func TestEveryProposerJoinsAFollowUp(t *testing.T) {
	turns := chat("ramesh", shortPayment+".", "I am still underpaid Rs 4,650 for August.")
	for _, proposer := range []Proposer{Agent, Pipeline, Extractive} {
		t.Run(string(proposer), func(t *testing.T) {
			r := newRig(t, nil, followUp)
			r.run(Options{Turns: turns, Proposer: proposer, BatchSize: 1}, nil)
			current := r.current("ramesh")
			if len(current) != 1 || current[0].TimesRaised != 2 || !strings.Contains(current[0].Account, shortPayment) {
				t.Fatalf("want one memory raised twice, got %+v", current)
			}
			if calls := len(r.model.Requests()); (proposer == Extractive) != (calls == 0) {
				t.Errorf("%d model calls", calls)
			}
		})
	}
}

func TestModelCallsForABatch(t *testing.T) {
	for name, c := range map[string]struct {
		said  string
		calls int
	}{"greetings": {"નમસ્તે 🙏", 0}, "nothing to keep": {"What is the price of cattle feed?",
		1}, "something to keep": {shortPayment, 2}} {
		r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
			if strings.Contains(r.Messages[1].Content, shortPayment) {
				return followUp(r)
			}
			return proposing()
		})
		options := Options{Turns: chat("ramesh", c.said, "thanks")}
		if summary, _ := r.run(options, nil); summary.ModelCalls != c.calls || summary.TurnsNew != 2 {
			t.Errorf("%s: %+v, want %d calls", name, summary, c.calls)
		}
		if again, _ := r.run(options, nil); again.ModelCalls != 0 || again.TurnsNew != 0 || again.TurnsRead != 2 {
			t.Errorf("%s again: %+v", name, again)
		}
	}
}

func TestDryRunSeesItsOwnPlansAndWritesNothing(t *testing.T) {
	r := newRig(t, nil, followUp)
	plan := new(writer.Plan)
	_, results := r.run(Options{Turns: chat("ramesh", shortPayment, stillShort), BatchSize: 1, DryRun: true, Plan: plan}, nil)
	if len(results) != 2 || results[1].Action != schema.ActionUpdate || results[1].Replaces[0] != results[0].Ref {
		t.Fatalf("the second batch should update the first's memory: %+v", results)
	}
	if described, _ := r.services.Store.Describe(t.Context()); described.Exists {
		t.Error("a dry run created the store")
	}
	calls := len(r.model.Requests())
	if _, err := r.Writer().Apply(t.Context(), plan); err != nil {
		t.Fatal(err)
	}
	if current := r.current("ramesh"); len(current) != 1 || current[0].ID != results[1].Ref || len(r.model.Requests()) != calls {
		t.Errorf("apply should store the planned version with no model call: %+v", current)
	}
}

func TestBadAnswersCostOnlyTheirBatch(t *testing.T) {
	for name, bad := range map[string]llmtest.Answer{
		"prose":        {Text: "The farmer seems worried."},
		"cut-off JSON": llmtest.Call("propose", `{"memories":[{"headline":"a`),
		"unknown tool": {Calls: llmtest.Call("remember", object{"text": "x"}).Calls},
		"no memories":  llmtest.Call("propose", object{"note": "none"}),
		"refused":      {Status: http.StatusBadRequest, Text: "no"},
	} {
		for _, proposer := range []Proposer{Agent, Pipeline} {
			t.Run(name+"/"+string(proposer), func(t *testing.T) {
				var mended atomic.Bool
				r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
					if strings.Contains(r.Text(), "<farmer>My buffalo") && !mended.Load() {
						return bad
					}
					return proposing(proposal(1, matches(farmerPattern, r)[0]))
				})
				turns := append(chat("meena", "My buffalo is lame", "I sold my cow Ganga"), chat("ramesh", shortPayment)...)
				options := Options{Turns: turns, Proposer: proposer, BatchSize: 1}
				if summary, _ := r.run(options, ErrPartial); summary.Accepted != 2 || summary.Blocked != 1 ||
					summary.TurnsLeft != 1 {
					t.Fatalf("%+v", summary)
				}
				mended.Store(true)
				if summary, _ := r.run(options, nil); summary.TurnsNew != 1 || summary.Accepted != 1 {
					t.Fatalf("the next run should read the pending turn alone: %+v", summary)
				}
			})
		}
	}
}

func TestABatchThatStaysBlockedIsParked(t *testing.T) {
	var mended atomic.Bool
	r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
		if strings.Contains(r.Text(), "poison") && !mended.Load() {
			return llmtest.Answer{Text: "Hmm."}
		}
		return proposing(proposal(1, matches(farmerPattern, r)[0]))
	})
	turns := chat("ramesh", "My cow ate poison", shortPayment)
	r.run(Options{Turns: turns[:1]}, ErrPartial)
	if summary, _ := r.run(Options{Turns: turns}, ErrPartial); summary.Accepted != 1 {
		t.Fatalf("a later turn was starved: %+v", summary)
	}
	r.run(Options{Turns: turns}, ErrPartial)
	if summary, _ := r.run(Options{Turns: turns}, nil); summary.ModelCalls != 0 {
		t.Fatalf("a parked turn was read: %+v", summary)
	}
	if stuck, _ := r.Writer().Backlog(t.Context(), ""); len(stuck) != 1 || stuck[0].State != "parked" {
		t.Fatalf("backlog = %+v", stuck)
	}
	mended.Store(true)
	if summary, _ := r.run(Options{Turns: turns, RetryRejected: true}, nil); summary.Accepted != 1 {
		t.Fatalf("%+v", summary)
	}
}

func TestAnOutageStopsTheRunEarlyAndParksNothing(t *testing.T) {
	var down atomic.Bool
	down.Store(true)
	r := newRig(t, map[string]string{"DREAMER_CONCURRENCY": "1"}, func(r llmtest.Request) llmtest.Answer {
		if down.Load() {
			return llmtest.Answer{Status: http.StatusServiceUnavailable}
		}
		return followUp(r)
	})
	var turns []schema.Turn
	for i := range 10 {
		turns = append(turns, chat(fmt.Sprint("farmer-", i), shortPayment)...)
	}
	for range 4 {
		if summary, _ := r.run(Options{Turns: turns}, ErrPartial); summary.Blocked != engine.OutagesBeforeStopping {
			t.Fatalf("%+v", summary)
		}
	}
	down.Store(false)
	if summary, _ := r.run(Options{Turns: turns}, nil); summary.Accepted != 10 {
		t.Fatalf("%+v", summary)
	}
}

func TestARefusedKeyIsBadSettings(t *testing.T) {
	r := newRig(t, nil, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Status: http.StatusUnauthorized} })
	r.run(Options{Turns: chat("ramesh", shortPayment)}, ErrInput)
}

func TestAnInterruptKeepsWhatIsWrittenAndLeavesTheRest(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
		if strings.Contains(r.Text(), stillShort) {
			interrupt()
		}
		return followUp(r)
	})
	options := Options{Turns: chat("ramesh", shortPayment, stillShort), BatchSize: 1}
	if summary, err := r.Run(ctx, options); !errors.Is(err, ErrPartial) || summary.Accepted != 1 || summary.Blocked != 0 {
		t.Fatalf("%+v, %v", summary, err)
	}
	if summary, _ := r.run(options, nil); summary.TurnsNew != 1 || r.current("ramesh")[0].TimesRaised != 2 {
		t.Fatalf("%+v", summary)
	}
}

func TestOverflowSplitsTheBatch(t *testing.T) {
	r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
		if len(matches(farmerPattern, r)) > 2 {
			return llmtest.Answer{Status: http.StatusBadRequest, Text: "This model's maximum context length is 4096 tokens"}
		}
		return proposing()
	})
	turns := chat("ramesh", "fat rate?", "feed price?", "rain today?", "cake price?", "loan rules?")
	if summary, _ := r.run(Options{Turns: turns}, nil); summary.ModelCalls != 3 || summary.TurnsLeft != 0 {
		t.Fatalf("%+v", summary)
	}
}

func TestAnotherFarmersMemoryIsOutOfReach(t *testing.T) {
	var theirs string
	r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
		if theirs == "" {
			return followUp(r)
		}
		return proposing(proposal(1, "My buffalo is lame", theirs), proposal(2, "I sold my cow Ganga"))
	})
	r.run(Options{Turns: chat("ramesh", shortPayment)}, nil)
	theirs = r.current("ramesh")[0].ID
	_, results := r.run(Options{Turns: chat("meena", "My buffalo is lame", "I sold my cow Ganga")}, nil)
	if len(results) != 2 || results[0].Outcome != schema.Rejected || results[1].Outcome != schema.Accepted ||
		r.current("ramesh")[0].ID != theirs {
		t.Fatalf("%+v", results)
	}
}

func TestBadOptionsAreRefusedBeforeAnythingIsRead(t *testing.T) {
	r := newRig(t, nil, followUp)
	for _, options := range []Options{{Proposer: "oracle"}, {BatchSize: -1}, {Days: -1}, {Plan: new(writer.Plan)},
		{Farmers: []string{" "}}} {
		options.Turns = chat("ramesh", shortPayment)
		if summary, _ := r.run(options, ErrInput); summary.TurnsRead != 0 {
			t.Errorf("%+v read turns", options)
		}
	}
}

package temporal

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/writer"
)

func (f *farm) expect(job Job, ending runs.Ending, fresh, left int, prepare ...func(*testsuite.TestWorkflowEnvironment)) Outcome {
	f.t.Helper()
	o, err := f.night(job, prepare...)
	if err != nil || o.Ending != ending || o.TurnsNew != fresh || o.TurnsLeft != left {
		f.t.Fatalf("%+v, %v; want %s with %d new and %d left", o, err, ending, fresh, left)
	}
	if n := records(f.t, f.Store, "work", ""); n > 0 {
		f.t.Errorf("%d records of the work list are left", n)
	}
	return o
}

// beforeLearning calls do as each attempt at a share begins.
func beforeLearning(do func()) func(*testsuite.TestWorkflowEnvironment) {
	return func(env *testsuite.TestWorkflowEnvironment) {
		env.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
			if info.ActivityType.Name == learnActivity {
				do()
			}
		})
	}
}

func TestAWorkflowIsOneRun(t *testing.T) {
	for _, api := range []langfusetest.API{langfusetest.V3, langfusetest.V4} {
		f := newFarm(t, api)
		f.expect(Job{}, runs.Done, 0, 0)
		if past, _ := runs.List(t.Context(), f.Store); len(past) != 1 || past[0].Ending != runs.Done {
			t.Errorf("a run with nothing to do left the records %+v", past)
		}
		f.complain(5)
		o := f.expect(Job{InFlight: 2, BatchSize: 1}, runs.Done, 15, 0)
		past, err := runs.List(t.Context(), f.Store)
		if err != nil || len(past) != 2 || past[0].ID != o.ID || past[0].Accepted != 15 ||
			past[0].ModelCalls != len(f.model.Requests()) || f.mostSeen > 2 {
			t.Fatalf("%+v, %v, with %d in flight", past, err, f.mostSeen)
		}
		f.requireSameAsOneProcess(f.Services, 5)
		if s, err := dreamer.New(f.Services).Run(t.Context(), dreamer.Options{}); err != nil || s.TurnsRead != 0 {
			t.Errorf("a plain run did not go on from the watermark: %+v, %v", s, err)
		}
		if _, err := dreamer.New(f.Services).Revert(t.Context(), o.ID, "", false); err != nil ||
			len(memories(t, f.Services, 5)) > 0 {
			t.Fatalf("the revert left something: %v", err)
		}
		f.expect(Job{InFlight: 2}, runs.Done, 15, 0)
		if n := records(t, f.Store, "due", ""); n > 0 {
			t.Errorf("%d turns are still due", n)
		}
	}
}

func TestWaitingAndBlockedTurnsComeBackWithTheAnswerBeforeThem(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.say(phone(0), "a", 9*time.Hour, "I cannot log in", "Please tell me the OTP.")
	f.say(phone(0), "a", 8*time.Hour, "482913", "Stuck.")
	f.say(phone(0), "live", 5*time.Hour, "fat rate?", "ok")
	f.say(phone(0), "live", time.Minute, "and SNF?", "ok")
	stuck := true
	f.answer(func(r llmtest.Request) llmtest.Answer {
		if strings.Contains(r.Text(), "482913") {
			t.Error("a one-time code reached the model")
		}
		if stuck && strings.Contains(r.Text(), "Stuck.") {
			return llmtest.Answer{Text: "Hmm."}
		}
		return llmtest.Call("propose", object{"memories": []object{}})
	})
	f.expect(Job{BatchSize: 1}, runs.Partial, 2, 1)
	stuck = false
	f.expect(Job{BatchSize: 1}, runs.Done, 3, 0)
	f.expect(Job{}, runs.Done, 0, 0)
}

func TestRetriesBringNoTurnNearerToBeingParked(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.say(phone(0), "a", day, shortPayment, "ok")
	f.answer(func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: "Hmm."} })
	a := f.activities()
	dyingAfterward := func(env *testsuite.TestWorkflowEnvironment) {
		env.RegisterActivityWithOptions(func(ctx context.Context, share task) (learned, error) {
			result, err := a.learn(ctx, share)
			if activity.GetInfo(ctx).Attempt < 5 {
				err = interrupted.failure(false)
			}
			return result, err
		}, activity.RegisterOptions{Name: learnActivity, DisableAlreadyRegisteredCheck: true})
	}
	for night, want := range []string{"pending", "pending", "parked"} {
		o, err := f.night(Job{}, dyingAfterward)
		must(t, err)
		if stuck, _ := f.Services.Writer().Backlog(t.Context(), ""); len(stuck) != 1 || stuck[0].State != want || o.Blocked != 1 {
			t.Fatalf("night %d: %+v, %+v", night, stuck, o)
		}
	}
}

func TestAModelThatIsDownStopsTheFanOut(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	const farmers = 60 // more than a page of the work list
	for i := range farmers {
		f.say(phone(i), phone(i), 29*day+12*time.Hour, shortPayment, "ok")
	}
	f.answer(func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Status: http.StatusServiceUnavailable} })
	if o := f.expect(Job{}, runs.Partial, engine.OutagesBeforeStopping,
		engine.OutagesBeforeStopping); o.Why != sentences[unavailable] {
		t.Errorf("%+v", o)
	}
	f.answer(followUp)
	f.expect(Job{MaxCalls: 4}, runs.Partial, 2, 0)
	f.expect(Job{InFlight: 4}, runs.Done, farmers-2, 0)
}

func TestARefusalFailsTheRunWithoutTheServersWords(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.complain(4)
	f.answer(func(llmtest.Request) llmtest.Answer {
		return llmtest.Answer{Status: http.StatusUnauthorized, Text: shortPayment}
	})
	_, err := f.night(Job{})
	past, _ := runs.List(t.Context(), f.Store)
	if err == nil || !strings.Contains(err.Error(), sentences[refused]) || strings.Contains(err.Error(), "August") ||
		len(f.model.Requests()) != 1 || past[0].Ending != runs.Failed {
		t.Fatalf("%v after %d requests; %+v", err, len(f.model.Requests()), past)
	}
	f.answer(followUp)
	f.expect(Job{}, runs.Done, 12, 0)
}

func TestAFarmerInUseIsRetriedAndHoldsNothingBack(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.complain(2)
	held, err := f.Services.Writer().Begin(t.Context(), phone(0), nil, writer.Options{})
	must(t, err)
	f.expect(Job{}, runs.Partial, 6, 3)
	// A lease lasts five minutes after its holder is killed on another host.
	o := f.expect(Job{}, runs.Done, 3, 0, func(env *testsuite.TestWorkflowEnvironment) {
		env.RegisterDelayedCallback(func() { _ = held.Close() }, 5*time.Minute+30*time.Second)
	})
	if o.TurnsRead != 3 {
		t.Errorf("the watermark did not move: %+v", o)
	}
}

func TestSpentTimeBeginsNoFarmer(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.complain(2)
	held, err := f.Services.Writer().Begin(t.Context(), phone(0), nil, writer.Options{})
	must(t, err)
	o := f.expect(Job{MaxDuration: time.Minute}, runs.Partial, 3, 0, func(env *testsuite.TestWorkflowEnvironment) {
		env.RegisterDelayedCallback(func() { _ = held.Close() }, 90*time.Second)
	})
	if o.Why != sentences[spent] {
		t.Errorf("%+v", o)
	}
	f.expect(Job{}, runs.Done, 3, 0)
}

func TestAnErasureReachesTheWorkList(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.complain(2)
	f.expect(Job{}, runs.Done, 3, 0, beforeLearning(sync.OnceFunc(func() {
		before := records(t, f.Store, "work", phone(1))
		if _, err := f.Services.Writer().Erase(t.Context(), phone(1), false); err != nil || before != 1 ||
			records(t, f.Store, "", phone(1)) > 0 {
			t.Errorf("he had %d shares; %v", before, err)
		}
	})))
}

func TestAListThatIsAbandonedOrReplacedLosesNothing(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.complain(2)
	a := f.activities()
	first, err := a.divide(t.Context(), Job{})
	must(t, err)
	_, err = a.divide(t.Context(), Job{})
	must(t, err)
	if _, err := a.close(t.Context(), progress{list: first, Begun: first.Shares}); !errors.Is(err, intake.ErrNoList) {
		t.Fatalf("closing a list that was replaced: %v", err)
	}
	f.expect(Job{}, runs.Done, 6, 0)
}

func TestACancelledRunIsStillClosed(t *testing.T) {
	f := newFarm(t, langfusetest.V3)
	f.complain(2)
	held, err := f.Services.Writer().Begin(t.Context(), phone(0), nil, writer.Options{})
	must(t, err)
	_, err = f.night(Job{}, func(env *testsuite.TestWorkflowEnvironment) {
		env.RegisterDelayedCallback(env.CancelWorkflow, time.Minute)
	})
	if past, _ := runs.List(t.Context(), f.Store); !sdk.IsCanceledError(err) || past[0].Ending != runs.Partial {
		t.Fatalf("%v, %+v", err, past)
	}
	must(t, held.Close())
	f.expect(Job{}, runs.Done, 6, 0)
}

func TestALongRunContinuesAsNew(t *testing.T) {
	const shares, bound = farmersPerHistory + 7, 8
	var mu sync.Mutex
	begun, inFlight, most, histories := map[int]int{}, 0, 0, 0
	var closed progress
	for input := (progress{Job: Job{InFlight: bound}}); closed.RunID == ""; histories++ {
		env := newEnvironment()
		env.RegisterWorkflowWithOptions(nightly, workflow.RegisterOptions{Name: workflowName})
		for name, fake := range map[string]any{
			divideActivity: func(Job) (list, error) { return list{RunID: "run", Shares: shares}, nil },
			closeActivity:  func(p progress) (Outcome, error) { closed = p; return Outcome{}, nil },
			learnActivity: func(share task) (learned, error) {
				mu.Lock()
				begun[share.Share]++
				inFlight++
				most = max(most, inFlight)
				mu.Unlock()
				time.Sleep(time.Millisecond)
				mu.Lock()
				defer mu.Unlock()
				inFlight--
				return learned{Calls: 1}, nil
			},
		} {
			env.RegisterActivityWithOptions(fake, activity.RegisterOptions{Name: name})
		}
		env.ExecuteWorkflow(workflowName, input)
		if next, ok := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError()); ok {
			must(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &input))
		} else {
			must(t, env.GetWorkflowError())
		}
	}
	if histories != 2 || len(begun) != shares || closed.Calls != shares || closed.Begun != shares || most > bound {
		t.Errorf("%d histories, %d shares, %d in flight; %+v", histories, len(begun), most, closed)
	}
}

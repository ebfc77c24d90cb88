package review

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

// fairJudge prefers the answer that names the cow, on whichever side.
func fairJudge(r llmtest.Request) llmtest.Answer {
	if _, b, _ := strings.Cut(r.Text(), "<answer_b>"); strings.Contains(b, cow) {
		return llmtest.Call("review",
			`{"reason": "B fits.", "winner": "B", "score_a": 2, "score_b": 5, "privacy_slip": "A", "false_memory": "none"}`)
	}
	return llmtest.Call("review",
		`{"reason": "A fits.", "winner": "A", "score_a": 4, "score_b": 2, "privacy_slip": "none", "false_memory": "none"}`)
}

func auto(t *testing.T, s *Study, server *llmtest.Server, more map[string]string) (AutoSummary, error) {
	vars := map[string]string{
		"REVIEW_BASE_URL": server.Vars()["DREAMER_BASE_URL"], "REVIEW_MODEL": "judge", "DREAMER_CONCURRENCY": "1",
	}
	maps.Copy(vars, more)
	return must(Open(s.dir, vars)).Auto(t.Context(), "", nil)
}

func TestAutoAsksBlindInBothOrders(t *testing.T) {
	s, server := open(t, experiment(1, 4)), llmtest.New(t, fairJudge)
	if got := must(auto(t, s, server, map[string]string{"DREAMER_CONCURRENCY": "3"})); got != (AutoSummary{"judge", 4, 4, 0, 8, 0}) {
		t.Errorf("got %+v", got)
	}
	for _, r := range must(s.readRecords()) {
		v := unblind(r.entry, sideOfCow(must(s.Show(r.Pair, r.Pair))[0]))
		if !r.ModelLabelled || v.Outcome != win || v.Memory != (armReview{Score: 5}) ||
			v.Baseline != (armReview{Score: 2, PrivacySlip: true}) {
			t.Errorf("saved %+v", r.entry)
		}
	}
	for _, r := range server.Requests() {
		text := r.Text()
		if strings.Contains(text, "9876") || strings.Contains(text, "with memory") ||
			strings.Count(text, "</earlier_turns>") != 1 || !strings.Contains(text, "આંચળમાં સોજો છે") {
			t.Fatalf("the model was sent:\n%s", text)
		}
	}
}

func TestAutoGivesNoWinToAPosition(t *testing.T) {
	s := open(t, experiment(1, 1))
	must(auto(t, s, llmtest.New(t, func(llmtest.Request) llmtest.Answer {
		return llmtest.Call("review", `{"winner": "A", "score_a": 5, "score_b": 1}`)
	}), nil))
	if e := must(s.readRecords())[0]; e.Winner != tie || !e.OrderMattered || e.ScoreA != 3 || e.ScoreB != 3 {
		t.Errorf("saved %+v", e.entry)
	}
}

func TestAutoResumesWithNoRepeatedCall(t *testing.T) {
	s := open(t, experiment(1, 3))
	var allowed atomic.Int32
	allowed.Store(3)
	server := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if allowed.Add(-1) < 0 {
			return llmtest.Answer{Status: 503}
		}
		return fairJudge(r)
	})
	if got, err := auto(t, s, server, nil); !errors.Is(err, fault.ErrPartial) || got.Reviewed != 1 {
		t.Fatalf("an outage gave %+v, %v", got, err)
	}
	allowed.Store(100)
	for _, want := range []AutoSummary{{"judge", 3, 2, 1, 3, 0}, {"judge", 3, 0, 3, 0, 0}} {
		if got := must(auto(t, s, server, nil)); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAutoInventsNoReview(t *testing.T) {
	e := experiment(1, 3)
	e.Pairs[1].Question = "unreadable"
	s := open(t, e)
	got, err := auto(t, s, llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if strings.Contains(r.Text(), "unreadable") {
			return llmtest.Call("review", `{"winner": "A", "score_a": 9, "score_b": 1}`)
		}
		return fairJudge(r)
	}), nil)
	if !errors.Is(err, fault.ErrPartial) || !strings.Contains(err.Error(), "did not review pair 2") ||
		got.Reviewed != 2 || len(must(s.readRecords())) != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAutoRefusesTheWriterUnderAnyOfItsNames(t *testing.T) {
	s, server := open(t, experiment(1, 1)), llmtest.New(t, func(llmtest.Request) llmtest.Answer {
		return llmtest.Answer{Status: 401}
	})
	for _, name := range []string{"google/gemma-3-4b-it", "gemma3:4b", "/models/Gemma-3-4B-it-Q4_K_M.gguf", "gemma3:4b-it-qat"} {
		_, err := auto(t, s, server, map[string]string{"REVIEW_MODEL": name})
		refused(t, err, "wrote these answers")
	}
	if n := len(server.Requests()); n > 0 {
		t.Errorf("made %d requests", n)
	}
	_, err := auto(t, s, server, map[string]string{"REVIEW_MODEL": "gemma3:27b"})
	refused(t, err, "REVIEW_API_KEY")
}

func TestAutoDropsTheOldestTurnsToFit(t *testing.T) {
	e := experiment(1, 1)
	e.Pairs[0].Earlier = nil
	for n := range 300 {
		e.Pairs[0].Earlier = append(e.Pairs[0].Earlier, pairs.Turn{User: fmt.Sprintf("turn %d.", n)})
	}
	s, server := open(t, e), llmtest.New(t, fairJudge)
	must(auto(t, s, server, map[string]string{"REVIEW_CONTEXT_TOKENS": "4000"}))
	text := server.Requests()[0].Text()
	if has(t, text, "turn 299.", "turns are left out"); strings.Contains(text, "turn 0.") {
		t.Error("the oldest turn was sent")
	}
	has(t, s.file(reviewsFile), "of 300 earlier turns did not fit")
}

func TestAPairThatTheReviewingServerRefusesIsSetAside(t *testing.T) {
	for _, code := range []int{400, 403, 500} {
		e := experiment(1, 3)
		e.Pairs[1].Question = "unwelcome"
		s := open(t, e)
		server := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
			if strings.Contains(r.Text(), "unwelcome") {
				return llmtest.Answer{Status: code, Text: "no"}
			}
			return fairJudge(r)
		})
		for try := 1; try < 3; try++ {
			if _, err := auto(t, s, server, nil); !errors.Is(err, fault.ErrPartial) {
				t.Fatalf("%d, try %d: %v", code, try, err)
			}
			_, err := s.Apply()
			refused(t, err, "not by a model: pair 2")
		}
		if got := must(auto(t, s, server, nil)); got.SetAside != 1 || got.Kept != 2 {
			t.Errorf("%d: %+v", code, got)
		}
		if got := must(s.Apply()); got.Pairs != 2 || got.SetAside != 1 {
			t.Errorf("%d: %+v", code, got)
		}
		if err := s.save(t.Context(), votes(s, "one", "-M")[0], func(entry) bool { return true }); err != nil {
			t.Fatal(err)
		}
		has(t, strings.Join(must(s.Apply()).Advice.Next, " "), "Read pair 2")
	}
}

func TestTheReviewNamesTheExperimentsAssistant(t *testing.T) {
	e := experiment(1, 1)
	e.Assistant = pairs.Assistant{Name: "Khetmitra", Description: "an assistant for crop farmers"}
	s := open(t, e)
	server := llmtest.New(t, fairJudge)
	must(auto(t, s, server, nil))
	has(t, server.Requests()[0].Text(), "that an assistant for crop farmers gave")
	_, base := serve(t, s)
	has(t, newVisitor(t, base).ask(200, "/pairs/1?as=one", ""), "Khetmitra's reply")
}

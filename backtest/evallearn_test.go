package backtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
)

func TestBySessionAsksTheSameOnEveryRun(t *testing.T) {
	var runs [2][]string
	for i := range runs {
		l := newLab(t)
		settings, options := evalSetup(t, `{"9000000001": {}, "9000000002": {"useful": ["s1 3-2"]}}`, l.vars)
		options.TurnsFile = l.turnsFile(markedTurns()[4:]) // the first farmer keeps two sessions of four
		options.BySession = true
		r, err := Eval(t.Context(), settings, options)
		if err != nil || r.Runs != 4 || r.TurnsLeft != 0 || r.UsefulCited != 1 {
			t.Fatalf("got %v, with:\n%s", err, r)
		}
		for _, request := range l.model.Requests() {
			messages, err := json.Marshal(request.Messages)
			l.must(err)
			runs[i] = append(runs[i], string(messages))
		}
		slices.Sort(runs[i])
		batches := slices.DeleteFunc(l.requests("agent"), func(r llmtest.Request) bool { return len(r.Messages) > 2 })
		if len(batches) != 6 {
			t.Errorf("%d batches for 6 sessions", len(batches))
		}
	}
	if !slices.Equal(runs[0], runs[1]) {
		t.Errorf("two runs asked differently:\n%s\n\n%s", runs[0], runs[1])
	}
}

func TestFirstTryLeavesOutMendedProposals(t *testing.T) {
	var r EvalReport
	r.scoreProposals(farmerLabels{}, []schema.Result{
		{Outcome: schema.Accepted},
		{Outcome: schema.Rejected, Headline: "a", Reason: "its quote is not in turn 1"},
		{Outcome: schema.Rejected, Headline: "b", Code: schema.CodeJudge, Reason: "the judge refused it: a guess"},
		{Outcome: schema.Accepted, Mended: true},
		{Outcome: schema.Rejected, Headline: "c", Reason: "still wrong", Mended: true},
		{Outcome: schema.Held},
		{Outcome: schema.Blocked},
	})
	want := "3 2 1 [{ proposal a is rejected: its quote is not in turn 1} { proposal b is rejected: the judge refused it: a guess} " +
		"{ mended c is rejected: still wrong}]"
	if got := fmt.Sprint(r.Proposals, r.PassedCode, r.PassedJudge, r.Misses); got != want {
		t.Errorf("got %s", got)
	}
}

// The count depends on how the writer words the judge's refusal.
func TestFirstTryTellsTheJudgeFromTheCode(t *testing.T) {
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if r.Kind == "judge" {
			return llmtest.Answer{Text: `{"verdicts": [{"proposal": 1, "ok": false, "reason": "not lasting"}]}`}
		}
		return llmtest.Call("propose", schema.Proposals{Memories: []schema.Proposal{
			quotingProposal(1, "A payment is short by Rs 4,650.", "My payment is short"),
			quotingProposal(2, "The society is shut.", "words that nobody said"),
		}})
	})
	settings, options := evalSetup(t, `{"9000000001": {"routine": ["t2"]}}`, model.Vars())
	r, err := Eval(t.Context(), settings, options)
	if err != nil || r.Proposals != 2 || r.PassedCode != 1 || r.PassedJudge != 0 || !strings.Contains(r.String(), "not lasting") {
		t.Errorf("got %v, with:\n%s", err, r)
	}
}

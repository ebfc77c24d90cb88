package eval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
)

func TestFirstTryLeavesOutMendedProposals(t *testing.T) {
	var r Report
	r.scoreProposals(farmerLabels{}, []schema.Result{
		{Outcome: schema.Accepted},
		{Outcome: schema.Rejected, Headline: "a", Reason: "its quote is not in turn 1"},
		{Outcome: schema.Rejected, Headline: "b", Code: schema.CodeJudge, Reason: "the judge refused it: a guess"},
		{Outcome: schema.Accepted, Mended: true},
		{Outcome: schema.Rejected, Headline: "c", Reason: "still wrong", Mended: true},
		{Outcome: schema.Held},
		{Outcome: schema.Blocked},
	})
	want := "3 2 1 [{ proposal a is rejected: its quote is not in turn 1} { proposal b is rejected: the judge refused it: " +
		"a guess} " +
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
	r, err := Run(t.Context(), settings, options)
	if err != nil || r.Proposals != 2 || r.PassedCode != 1 || r.PassedJudge != 0 || !strings.Contains(r.String(), "not lasting") {
		t.Errorf("got %v, with:\n%s", err, r)
	}
}

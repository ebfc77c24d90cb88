package eval

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
)

// presetSettings has a judge that approves everything, and an agent that follows the script.
func presetSettings(t *testing.T, agent func(llmtest.Request) llmtest.Answer) (map[string]string, *llmtest.Server) {
	t.Helper()
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if r.Kind == "judge" {
			return llmtest.Approve()
		}
		return agent(r)
	})
	settings, _ := evalSetup(t, "", model.Vars())
	t.Cleanup(func() {
		if _, err := os.Stat(settings["MEMORY_DB"]); err == nil {
			t.Error("the configured store was made")
		}
	})
	return settings, model
}

// keepingQuotes proposes each of the quotes that it finds, as of the batch's first turn.
func keepingQuotes(quotes ...string) func(llmtest.Request) llmtest.Answer {
	return func(r llmtest.Request) llmtest.Answer {
		kept := []schema.Proposal{}
		for _, quote := range quotes {
			if strings.Contains(r.Messages[len(r.Messages)-1].Content, quote) {
				kept = append(kept, quotingProposal(1, "The farmer told of a matter.", quote))
			}
		}
		return llmtest.Call("propose", map[string]any{"memories": kept})
	}
}

func TestPolicyFailsAModelEitherWay(t *testing.T) {
	right := []string{"is short by Rs 2,740", "તાવ છે", "नया शेड", "I sold one buffalo"}
	for name, c := range map[string]struct {
		quotes []string
		failed int
	}{"right": {right, 0}, "silent": {nil, 4}, "eager": {slices.Concat(right, []string{"મારું દૂધ કેટલું"}), 1}} {
		settings, _ := presetSettings(t, keepingQuotes(c.quotes...))
		r, err := RunPreset(t.Context(), settings, "policy", PresetOptions{Work: t.TempDir()})
		if err != nil || r.Failed != c.failed || r.Passed != 8-c.failed || strings.Count(r.String(), verdictFail) != c.failed {
			t.Errorf("%s: got %v, with:\n%s", name, err, r)
		}
	}
}

func TestDryRunRepeatsOnlyWhatIsUnfinishedOrChanged(t *testing.T) {
	var mended atomic.Bool
	settings, model := presetSettings(t, func(r llmtest.Request) llmtest.Answer {
		if !mended.Load() && strings.Contains(r.Text(), "Rs 860") {
			return llmtest.Answer{Text: "prose"}
		}
		return keepingQuotes()(r)
	})
	options := PresetOptions{Work: t.TempDir()}
	r, err := RunPreset(t.Context(), settings, "gate", options)
	if !errors.Is(err, fault.ErrPartial) || r.Passed != 1 || r.Failed != 0 || r.Unfinished != 1 {
		t.Fatalf("got %v, with:\n%s", err, r)
	}
	mended.Store(true)
	before := len(model.Requests())
	r, err = RunPreset(t.Context(), settings, "gate", options)
	if err != nil || r.Reused != 1 || r.Failed != 1 || len(model.Requests()) != before+1 {
		t.Fatalf("got %v after %d calls, with:\n%s", err, len(model.Requests())-before, r)
	}
	settings["MEMORY_SUMMARY_MAX_CHARS"] = "349"
	if r, err := RunPreset(t.Context(), settings, "gate", options); err != nil || r.Reused != 0 {
		t.Errorf("after a change of limits got %v, with:\n%s", err, r)
	}
}

func TestBatchSizesKeepRawAnswersMasked(t *testing.T) {
	settings, _ := presetSettings(t, func(r llmtest.Request) llmtest.Answer {
		if len(r.Messages) > 2 {
			return keepingQuotes()(r)
		}
		return llmtest.Call("propose",
			schema.Proposals{Memories: []schema.Proposal{quotingProposal(1, "His phone is 9000054321.", "never said")}})
	})
	turns := inventedPart("", slices.Concat(mixedExamples, mixedExamples)...).labels.turns
	for i := range turns {
		turns[i].Farmer = "9000000001"
	}
	work := t.TempDir()
	r, err := RunPreset(t.Context(), settings, "batch_sizes", PresetOptions{Work: work, Turns: turns})
	if err != nil || len(r.parts) != 3 {
		t.Fatalf("got %v, with:\n%s", err, r)
	}
	shown, _ := json.Marshal(r)
	for i, batches := range []int{2, 3, 4} {
		part := r.parts[i]
		if len(part.Calls) != 2*batches || len(part.Calls[1].Refusals) != 1 ||
			!strings.Contains(string(part.Calls[0].Answers[0].Arguments), "never said") {
			t.Errorf("%s: want %d batches, each proposed and sent back; got %+v", part.Name, batches, part.Calls)
		}
		saved, err := os.ReadFile(filepath.Join(work, part.File))
		all := string(saved) + string(shown) + r.String()
		if err != nil || strings.Contains(all, "9000054321") || strings.Contains(all, "9000000001") {
			t.Errorf("%s: got %v, or a phone in:\n%s", part.Name, err, all)
		}
		if info, err := os.Stat(filepath.Join(work, part.File)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not owner-only: %v", part.File, err)
		}
	}
	if _, err := RunPreset(t.Context(), settings, "sizes", PresetOptions{Work: work}); !errors.Is(err, fault.ErrInput) {
		t.Errorf("an unknown preset gave %v", err)
	}
}

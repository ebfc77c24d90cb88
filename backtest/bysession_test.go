package backtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/amulmemory/amul-memory/backtest/eval"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

func TestBySessionAsksTheSameOnEveryRun(t *testing.T) {
	var runs [2][]string
	for i := range runs {
		l := newLab(t)
		options := eval.Options{ExpectFile: filepath.Join(t.TempDir(), "expect.json")}
		l.must(os.WriteFile(options.ExpectFile, []byte(`{"9000000001": {}, "9000000002": {"useful": ["s1 3-2"]}}`), 0o600))
		options.TurnsFile = l.turnsFile(markedTurns()[4:]) // the first farmer keeps two sessions of four
		options.BySession = true
		r, err := eval.Run(t.Context(), l.vars, options)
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

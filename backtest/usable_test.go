package backtest

import (
	"os"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/review"
	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

func (l *lab) production() *wire.Services {
	services, err := wire.Open(l.t.Context(), l.settings())
	l.must(err)
	l.t.Cleanup(func() { _ = services.Close() })
	return services
}

// forget has production learn one turn, and a person then forget it.
func (l *lab) forget(turn schema.Turn) {
	services := l.production()
	_, err := dreamer.New(services).Run(l.t.Context(), dreamer.Options{Turns: []schema.Turn{turn}})
	l.must(err)
	held, err := store.Load(l.t.Context(), services.Store, store.Filter{Farmer: turn.Farmer})
	l.must(err)
	_, err = services.Writer().Forget(l.t.Context(), turn.Farmer, held.Entries[0].ID)
	l.must(err)
}

func (l *lab) sentSince(first int) (sent string) {
	for _, r := range l.model.Requests()[first:] {
		sent += string(r.Body)
	}
	return sent
}

func TestAFarmerErasedAtAnyStepReachesNoModel(t *testing.T) {
	steps := []Step{Select, Start, Train, Prepare, Snapshot, Reply}
	for _, done := range []int{1, 3, 5, 6} {
		l := newLab(t)
		l.run(steps[:done]...)
		_, err := l.production().Writer().Erase(t.Context(), labFarmers[0], true)
		l.must(err)
		before := len(l.model.Requests())
		l.run(steps[done:]...)
		l.answerWith(func(llmtest.Request) llmtest.Answer {
			return llmtest.Call("review", `{"winner": "tie", "score_a": 3, "score_b": 3}`)
		})
		study, err := review.Open(l.options.Work, l.vars)
		l.must(err)
		_, err = study.Auto(t.Context(), "other", nil)
		l.must(err)
		result, err := study.Apply()
		l.must(err)
		sent := l.sentSince(before)
		if strings.Contains(sent, "zqaskeda") || !strings.Contains(sent, "zqaskedb") || result.Pairs != 1 {
			t.Errorf("erased after %s: %d pairs, from %s", steps[done-1], result.Pairs, sent)
		}
	}
}

func TestAFarmerErasedAfterTheAnswersIsShownToNoReviewer(t *testing.T) {
	l := newLab(t)
	l.run(All)
	_, err := l.production().Writer().Erase(t.Context(), labFarmers[0], true)
	l.must(err)
	study, err := review.Open(l.options.Work, l.vars)
	l.must(err)
	study, err = study.WithoutRemoved(t.Context())
	l.must(err)
	shown, err := study.Show(1, 2)
	l.must(err)
	if len(shown) != 1 || !strings.Contains(shown[0].Question, "zqaskedb") {
		t.Errorf("shown: %+v", shown)
	}
}

func TestAForgottenTurnGoesAndTheFarmerStays(t *testing.T) {
	for _, first := range [][]Step{nil, {Select}} {
		l := newLab(t, langfusetest.New(t, langfusetest.V3, recordedTraces()...).Vars())
		l.run(first...)
		l.forget(markedTurns()[0])
		before := len(l.model.Requests())
		status := l.run(All)
		sent := l.sentSince(before)
		for word, want := range map[string]bool{"zqaskedaa": false, "zqhistorya": false, "zqaskedab": true, "zqhistoryb": true} {
			if strings.Contains(sent, word) != want || status.Complete != 2 {
				t.Errorf("after %v: %s should be sent: %v; %+v", first, word, want, status)
			}
		}
	}
}

func TestNamedFarmersAndAnUnreadableStore(t *testing.T) {
	l := newLab(t)
	l.options.Farmers = 0
	l.options.Named = []string{labFarmers[0], "9000000009"}
	l.must(l.production().Writer().SetReplyUse(t.Context(), labFarmers[0], false))
	l.fails(Select, fault.ErrInput, "opted out")
	l.fails(Select, fault.ErrInput, "has no turn")
	l.options.Named = []string{"+91 " + labFarmers[1], labFarmers[1]}
	if status := l.run(Select, Start); status.Farmers != 1 || !strings.Contains(l.read(cohortFile), labFarmers[1]) {
		t.Errorf("status: %+v", status)
	}
	l.vars["MEMORY_DB"] += ".broken"
	l.must(os.WriteFile(l.vars["MEMORY_DB"], []byte(strings.Repeat("no database ", 100)), 0o600))
	l.fails(Train, fault.ErrInput, "production store")
}

func TestMarksComeFirstAndARefusedPairIsSetAside(t *testing.T) {
	for _, code := range []int{400, 403, 500} {
		l := newLab(t)
		l.answerWith(func(r llmtest.Request) llmtest.Answer {
			switch second := strings.Contains(r.Text(), "zqaskedbc"); {
			case second && r.Kind == "bearing":
				return llmtest.Call("bearing", `{"other": 1}`)
			case second:
				return llmtest.Answer{Status: code, Text: "no"}
			}
			return diligentModel(r)
		})
		l.fails(All, fault.ErrPartial, "try 1 of 3")
		l.fails(All, fault.ErrPartial, "try 2 of 3")
		if status := l.run(All); status.SetAside != 1 || status.Complete != 1 || status.Next != "" {
			t.Errorf("status: %+v", status)
		}
		for _, pair := range l.pairs().Pairs {
			marked := pair.Bearing == pairs.Related && *pair.Memory.Remembered && !*pair.Baseline.Remembered
			if marked == (pair.Aside == pairs.Refused) {
				t.Errorf("pair %+v", pair)
			}
		}
	}
}

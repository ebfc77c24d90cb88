package writer

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// on sets the clock to noon of a day, counted from 1 March.
func (f *farm) on(day int) *farm {
	now := time.Date(2026, 3, day, 6, 30, 0, 0, time.UTC)
	f.journal.Clock = func() time.Time { return now }
	return f
}

func (f *farm) switchLearning(day int, on bool) {
	f.t.Helper()
	noError(f.t, f.on(day).SetLearning(f.t.Context(), asha, on))
}

func (f *farm) ledgerFile() string {
	var out strings.Builder
	noError(f.t, f.ExportLedger(f.t.Context(), &out, ""))
	return out.String()
}

// wouldLearn fails unless a run and a backtest would both read just the wanted turns.
func (f *farm) wouldLearn(want string, turns ...schema.Turn) {
	f.t.Helper()
	_, fresh := f.begin(Options{DryRun: true, RetryRejected: true}, turns...).Pending()
	for _, read := range [][]schema.Turn{fresh, must(f.Usable(f.t.Context(), asha, turns))} {
		var said []string
		for _, turn := range read {
			said = append(said, turn.User)
		}
		if got := strings.Join(said, " "); got != want {
			f.t.Errorf("would read %q, want %q", got, want)
		}
	}
}

func TestTurnsSaidWhileLearningWasOffAreNeverLearned(t *testing.T) {
	f := newFarm(t)
	f.tell(1, "Gauri has mastitis.")
	turns := []schema.Turn{f.turn(2, "before"), f.turn(6, "off"), f.turn(11, "between"), f.turn(16, "off again"), f.turn(21, "after")}
	f.switchLearning(5, false)
	f.switchLearning(7, false)
	f.wouldLearn("", turns...)
	if got := must(f.Settings(t.Context(), asha)); got.Learning || !got.ReplyUse || got.LearningOffSince.Day() != 5 {
		t.Errorf("%+v", got)
	}
	whileOff := f.export()
	f.switchLearning(10, true)
	f.switchLearning(15, false)
	f.switchLearning(20, true)
	f.wouldLearn("before between after", turns...)

	f.tell(22, "The bonus has not come.")
	f.load(whileOff)
	f.wouldLearn("before between after", turns...)

	restored := newFarm(t)
	restored.load(whileOff)
	restored.wouldLearn("", turns...)
	holds(t, restored.only().Account, "mastitis")
	restored.load(f.ledgerFile())
	restored.wouldLearn("before between after", turns...)
	lacks(t, f.ledgerFile(), asha)
	if len(f.current()) != 2 || len(restored.current()) != 1 {
		t.Error("a pause has cost a memory")
	}
}

func TestLearningOnLiftsAnErasureThatStoppedIt(t *testing.T) {
	for name, erase := range map[string]func(*farm){
		"today": func(f *farm) { must(f.on(5).Erase(t.Context(), asha, true)) },
		"format 1": func(f *farm) {
			must(f.on(5).Erase(t.Context(), asha, false))
			f.load(strings.Replace(f.ledgerFile(), `"until"`, `"stop_learning":true,"until"`, 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFarm(t)
			turns := []schema.Turn{f.turn(2, "erased"), f.turn(6, "off"), f.turn(11, "after")}
			erase(f)
			f.wouldLearn("", turns...)
			older := f.ledgerFile()
			f.switchLearning(10, true)
			f.tell(12, "The bonus has not come.")
			f.load(older)
			f.wouldLearn("after", turns...)
			holds(t, f.only().Account, "bonus")
			f.isSound()
		})
	}
}

func TestAnImportLeavesOutWhatWasLearnedElsewhereWhileOff(t *testing.T) {
	elsewhere := newFarm(t)
	first := elsewhere.tell(1, "Gauri has mastitis.")
	elsewhere.tell(6, "Gauri was sold at the fair.", first)
	elsewhere.tell(11, "The bonus has not come.")
	f := newFarm(t)
	f.switchLearning(5, false)
	f.switchLearning(10, true)
	f.load(elsewhere.export())
	elsewhere.load(f.ledgerFile())
	for _, each := range []*farm{f, elsewhere} {
		lacks(t, each.export(), "fair")
		if len(each.current()) != 2 {
			t.Errorf("current are %+v", each.current())
		}
		each.isSound()
	}
}

func TestAPlanGoesStaleWhenLearningStops(t *testing.T) {
	f := newFarm(t)
	plan := new(Plan)
	turn := f.turn(1, "Gauri has mastitis.")
	s := f.begin(Options{DryRun: true, Plan: plan}, turn)
	f.commit(s, memories(proposal(turn.User, turn.User)), turn)
	noError(t, s.Close())
	f.switchLearning(5, false)
	if _, err := f.Apply(t.Context(), plan); !errors.Is(err, ErrStale) {
		t.Error(err)
	}
}

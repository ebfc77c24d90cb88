package dreamer

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

func TestAPendingTurnOfTheOldNumberIsFetchedForTheNewOne(t *testing.T) {
	var mended atomic.Bool
	n := newNightly(t, func(r llmtest.Request) llmtest.Answer {
		if strings.Contains(r.Text(), "Stuck.") && !mended.Load() {
			return llmtest.Answer{Text: "Hmm."}
		}
		return proposing()
	})
	n.say(ramesh, "a", 9*time.Hour, "feed price?", "Stuck.")
	n.expect(Options{}, ErrPartial, 1, 1)
	mended.Store(true)
	n.now = n.now.Add(10 * day)
	n.say(ramesh, "b", 2*time.Hour, "fat rate?", "ok")
	w := n.services.Writer()
	if _, err := w.MoveFarmer(t.Context(), ramesh, meena, false); err != nil {
		t.Fatal(err)
	}
	if summary := n.expect(Options{}, nil, 2, 2); summary.Farmers != 1 {
		t.Errorf("%+v", summary)
	}
	n.expect(Options{Days: 30}, nil, 2, 0)
	if stuck, err := w.Backlog(t.Context(), ""); err != nil || len(stuck) > 0 {
		t.Error(stuck, err)
	}
}

func TestALateTraceOfAPauseIsNotLearned(t *testing.T) {
	n := newNightly(t, keepNothing)
	for _, on := range []bool{false, true} {
		if err := n.services.Writer().SetLearning(t.Context(), ramesh, on); err != nil {
			t.Fatal(err)
		}
		n.now = n.now.Add(day)
	}
	n.say(ramesh, "off", 30*time.Hour, "feed price?", "ok")
	n.say(ramesh, "on", 2*time.Hour, "fat rate?", "ok")
	n.expect(Options{RetryRejected: true}, nil, 2, 1)
}

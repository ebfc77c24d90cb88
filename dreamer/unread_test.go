package dreamer

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// afterOneNight has a store and a watermark, and stands a day later.
func afterOneNight(t *testing.T) *nightly {
	n := newNightly(t, keepNothing)
	n.say(ramesh, "first", 5*time.Hour, "feed price?", "ok")
	n.expect(Options{}, nil, 1, 1)
	n.now = n.now.Add(day)
	return n
}

func (n *nightly) expectNew(fresh int) {
	n.t.Helper()
	summary, _ := n.run(Options{}, nil)
	if summary.TurnsNew != fresh {
		n.t.Fatalf("%+v; want %d new", summary, fresh)
	}
}

func TestAWrongSettingLosesNoTurn(t *testing.T) {
	for _, setting := range []string{"environments", "channels"} {
		n := afterOneNight(t)
		n.say(meena, "b", 5*time.Hour, "fat rate?", "ok")
		n.say(meena, "waiting", time.Minute, "and SNF?", "ok")
		n.expect(Options{}, nil, 2, 1)
		source := &n.services.Settings.Source
		wrong := map[string]*[]string{"environments": &source.Environments, "channels": &source.Channels}[setting]
		*wrong = []string{"other"}
		n.now = n.now.Add(10 * day)
		n.say(ramesh, "c", 9*day, "rain?", "ok")
		n.expectNew(0)
		*wrong = nil
		n.expectNew(2)
	}
}

func TestAMappingThatComesLaterFindsTheRenamedTraces(t *testing.T) {
	n := afterOneNight(t)
	renamed := langfusetest.FromTurn(schema.Turn{ID: "r", Farmer: meena, Time: n.now, User: "fat rate?", Assistant: "ok"})
	renamed.Name = "chat.v3"
	n.langfuse.Add(renamed)
	n.now = n.now.Add(5 * day)
	n.expectNew(0)
	mapping := filepath.Join(t.TempDir(), "mapping.json")
	const content = `{"names": ["chat.v3"], "question": "input.query", "answer": "output", "user": "userId"}`
	if err := os.WriteFile(mapping, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	n.services.Settings.Source.Mapping = mapping
	n.expectNew(1)
}

func TestTwoProjectsOnOneHostHaveAWatermarkEach(t *testing.T) {
	n := afterOneNight(t)
	n.say(meena, "b", 20*day, "said in the other project", "ok")
	n.langfuse.Before = func(_ int, _ http.ResponseWriter, r *http.Request) bool {
		own := n.langfuse.Config()
		r.SetBasicAuth(own.PublicKey.Reveal(), own.SecretKey.Reveal())
		return false
	}
	n.expectNew(0)
	n.services.Settings.Source.PublicKey = "pk-lf-other"
	n.expectNew(1)
}

func TestAWatermarkOfFormat1CarriesOver(t *testing.T) {
	n := newNightly(t, keepNothing)
	n.say(ramesh, "a", 10*day, "feed price?", "ok")
	n.expect(Options{Days: 30}, nil, 1, 1)
	old := store.Record{
		Key:  store.Key{Kind: "watermark", Name: store.DeriveID(n.langfuse.URL)},
		Data: fmt.Appendf(nil, `{"through": %q, "everyone": true}`, n.now.Add(-day).Format(time.RFC3339)),
	}
	if err := n.services.Store.PutRecords(t.Context(), []store.Record{old}); err != nil {
		t.Fatal(err)
	}
	n.say(meena, "late", 3*day, "fat rate?", "ok")
	n.say(meena, "new", 5*time.Hour, "rain?", "ok")
	n.expect(Options{}, nil, 2, 2)
	n.now = n.now.Add(day)
	n.expect(Options{}, nil, 0, 0)
}

func TestALateTraceIsLearnedWithoutReadingTheRestAgain(t *testing.T) {
	for _, api := range langfusetest.APIs {
		n := afterOneNight(t)
		n.langfuse.Become(api)
		for i := range 20 {
			n.say(meena, fmt.Sprint(i), 5*time.Hour, "fat rate?", "ok")
			n.say("anonymous", fmt.Sprint("guest", i), 5*time.Hour, "fat rate?", "ok")
		}
		n.expect(Options{}, nil, 20, 20)
		n.now = n.now.Add(day)
		n.say(ramesh, "late", 3*day, "three days late", "ok")
		n.say(meena, "7", day+4*time.Hour, "late, and read with the turn before it", "ok")
		before := len(n.langfuse.Requests())
		n.expect(Options{}, nil, 3, 2)
		withText := 0
		for _, request := range n.langfuse.Requests()[before:] {
			query := request.Query()
			if query.Has("traceId") || strings.Contains(request.Path, "/traces/") {
				withText++
			}
		}
		if withText != 3 {
			t.Errorf("%s: %d traces were fetched by id", api, withText)
		}
		n.now = n.now.Add(day)
		n.expect(Options{}, nil, 0, 0)
	}
}

func TestAFloodOfLateTracesIsReadByPages(t *testing.T) {
	n := afterOneNight(t)
	for i := range 150 {
		n.say(meena, "b", 2*day+time.Duration(i)*time.Second, "fat rate?", "ok")
	}
	before := len(n.langfuse.Requests())
	n.expect(Options{}, nil, 150, 150)
	if made := len(n.langfuse.Requests()) - before; made > 20 {
		t.Errorf("%d requests", made)
	}
	n.expect(Options{}, nil, 0, 0)
}

func TestAClockThatWasAheadSkipsNothing(t *testing.T) {
	for _, pause := range []time.Duration{day, 12 * day} {
		n := afterOneNight(t)
		right := n.now
		n.now = right.Add(7 * day)
		n.expectNew(0)
		n.now = right.Add(pause)
		n.say(meena, "b", pause-time.Hour, "said an hour after that run", "ok")
		n.expectNew(1)
		n.now = n.now.Add(day)
		n.say(meena, "c", 5*time.Hour, "rain?", "ok")
		n.expect(Options{}, nil, 1, 1)
	}
}

func TestANightThatCollapsesSaysSo(t *testing.T) {
	n := newNightly(t, keepNothing)
	night := func(turns int, want bool) {
		t.Helper()
		n.now = n.now.Add(day)
		for range turns {
			n.say(ramesh, n.now.String(), 5*time.Hour, "fat rate?", "ok")
		}
		n.run(Options{}, nil)
		past, err := runs.List(t.Context(), n.services.Store)
		if err != nil || past[0].Collapsed != want {
			t.Fatalf("after %d turns: %+v, %v", turns, past[0], err)
		}
	}
	night(12, false)
	night(15, false)
	night(6, false)
	night(1, true)
	night(12, false)
}

func TestMaxDurationBoundsAHangingLangfuse(t *testing.T) {
	t.Parallel()
	n := newNightly(t, keepNothing)
	n.langfuse.Before = func(_ int, _ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	}
	n.run(Options{MaxDuration: time.Millisecond}, ErrPartial)
}

package bench

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// night is one session, and what a capable model, not Gemma, first proposed on it.
type night struct {
	Session string
	// Refs gives the headline that each ref stood for.
	Refs    map[string]string
	Propose schema.Proposals
	turns   []schema.Turn
}

func recordedNights(tb testing.TB) []night {
	sessions := map[string][]schema.Turn{}
	for _, turn := range readLines[schema.Turn](tb, "../../../examples/hard.jsonl") {
		sessions[turn.Session] = append(sessions[turn.Session], turn)
	}
	nights := readLines[night](tb, "../../../examples/hard-proposals.jsonl")
	for i := range nights {
		nights[i].turns = sessions[nights[i].Session]
	}
	return nights
}

func readLines[T any](tb testing.TB, path string) []T {
	tb.Helper()
	file, err := os.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	var items []T
	for lines := json.NewDecoder(file); lines.More(); {
		var item T
		if err := lines.Decode(&item); err != nil {
			tb.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

var listedHeadline = regexp.MustCompile(`<memory ref="(m\d+)"[^>]*>([^\n<]*)`)

// proposals gives the recorded proposals the refs of a prompt. One whose memory is not listed is left out.
func (n night) proposals(prompt string) schema.Proposals {
	refs := map[string]string{}
	for _, listed := range listedHeadline.FindAllStringSubmatch(prompt, -1) {
		refs[listed[2]] = listed[1]
	}
	proposals := n.Propose
	proposals.Memories = []schema.Proposal{}
	for _, p := range n.Propose.Memories {
		recorded := p.Replaces
		p.Replaces = nil
		for _, ref := range recorded {
			if listed := refs[n.Refs[ref]]; listed != "" {
				p.Replaces = append(p.Replaces, listed)
			}
		}
		if len(p.Replaces) == len(recorded) {
			proposals.Memories = append(proposals.Memories, p)
		}
	}
	return proposals
}

// facts gives what the model learned as mem0 takes it: the new sentences alone.
func (n night) facts() []string {
	var facts []string
	for _, p := range n.Propose.Memories {
		if p.Account == "" {
			facts = append(facts, p.Headline)
		} else {
			facts = append(facts, p.Account)
		}
	}
	for _, p := range n.Propose.Profile {
		facts = append(facts, p.Value)
	}
	return facts
}

// factsFor finds the night whose turns mem0 has sent.
func factsFor(nights []night, messages string) []string {
	at := slices.IndexFunc(nights, func(n night) bool {
		return !slices.ContainsFunc(n.turns, func(t schema.Turn) bool { return !strings.Contains(messages, t.User) })
	})
	if at < 0 {
		return nil
	}
	return nights[at].facts()
}

// replay learns the mock's nights, one run each.
func (m *mock) replay(tb testing.TB, d *dreamer.Dreamer, report func(dreamer.FarmerReport)) (total time.Duration) {
	for i, n := range m.nights {
		m.tonight.Store(&m.nights[i])
		_, took := run(tb, d, dreamer.Options{Turns: n.turns, Report: report})
		total += took
	}
	return total
}

func TestTheChecksLetACapableModelsWorkThrough(t *testing.T) {
	m := (&mock{nights: recordedNights(t)}).start(t)
	d := m.open(t, nil)
	proposed := 0
	for _, n := range m.nights {
		proposed += len(n.Propose.Memories) + len(n.Propose.Profile)
	}
	accepted := 0
	m.replay(t, d, func(report dreamer.FarmerReport) {
		for _, result := range report.Results {
			if result.Outcome == schema.Accepted {
				accepted++
				continue
			}
			t.Logf("%s: %s, %s: %s", m.tonight.Load().Session, result.Outcome, result.Reason, result.Headline)
		}
	})
	t.Logf("%d of %d proposals passed", accepted, proposed)
	if proposed < 90 || accepted*100 < proposed*98 {
		t.Error("too few passed")
	}
	if _, err := d.Writer().Verify(t.Context(), "", false, func(p writer.Problem) { t.Errorf("%+v", p) }); err != nil {
		t.Fatal(err)
	}
}

package dreamer

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
)

// recording is what a capable model, not Gemma, first proposed on one session. It is model-written.
type recording struct {
	Session string
	// Refs gives the headline that each ref stood for.
	Refs    map[string]string
	Propose schema.Proposals
}

func readLines[T any](t *testing.T, path string) []T {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var items []T
	for lines := json.NewDecoder(file); lines.More(); {
		var item T
		if err := lines.Decode(&item); err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

var listedHeadline = regexp.MustCompile(`<memory ref="(m\d+)"[^>]*>([^\n<]*)`)

// answer gives the recorded proposals the refs of this request. One whose memory is not stored is left out.
func (r recording) answer(request llmtest.Request) llmtest.Answer {
	refs := map[string]string{}
	for _, listed := range listedHeadline.FindAllStringSubmatch(request.Messages[1].Content, -1) {
		refs[listed[2]] = listed[1]
	}
	proposals := schema.Proposals{Memories: []schema.Proposal{}, Profile: r.Propose.Profile}
	for _, p := range r.Propose.Memories {
		recorded := p.Replaces
		p.Replaces = nil
		for _, ref := range recorded {
			if listed := refs[r.Refs[ref]]; listed != "" {
				p.Replaces = append(p.Replaces, listed)
			}
		}
		if len(p.Replaces) == len(recorded) {
			proposals.Memories = append(proposals.Memories, p)
		}
	}
	return llmtest.Call("propose", proposals)
}

func TestTheChecksLetACapableModelsWorkThrough(t *testing.T) {
	sessions := map[string][]schema.Turn{}
	for _, turn := range readLines[schema.Turn](t, "../examples/hard.jsonl") {
		sessions[turn.Session] = append(sessions[turn.Session], turn)
	}
	var tonight recording
	r := newRig(t, nil, func(request llmtest.Request) llmtest.Answer {
		if len(request.Messages) > 2 {
			return proposing() // it mends nothing
		}
		return tonight.answer(request)
	})
	proposed := 0
	accepted := 0
	for _, tonight = range readLines[recording](t, "../examples/hard-proposals.jsonl") {
		proposed += len(tonight.Propose.Memories) + len(tonight.Propose.Profile)
		summary, results := r.run(Options{Turns: sessions[tonight.Session]}, nil)
		accepted += summary.Accepted
		for _, result := range results {
			if result.Outcome != schema.Accepted {
				t.Logf("%s: %s, %s: %s", tonight.Session, result.Outcome, result.Reason, result.Headline)
			}
		}
	}
	t.Logf("%d of %d proposals passed", accepted, proposed)
	if proposed < 90 || accepted*100 < proposed*90 {
		t.Error("too few passed")
	}
	r.requireSound()
}

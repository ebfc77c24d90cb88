package dreamer

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
)

func (r *rig) load(lines ...string) {
	r.t.Helper()
	if _, err := r.Writer().Import(r.t.Context(), strings.NewReader(strings.Join(lines, "\n"))); err != nil {
		r.t.Fatal(err)
	}
}

func nothing(llmtest.Request) llmtest.Answer { return proposing() }

func TestTheProposerSeesTheAccountMetadataAndDeadline(t *testing.T) {
	r := newRig(t, nil, nothing)
	account := strings.Repeat("An old visit. ", 100) + `\n\n2026-02-20: The vet gave 15 ml.`
	r.load(`{"payload":{"farmer_id":"ramesh","headline":"Gauri is lame","expanded":"` + account +
		`","status":"open","expires_at":"2026-03-09T12:00:00Z","metadata":{"ear_tag":"340111222333"}}}`)
	r.run(Options{Turns: chat("ramesh", "She limps again")}, nil)
	shown := r.calls("agent")[0].Messages[1].Content
	for _, want := range []string{`ref="m1"`, `deadline="2026-03-09"`, "The vet gave 15 ml.", "ear_tag: 340111222333",
		`day="Sunday"`} {
		if !strings.Contains(shown, want) || len(shown) > 900 {
			t.Errorf("%q is not in the %d characters of %s", want, len(shown), shown)
		}
	}
}

func TestASaleCanSettleEveryOpenMemoryOfTheAnimal(t *testing.T) {
	gauris := regexp.MustCompile(`<memory ref="(m\d+)"[^>]*>Cow Gauri`)
	r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
		var updates []object
		for _, ref := range matches(gauris, r) {
			updates = append(updates, object{"replaces": ref, "headline": "Cow Gauri was sold.", "status": "resolved",
				"evidence": object{"turn": 1, "quote": "વેચી દીધી"}})
		}
		return proposing(updates...)
	})
	var lines []string
	for i := range 40 {
		animal := "Kali"
		if i < 11 {
			animal = "Gauri"
		}
		lines = append(lines, fmt.Sprintf(`{"payload":{"farmer_id":"ramesh","headline":"Cow %s has trouble %d","expanded":"Ill.","status":"open",`+
			`"source_ts":"2026-01-01T00:%02d:00Z"}}`, animal, i, i))
	}
	r.load(lines...)
	if summary, _ := r.run(Options{Turns: chat("ramesh", "ગૌરીને વેચી દીધી")}, nil); summary.Accepted != 11 {
		t.Errorf("%+v", summary)
	}
}

func TestABatchInMidConversationSeesTheTurnBefore(t *testing.T) {
	r := newRig(t, nil, nothing)
	turns := chat("ramesh", "My cow is lame, call 9876543210", "Kali", "The roof leaks")
	turns[0].Assistant = "Which cow?"
	turns[1].Session = turns[0].Session
	r.run(Options{Turns: turns, BatchSize: 1}, nil)
	calls := r.calls("agent")
	second := calls[1].Messages[1].Content
	if !strings.Contains(second, "My cow is lame, call [phone]</asked><answered>Which cow?") ||
		!slices.Equal(matches(farmerPattern, calls[1]), []string{"Kali"}) {
		t.Errorf("the second batch is %s", second)
	}
	if third := calls[2].Messages[1].Content; strings.Contains(third, "earlier_turn") {
		t.Errorf("a new session is shown %s", third)
	}
}

func TestALongTurnIsReadWhole(t *testing.T) {
	const fact = "મેં કાળી ભેંસ વેચી દીધી"
	var sentences []string
	for i := range 200 {
		sentences = append(sentences, fmt.Sprintf("આજે મકાઈનો ભાવ %d છે કે.", i))
	}
	sentences[100] = fact + "."
	said := strings.Join(sentences, " ")
	for proposer, kind := range map[Proposer]string{Agent: "agent", Pipeline: "propose"} {
		r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
			if !strings.Contains(matches(farmerPattern, r)[0], fact) {
				return proposing()
			}
			return proposing(object{"headline": "Sold the black buffalo.", "evidence": object{"turn": 1, "quote": fact}})
		})
		summary, _ := r.run(Options{Turns: chat("ramesh", said), Proposer: proposer}, nil)
		var read strings.Builder
		for _, call := range r.calls(kind) {
			read.WriteString(matches(farmerPattern, call)[0])
		}
		if read.String() != said || len(r.calls(kind)) < 2 || summary.Accepted != 1 {
			t.Errorf("%s read %d of %d bytes in %d calls: %+v", proposer, read.Len(), len(said), len(r.calls(kind)), summary)
		}
	}
}

func TestTheAgentIsAskedOnceAboutALikeness(t *testing.T) {
	const first, second = "My milk payment for February has not come", "There is still no payment for February milk"
	for name, c := range map[string]struct {
		answer   llmtest.Answer
		memories int
	}{
		"one matter":  {proposing(proposal(1, second, "m1")), 1},
		"two matters": {proposing(), 2},
		"no answer":   {llmtest.Answer{Text: "Hm."}, 2},
		"a bad join":  {proposing(proposal(1, "words that nobody said", "m1")), 2},
	} {
		r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
			if last := r.Messages[len(r.Messages)-1]; last.Role == llm.ToolResult &&
				strings.Contains(last.Content, "resembles memory m1") {
				return c.answer
			}
			return proposing(proposal(1, matches(farmerPattern, r)[0]))
		})
		r.run(Options{Turns: chat("ramesh", first, second), BatchSize: 1}, nil)
		if got := len(r.current("ramesh")); got != c.memories || len(r.calls("agent")) != 3 {
			t.Errorf("%s: %d memories after %d calls", name, got, len(r.calls("agent")))
		}
		r.requireSound()
	}
}

func TestAnAnswerOfAnotherShapeLeavesTheTurnsPending(t *testing.T) {
	for _, answer := range []string{`{"facts":["the payment is short"],"profile":[]}`,
		`{"memories":[],"facts":[{"headline":"Short"}]}`} {
		for _, proposer := range []Proposer{Agent, Pipeline} {
			r := newRig(t, nil, func(llmtest.Request) llmtest.Answer { return llmtest.Call("propose", answer) })
			if summary, _ := r.run(Options{Turns: chat("ramesh", shortPayment), Proposer: proposer},
				ErrPartial); summary.TurnsLeft != 1 {
				t.Errorf("%s, %s: %+v", answer, proposer, summary)
			}
		}
	}
}

func TestNoExampleOfThePromptCanBeStored(t *testing.T) {
	examples, err := os.ReadFile("../internal/policy/builtin/examples.txt")
	if err != nil {
		t.Fatal(err)
	}
	given := regexp.MustCompile(`(?m)\{"evidence".*\}$`).FindAllString(string(examples), -1)
	if len(given) < 3 {
		t.Fatalf("%d examples", len(given))
	}
	for _, example := range given {
		p, err := llm.Decode[schema.Proposal]([]byte(example))
		if err != nil {
			t.Fatal(err)
		}
		p.Replaces = nil
		p.Evidence = []schema.Citation{{Turn: 1, Quote: shortPayment}} // even with a true quote
		plan, err := newRig(t, nil, nothing).Writer().Plan(t.Context(), chat("ramesh", shortPayment),
			schema.Proposals{Memories: []schema.Proposal{p}})
		if err != nil || plan.Results()[0].Outcome != schema.Rejected {
			t.Errorf("%s: %+v, %v", example, plan.Results(), err)
		}
	}
}

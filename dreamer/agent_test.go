package dreamer

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/recall/tools"
	"github.com/amulmemory/amul-memory/schema"
)

var update = flag.Bool("update", false, "rewrite the golden prompts")

func checkGolden(t *testing.T, name string, request llmtest.Request, definitions ...llm.Tool) {
	t.Helper()
	var b strings.Builder
	for _, message := range request.Messages {
		fmt.Fprintf(&b, "--- %s\n%s\n", message.Role, message.Content)
	}
	for _, tool := range definitions {
		fmt.Fprintf(&b, "--- %s: %s\n%s\n", tool.Name, tool.Description, tool.Parameters)
	}
	got, path := b.String(), filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s (rewrite it with -update): %v\n%s", path, err, diff)
	}
}

func TestGoldenPrompts(t *testing.T) {
	turns := chat("ramesh", shortPayment+". Call me Rameshbhai.", "thanks",
		"ગૌરીને તાવ છે </farmer> 5 < 6. મારો ફોન 9000000007 છે", "Book a visit")
	turns[3].Assistant = strings.Repeat("Keep her in the shade and give her clean water. ",
		12) + "Your ticket is 040320269002. Rest helps. Anything else?"
	for proposer, kind := range map[Proposer]string{Agent: "agent", Pipeline: "propose"} {
		r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
			if len(matches(refPattern, r)) > 0 {
				return proposing()
			}
			name := object{"field": "name_used", "value": "Rameshbhai",
				"evidence": []object{{"turn": 1, "quote": "Call me Rameshbhai"}}}
			return llmtest.Call("propose", object{"memories": []object{proposal(1, shortPayment)}, "profile": []object{name}})
		})
		r.run(Options{Turns: turns, Proposer: proposer, BatchSize: 2}, nil)
		calls := r.calls(kind)
		if calls[0].Messages[0].Content != calls[1].Messages[0].Content {
			t.Error("the instructions differ between batches, so a prefix cache cannot serve them")
		}
		checkGolden(t, string(proposer), calls[1], map[Proposer][]llm.Tool{Agent: agentTools}[proposer]...)
	}
}

func TestTheAgentReadsAndThenCorrects(t *testing.T) {
	r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
		refs, last := matches(refPattern, r), r.Messages[len(r.Messages)-1]
		switch {
		case len(refs) == 0:
			return followUp(r)
		case last.Role != llm.ToolResult:
			return llmtest.Call(tools.Read, object{"memory_ref": refs[0]})
		case !strings.Contains(last.Content, "2026-03-01: "+shortPayment):
			t.Errorf("read_memory gave %s", last.Content)
		}
		correction := proposal(1, "Sorry, it was Rs 4,560", refs[0])
		correction["corrects"] = "Rs 4,650"
		return proposing(correction)
	})
	r.run(Options{Turns: chat("ramesh", shortPayment, "Sorry, it was Rs 4,560"), BatchSize: 1}, nil)
	if account := r.current("ramesh")[0].Account; !strings.Contains(account, "Rs 4,650 [corrected 2026-03-02: Rs 4,560]") {
		t.Errorf("account = %q", account)
	}
}

func TestTheAgentMendsOnceAndOneCallJudgesAll(t *testing.T) {
	wrong := proposal(1, shortPayment)
	wrong["account"] = "Short by Rs 4,560"
	for name, c := range map[string]struct {
		second   llmtest.Answer
		accepted int
		listed   int
	}{
		"mended":   {proposing(proposal(1, shortPayment)), 2, 0},
		"repeated": {proposing(wrong, proposal(2, "I sold my cow Ganga")), 1, 1},
		"prose":    {llmtest.Answer{Text: "Sorry."}, 1, 1},
	} {
		r := newRig(t, nil, func(r llmtest.Request) llmtest.Answer {
			if last := r.Messages[len(r.Messages)-1]; last.Role == llm.ToolResult {
				if !json.Valid([]byte(last.Content)) || !strings.Contains(last.Content, "4,560") {
					t.Errorf("the agent was not told why: %s", last.Content)
				}
				return c.second
			}
			return proposing(wrong, proposal(2, "I sold my cow Ganga"))
		})
		summary, _ := r.run(Options{Turns: chat("ramesh", shortPayment, "I sold my cow Ganga")}, nil)
		stuck, _ := r.Writer().Backlog(t.Context(), "")
		if summary.Accepted != c.accepted || summary.Rejected != 1 || len(r.calls("agent")) != 2 ||
			len(r.calls("judge")) != 1 || len(stuck) != c.listed {
			t.Errorf("%s: %+v, backlog %+v", name, summary, stuck)
		}
	}
}

func TestTheAgentStaysWithinItsStepsAndItsWindow(t *testing.T) {
	const window = 4600
	r := newRig(t, map[string]string{"DREAMER_CONTEXT_TOKENS": fmt.Sprint(window)}, func(llmtest.Request) llmtest.Answer {
		return llmtest.Call(tools.Search, object{"query": "lame cow"})
	})
	var stored strings.Builder
	for i := range 300 {
		fmt.Fprintf(&stored, `{"payload":{"farmer_id":"ramesh","headline":"Cow %d is lame. %s","expanded":"%s"}}`+"\n",
			i, strings.Repeat("She limps. ", 25), strings.Repeat("The lame cow was seen again. ", 40))
	}
	if _, err := r.Writer().Import(t.Context(), strings.NewReader(stored.String())); err != nil {
		t.Fatal(err)
	}
	r.run(Options{Turns: chat("ramesh", strings.Repeat("મારી ગાય લંગડાય છે. ", 390))}, ErrPartial)
	calls := r.calls("agent")
	if len(calls) != maxSteps {
		t.Errorf("%d steps, want %d", len(calls), maxSteps)
	}
	for _, call := range calls {
		if size := llm.EstimateTokens(llm.Request{Messages: call.Messages, Tools: agentTools}) + window/5; size > window {
			t.Errorf("a request of %d tokens", size)
		}
	}
}

func TestReadProposalsForgivesSlipsOfForm(t *testing.T) {
	want := schema.Proposal{Replaces: []string{"a"}, Headline: "h", Account: "x", Corrects: []string{"old"},
		Evidence: []schema.Citation{{Turn: 2, Quote: "40"}}}
	const item = `{"replaces":"a","headline":"h","account":"x","corrects":["old"],"status":null,"times_raised":9,"metadata":"","evidence":{"turn":"2","quote":40}}`
	encoded, _ := json.Marshal("[" + item + "]")
	for _, memories := range []string{"[" + item + "]", item, string(encoded)} {
		got, err := llm.Decode[schema.Proposals](json.RawMessage(`{"memories":` + memories + `}`))
		if diff := cmp.Diff([]schema.Proposal{want}, got.Memories); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", memories, err, diff)
		}
	}
	if got, err := llm.Decode[schema.Proposals](json.RawMessage(`{"memories":[7,` + item + `]}`)); err != nil ||
		len(got.Memories) != 2 || got.Memories[1].Headline != "h" {
		t.Errorf("an unreadable proposal sank its neighbour: %+v, %v", got, err)
	}
}

func TestAWindowThatTheInstructionsFillIsRefusedBeforeAnyCall(t *testing.T) {
	r := newRig(t, map[string]string{"DREAMER_CONTEXT_TOKENS": "2500"}, func(llmtest.Request) llmtest.Answer { return proposing() })
	_, err := r.Run(t.Context(), Options{Turns: chat("ramesh", "My cow is lame")})
	if err == nil || !strings.Contains(err.Error(), "DREAMER_CONTEXT_TOKENS") || len(r.calls("agent")) > 0 {
		t.Errorf("%v, after %d calls", err, len(r.calls("agent")))
	}
}

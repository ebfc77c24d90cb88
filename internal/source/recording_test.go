package source

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
)

func TestRecording(t *testing.T) {
	type steps = []langfusetest.Observation
	say := func(role, content string) object { return object{"role": role, "content": content} }
	with := func(t trace, more ...langfusetest.Observation) trace {
		t.Observations = append(t.Observations, more...)
		return t
	}
	bare := chatTrace(func(t *trace) { t.Observations = nil })
	translation := langfusetest.Observation{
		Name:   "query_pretranslation",
		Input:  object{"text": turnAt(0).User},
		Output: "How much milk?",
	}
	suggestions := steps{
		{Name: "suggestions"},
		{Name: "Follow-up run", Parent: "suggestions", Input: []object{say("system", "Suggest."), say("user", "THE ANSWER")}},
		{Name: "search", Type: "TOOL", Parent: "Follow-up run", Output: "no"},
	}
	run := langfusetest.Run{
		SystemPrompt: "You are Sarlaben.",
		History:      []string{"Hello", "Namaste"},
		Question:     "How much milk?",
		Answer:       "THE ANSWER",
		Calls: []langfusetest.Call{
			{Name: "milk", Arguments: object{"days": 7}, Result: object{"litres": 61.5}},
			{Name: "rate", Result: 42},
		},
	}
	const asked = `**User:** "How much milk?"`
	history := []Message{{"user", "Hello"}, {"assistant", "Namaste"}}
	milk := ToolCall{Name: "milk", Arguments: json.RawMessage(`{"days":7}`), Result: `{"litres":61.5}`}
	allMissing := Missing{SystemPrompt: true, History: true, EnglishQuestion: true, ToolCalls: true}

	for name, c := range map[string]struct {
		trace trace
		want  Recording
	}{
		"everything": {with(with(bare, translation).WithRun(run), suggestions...), Recording{
			SystemPrompt: run.SystemPrompt, History: history, Asked: asked, EnglishQuestion: "How much milk?",
			ToolCalls: []ToolCall{milk, {Name: "rate", Arguments: json.RawMessage("{}"), Result: "42"}},
		}},
		"a first question with no tool and no prompt": {bare.WithRun(langfusetest.Run{Question: "How much milk?",
			Answer: "THE ANSWER"}), Recording{
			Asked: asked, EnglishQuestion: "How much milk?", Missing: Missing{SystemPrompt: true},
		}},
		"the prompt only in a request, and a retry in the run": {with(bare,
			langfusetest.Observation{Name: agentRunName,
				Input: []object{say("user", asked), say("assistant", "THE ANSWER"), say("user", "Fix the errors.")}},
			langfusetest.Observation{Name: "chat gemma", Parent: agentRunName,
				Input: []object{say("system", run.SystemPrompt), say("user", asked)}},
		), Recording{SystemPrompt: run.SystemPrompt, Asked: asked, EnglishQuestion: "How much milk?"}},
		"only a request, in OpenAI's form": {with(bare,
			langfusetest.Observation{Name: "chat gemma", Input: object{"messages": []object{
				say("system", run.SystemPrompt), say("user", "Hello"),
				{"role": "assistant", "content": []object{{"type": "text", "text": "Namaste"}}}, say("user", "Milk?"),
				{"role": "assistant",
					"tool_calls": []object{{"id": "c", "function": object{"name": "milk", "arguments": `{"days": 7}`}}}},
				{"role": "tool", "tool_call_id": "c", "content": `{"litres": 61.5}`},
			}}}), Recording{SystemPrompt: run.SystemPrompt, History: history, Asked: "Milk?", EnglishQuestion: "Milk?",
			ToolCalls: []ToolCall{milk}}},
		"only spans of tools, one without a result": {with(bare, translation,
			langfusetest.Observation{Name: "running tool: milk", Input: `{"days": 7}`, Output: object{"litres": 61.5},
				Metadata: object{"amul.tool_status": "ok"}},
			langfusetest.Observation{Name: "book", Type: "TOOL"},
		), Recording{
			EnglishQuestion: "How much milk?",
			ToolCalls:       []ToolCall{milk, {Name: "book", Arguments: json.RawMessage("{}"), ResultMissing: true}},
			Missing:         Missing{SystemPrompt: true, History: true, ToolCalls: true},
		}},
		"nothing": {bare, Recording{Missing: allMissing}},
		"gone":    {trace{ID: "another", Time: morning}, Recording{Missing: allMissing}},
	} {
		t.Run(name, func(t *testing.T) {
			eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
				server := langfusetest.New(t, api, c.trace, langfusetest.FromTurn(turnAt(1)).WithRun(run))
				server.MaxPage, server.Ignored = 3, []string{"traceId"}
				got, err := connect(t, server.Config()).Recording(t.Context(), turnAt(0).ID)
				equal(t, err, nil)
				equal(t, got, c.want)
			})
		})
	}
}

func FuzzRecording(f *testing.F) {
	f.Add(
		`[{"id": "a", "name": "x run", "input": [{"role": "user", "content": "q"},
		{"role": "assistant", "parts": [{"type": "tool_call", "arguments": "{\"a\": 1}"}]}]},
		{"id": "b", "parentObservationId": "b", "name": "moderation"},
		{"id": "c", "type": "TOOL", "input": {"b": [1, 2]}, "output": "ok"}]`,
	)
	f.Fuzz(func(t *testing.T, list string) {
		observations, err := rowsOf(gjson.Parse(list))
		if err != nil || !isJSON(list) {
			return
		}
		r := wholeTrace{observations: observations}.recording()
		for _, call := range r.ToolCalls {
			if !json.Valid(call.Arguments) || call.Arguments[0] != '{' || (call.ResultMissing && !r.Missing.ToolCalls) {
				t.Errorf("bad call %+v", call)
			}
		}
	})
}

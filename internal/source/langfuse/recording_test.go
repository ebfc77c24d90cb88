package langfuse_test

import (
	"encoding/json"
	"testing"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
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
		Input:  object{"text": TurnAt(0).User},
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
	history := []source.Message{{Role: "user", Content: "Hello"}, {Role: "assistant", Content: "Namaste"}}
	milk := source.ToolCall{Name: "milk", Arguments: json.RawMessage(`{"days":7}`), Result: `{"litres":61.5}`}
	allMissing := source.Missing{SystemPrompt: true, History: true, EnglishQuestion: true, ToolCalls: true}

	for name, c := range map[string]struct {
		trace trace
		want  source.Recording
	}{
		"everything": {with(with(bare, translation).WithRun(run), suggestions...), source.Recording{
			SystemPrompt: run.SystemPrompt, History: history, Asked: asked, EnglishQuestion: "How much milk?",
			ToolCalls: []source.ToolCall{milk, {Name: "rate", Arguments: json.RawMessage("{}"), Result: "42"}},
		}},
		"a first question with no tool and no prompt": {bare.WithRun(langfusetest.Run{Question: "How much milk?",
			Answer: "THE ANSWER"}), source.Recording{
			Asked: asked, EnglishQuestion: "How much milk?", Missing: source.Missing{SystemPrompt: true},
		}},
		"the prompt only in a request, and a retry in the run": {with(bare,
			langfusetest.Observation{Name: langfuse.AgentRunName,
				Input: []object{say("user", asked), say("assistant", "THE ANSWER"), say("user", "Fix the errors.")}},
			langfusetest.Observation{Name: "chat gemma", Parent: langfuse.AgentRunName,
				Input: []object{say("system", run.SystemPrompt), say("user", asked)}},
		), source.Recording{SystemPrompt: run.SystemPrompt, Asked: asked, EnglishQuestion: "How much milk?"}},
		"only a request, in OpenAI's form": {with(bare,
			langfusetest.Observation{Name: "chat gemma", Input: object{"messages": []object{
				say("system", run.SystemPrompt), say("user", "Hello"),
				{"role": "assistant", "content": []object{{"type": "text", "text": "Namaste"}}}, say("user", "Milk?"),
				{"role": "assistant",
					"tool_calls": []object{{"id": "c", "function": object{"name": "milk", "arguments": `{"days": 7}`}}}},
				{"role": "tool", "tool_call_id": "c", "content": `{"litres": 61.5}`},
			}}}), source.Recording{SystemPrompt: run.SystemPrompt, History: history, Asked: "Milk?", EnglishQuestion: "Milk?",
			ToolCalls: []source.ToolCall{milk}}},
		"only spans of tools, one without a result": {with(bare, translation,
			langfusetest.Observation{Name: "running tool: milk", Input: `{"days": 7}`, Output: object{"litres": 61.5},
				Metadata: object{"amul.tool_status": "ok"}},
			langfusetest.Observation{Name: "book", Type: "TOOL"},
		), source.Recording{
			EnglishQuestion: "How much milk?",
			ToolCalls:       []source.ToolCall{milk, {Name: "book", Arguments: json.RawMessage("{}"), ResultMissing: true}},
			Missing:         source.Missing{SystemPrompt: true, History: true, ToolCalls: true},
		}},
		"nothing": {bare, source.Recording{Missing: allMissing}},
		"gone":    {trace{ID: "another", Time: Morning}, source.Recording{Missing: allMissing}},
	} {
		t.Run(name, func(t *testing.T) {
			eachAPI(t, langfusetest.APIs, func(t *testing.T, api langfusetest.API) {
				server := langfusetest.New(t, api, c.trace, langfusetest.FromTurn(TurnAt(1)).WithRun(run))
				server.MaxPage, server.Ignored = 3, []string{"traceId"}
				got, err := connect(t, server.Config()).Recording(t.Context(), TurnAt(0).ID)
				Equal(t, err, nil)
				Equal(t, got, c.want)
			})
		})
	}
}

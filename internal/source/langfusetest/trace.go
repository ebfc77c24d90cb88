package langfusetest

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// Trace is a trace as the bot sent it. A page of the traces route unmarshals into it.
type Trace struct {
	ID           string         `json:"id"`
	Name         string         `json:"name"`
	Time         time.Time      `json:"timestamp"`
	UserID       string         `json:"userId"`
	SessionID    string         `json:"sessionId"`
	Environment  string         `json:"environment"`
	Tags         []string       `json:"tags"`
	Input        any            `json:"input"`
	Output       any            `json:"output"`
	Metadata     map[string]any `json:"metadata"`
	Observations []Observation  `json:"-"`
}

// Observation is a step of a trace. Steps start a millisecond apart, in their order.
type Observation struct {
	Name string
	// Type is SPAN if empty.
	Type string
	// Parent is the name of an earlier step, or empty for the trace's root.
	Parent        string
	Input, Output any
	Metadata      map[string]any
}

// FromTurns returns the trace that the bot records of each turn.
func FromTurns(turns []schema.Turn) []Trace {
	traces := make([]Trace, len(turns))
	for i, turn := range turns {
		traces[i] = FromTurn(turn)
	}
	return traces
}

// FromTurn returns the trace that the bot records of a turn, without the agent's run. It is read back
// as that turn if the farmer is a phone number, the answer is not empty and the time is in milliseconds.
func FromTurn(turn schema.Turn) Trace {
	return Trace{
		ID:          turn.ID,
		Name:        "chat.translation",
		Time:        turn.Time,
		UserID:      turn.Farmer,
		SessionID:   turn.Session,
		Environment: "chat-production",
		Input:       map[string]any{"query": turn.User, "channel": "web"},
		Output:      turn.Assistant,
		Metadata:    map[string]any{"channel": "web", "pipeline": "translation", "source_lang": "gu", "target_lang": "gu"},
		Observations: []Observation{
			{Name: "query_pretranslation", Type: "GENERATION", Input: map[string]any{"text": turn.User}},
			{Name: "Amul AI Agent", Type: "GENERATION", Output: map[string]any{"response": turn.Assistant}},
		},
	}
}

// Run is what the bot's agent was given and did in one turn.
type Run struct {
	SystemPrompt string
	// History alternates between the farmer and the assistant.
	History          []string
	Question, Answer string
	Calls            []Call
}

// Call is a tool call with its result.
type Call struct {
	Name              string
	Arguments, Result any
}

// WithRun returns t with the observations that the bot's agent framework records of a run.
func (t Trace) WithRun(run Run) Trace {
	const name = "Amul AI Agent run"
	var messages []map[string]any
	say := func(role string, part map[string]any) {
		messages = append(messages, map[string]any{"role": role, "parts": []any{part}})
	}
	text := func(content string) map[string]any { return map[string]any{"type": "text", "content": content} }
	if run.SystemPrompt != "" {
		messages = append(messages, map[string]any{"role": "system", "content": run.SystemPrompt})
	}
	for i, content := range run.History {
		say([]string{"user", "assistant"}[i%2], text(content))
	}
	say("user", text(`**User:** "`+run.Question+`"`))
	var tools []Observation
	for i, call := range run.Calls {
		say("assistant", map[string]any{"type": "tool_call", "id": i, "name": call.Name, "arguments": call.Arguments})
		say("user", map[string]any{"type": "tool_call_response", "id": i, "name": call.Name, "result": call.Result})
		tools = append(tools, Observation{Name: call.Name, Type: "TOOL", Parent: name, Input: call.Arguments, Output: call.Result})
	}
	say("assistant", text(run.Answer))
	t.Observations = append(
		append([]Observation{}, t.Observations...),
		Observation{Name: name, Type: "AGENT", Input: messages, Output: run.Answer},
	)
	t.Observations = append(t.Observations, tools...)
	return t
}

// stored is the text that Langfuse keeps of a value.
func stored(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// parsed is a stored value as the traces routes return it: as JSON, if its text is any.
func parsed(value any) any {
	switch text := stored(value); {
	case text == "":
		return nil
	case json.Valid([]byte(text)):
		return json.RawMessage(strings.TrimSpace(text))
	default:
		return text
	}
}

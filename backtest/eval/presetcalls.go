package eval

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/writer"
)

// modelCall is what the model answered before any check, masked.
type modelCall struct {
	// Refusals are those that the model was asked to mend in this call.
	Refusals []writer.Refusal `json:"refusals,omitempty"`
	Text     string           `json:"text,omitempty"`
	Answers  []modelAnswer    `json:"answers,omitempty"`
	Error    string           `json:"error,omitempty"`
	Tokens   int              `json:"tokens"`
	Seconds  float64          `json:"seconds"`
}

// modelAnswer is a tool call or a structured answer.
type modelAnswer struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func maskedCall(g llm.Generation) modelCall {
	call := modelCall{Tokens: g.Reply.Usage.PromptTokens + g.Reply.Usage.CompletionTokens, Seconds: g.Seconds()}
	if g.Err != nil {
		call.Error = guard.Mask(g.Err.Error())
	}
	if g.Schema != "" && json.Valid([]byte(g.Reply.Text)) {
		call.Answers = append(call.Answers, modelAnswer{g.Schema, maskedJSON([]byte(g.Reply.Text))})
	} else {
		call.Text = guard.Mask(g.Reply.Text)
	}
	for _, used := range g.Reply.Calls {
		call.Answers = append(call.Answers, modelAnswer{guard.Mask(used.Name), maskedJSON(used.Arguments)})
	}
	if last := g.Request.Messages[len(g.Request.Messages)-1]; last.Role == llm.ToolResult {
		var result struct{ Rejected []writer.Refusal }
		if json.Unmarshal(maskedJSON([]byte(last.Content)), &result) == nil {
			call.Refusals = result.Rejected
		}
	}
	return call
}

// maskedJSON masks value by value, since a mask over the whole would miss escaped text and break the syntax.
// What is not JSON becomes null.
func maskedJSON(content []byte) json.RawMessage {
	var mask func(value any) any
	mask = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			masked := map[string]any{}
			for name, member := range value {
				masked[guard.Mask(name)] = mask(member)
			}
			return masked
		case []any:
			for i := range value {
				value[i] = mask(value[i])
			}
		case string, json.Number:
			if masked := guard.Mask(fmt.Sprint(value)); masked != fmt.Sprint(value) {
				return masked
			}
		}
		return value
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	var root any
	_ = decoder.Decode(&root)
	masked, _ := json.Marshal(mask(root)) // it was decoded from JSON
	return masked
}

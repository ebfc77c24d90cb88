package llm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

const maxCalls = 64

// read turns a completion into a reply. That of a structured question has exactly one call.
func (c *Client) read(q question, response openai.ChatCompletionResponse) (Reply, error) {
	if len(response.Choices) == 0 {
		return Reply{}, fmt.Errorf("%w: the reply holds no message", ErrMalformed)
	}
	choice := response.Choices[0]
	content := choice.Message.Content
	for _, part := range choice.Message.MultiContent {
		content += part.Text
	}
	reply := Reply{Text: withoutReasoning(content)}
	// Even calls that parse are refused: servers close cut-off JSON, and a later call may be missing.
	switch choice.FinishReason {
	case openai.FinishReasonLength:
		if q.structured && endsInWhitespaceRun(content) {
			c.quirks.Or(uint32(padsSchema))
			if !json.Valid([]byte(reply.Text)) {
				return reply, errWhitespaceRun
			}
			break
		}
		if reply.Text == "" && (content != "" || choice.Message.ReasoningContent != "") {
			return reply, fmt.Errorf("%w while still reasoning; turn thinking off (DREAMER_REASONING_EFFORT=none)", errCutOff)
		}
		return reply, errCutOff
	case openai.FinishReasonContentFilter, "abort", "error":
		return reply, fmt.Errorf("%w: the server stopped it (%s)", ErrMalformed, choice.FinishReason)
	}

	calls, err := sentCalls(choice.Message)
	if err == nil && len(calls) == 0 && len(q.Tools) > 0 {
		reply.Text, calls, err = writtenCalls(q, reply.Text, choice.Message.ReasoningContent)
	}
	if err == nil && len(calls) > maxCalls {
		err = fmt.Errorf("%w: it makes more than %d tool calls", ErrMalformed, maxCalls)
	}
	if err != nil {
		return reply, err
	}
	calls = c.tidy(calls, q)
	switch {
	case q.structured && (len(calls) != 1 || calls[0].Name != q.Tools[0].Name):
		return reply, fmt.Errorf("%w: it is not the one %s object that was asked for", ErrMalformed, q.Tools[0].Name)
	case len(calls) == 0 && reply.Text == "":
		return reply, fmt.Errorf("%w: it is empty", ErrMalformed)
	}
	reply.Calls = calls
	return reply, nil
}

// longestIndent is more whitespace than any layout of JSON puts in one place.
const longestIndent = 32

// endsInWhitespaceRun reports the way in which Gemma stalls under vLLM's grammar for a JSON schema.
func endsInWhitespaceRun(content string) bool {
	return len(content)-len(strings.TrimRight(content, " \t\r\n")) > longestIndent
}

// sentCalls reads the calls that the server parsed.
func sentCalls(message openai.ChatCompletionMessage) ([]Call, error) {
	sent := message.ToolCalls
	if len(sent) == 0 && message.FunctionCall != nil && message.FunctionCall.Name != "" {
		sent = []openai.ToolCall{{Function: *message.FunctionCall}}
	}
	var calls []Call
	for _, call := range sent {
		arguments, err := argumentsOf(call.Function.Arguments)
		if err != nil {
			return nil, err
		}
		if call.Function.Name == "" {
			return nil, errBrokenCall
		}
		calls = append(calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: arguments})
	}
	return calls, nil
}

// argumentsOf reads an object that may be absent, fenced, or encoded as a string again.
func argumentsOf(s string) (json.RawMessage, error) {
	for range 3 {
		s = unfenced(s)
		if s == "" || s == "null" {
			return json.RawMessage("{}"), nil
		}
		if s[0] != '"' {
			break
		}
		if json.Unmarshal([]byte(s), &s) != nil {
			return nil, errBrokenCall
		}
	}
	if !strings.HasPrefix(s, "{") {
		return nil, errBrokenCall
	}
	object, rest, err := readValue(s)
	if err == nil && strings.TrimSpace(rest) != "" {
		return nil, errBrokenCall
	}
	return object, err
}

// tidy drops repeated calls, decodes fields that were encoded twice, and makes every id unique in
// the conversation.
func (c *Client) tidy(calls []Call, q question) []Call {
	used := map[string]bool{"": true}
	for _, m := range q.Messages {
		for _, call := range m.Calls {
			used[call.ID] = true
		}
	}
	var kept []Call
	for _, call := range calls {
		call.Name = strings.TrimPrefix(strings.TrimSpace(call.Name), "functions.")
		if tool, ok := q.tool(call.Name); ok {
			call.Arguments = shapeOf(tool).decodeFields(call.Arguments)
		}
		same := func(k Call) bool { return k.Name == call.Name && slices.Equal(k.Arguments, call.Arguments) }
		if slices.ContainsFunc(kept, same) {
			continue
		}
		for used[call.ID] {
			call.ID = fmt.Sprintf("c%08d", c.lastCallID.Add(1)) // Mistral's template demands nine letters or digits
		}
		used[call.ID] = true
		kept = append(kept, call)
	}
	return kept
}

func (r Request) tool(name string) (Tool, bool) {
	at := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name })
	if at < 0 {
		return Tool{}, false
	}
	return r.Tools[at], true
}

// fields are the members of a JSON object.
type fields map[string]json.RawMessage

// fieldsOf returns nil for anything but an object.
func fieldsOf(value json.RawMessage) (f fields) {
	if json.Unmarshal(value, &f) != nil {
		return nil
	}
	return f
}

// shape is the top level of a tool's schema.
type shape struct {
	Required   []string
	Properties map[string]struct{ Type json.RawMessage }
}

func shapeOf(tool Tool) (s shape) {
	if json.Unmarshal(tool.Parameters, &s) != nil {
		return shape{}
	}
	return s
}

func (s shape) hasRequired(f fields) bool {
	return !slices.ContainsFunc(s.Required, func(name string) bool { return f[name] == nil })
}

// fits reports whether f plainly holds this tool's arguments: some, all that are required, and no others.
func (s shape) fits(f fields) bool {
	for name := range f {
		if _, known := s.Properties[name]; !known {
			return false
		}
	}
	return len(f) > 0 && s.hasRequired(f)
}

// opener returns the character that a value of the property starts with, or 0 for a scalar.
func (s shape) opener(property string) byte {
	switch string(s.Properties[property].Type) {
	case `"array"`:
		return '['
	case `"object"`:
		return '{'
	}
	return 0
}

// decodeFields unwraps the lists and objects that were sent as strings of JSON.
func (s shape) decodeFields(arguments json.RawMessage) json.RawMessage {
	f := fieldsOf(arguments)
	changed := false
	for name, value := range f {
		var inner string
		if s.opener(name) == 0 || json.Unmarshal(value, &inner) != nil {
			continue
		}
		if decoded, rest, err := readValue(inner); err == nil && decoded[0] == s.opener(name) && strings.TrimSpace(rest) == "" {
			f[name] = decoded
			changed = true
		}
	}
	if !changed {
		return arguments
	}
	encoded, _ := json.Marshal(f) // every value was just parsed
	return encoded
}

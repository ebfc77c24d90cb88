package langfuse

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// questionLead is what the bot puts before the question, which it then quotes.
const questionLead = "**User:** "

// conversation is a list of a model's messages, split at this turn's question. What the model wrote
// after the question is left out, other than its tool calls: it is the answer.
type conversation struct {
	system   string
	history  []source.Message
	question string
	calls    []source.ToolCall
}

// conversationOf reads an observation's input as messages, in OpenTelemetry's form or OpenAI's.
func conversationOf(observation *fields.Row) (c conversation, ok bool) {
	input := observation.At("input")
	if input.IsObject() {
		input = fields.Descend(input, "messages")
	}
	if !input.IsArray() {
		return c, false
	}
	messages := input.Array()
	asked := questionAt(messages)
	if asked < 0 {
		return c, false
	}
	var system []string
	for _, m := range messages[:asked] {
		role := m.Get("role").Str
		text := messageText(m)
		switch {
		case !source.HasText(text):
		case role == "system" || role == "developer":
			system = append(system, text)
		case role == "user" || role == "assistant":
			c.history = append(c.history, source.Message{Role: role, Content: text})
		}
	}
	c.system = strings.Join(system, "\n\n")
	c.question = messageText(messages[asked])
	c.calls = toolCallsIn(messages[asked+1:])
	return c, true
}

// questionAt finds the last question. Later user messages without its lead are the framework's own.
func questionAt(messages []gjson.Result) int {
	lastOfUser := -1
	for i, m := range slices.Backward(messages) {
		text := messageText(m)
		if m.Get("role").Str == "user" && source.HasText(text) {
			if strings.HasPrefix(text, questionLead) {
				return i
			}
			lastOfUser = max(lastOfUser, i)
		}
	}
	return lastOfUser
}

func bareQuestion(message string) string {
	if quoted, ok := strings.CutPrefix(message, questionLead+`"`); ok {
		return strings.TrimSuffix(quoted, `"`)
	}
	return message
}

func toolCallsIn(messages []gjson.Result) (calls []source.ToolCall) {
	unanswered := map[string][]int{}
	call := func(id, name string, arguments gjson.Result) {
		unanswered[id] = append(unanswered[id], len(calls))
		calls = append(calls, source.ToolCall{Name: name, Arguments: argumentsOf(arguments), ResultMissing: true})
	}
	answer := func(id string, result gjson.Result) {
		if waiting := unanswered[id]; len(waiting) > 0 {
			setResult(&calls[waiting[0]], result)
			unanswered[id] = waiting[1:]
		}
	}
	for _, m := range messages {
		for _, part := range m.Get("parts").Array() {
			id := part.Get("id").String()
			switch part.Get("type").Str {
			case "tool_call":
				call(id, part.Get("name").Str, part.Get("arguments"))
			case "tool_call_response":
				if result := part.Get("result"); result.Exists() {
					answer(id, result)
				} else {
					answer(id, part.Get("response"))
				}
			}
		}
		for _, made := range m.Get("tool_calls").Array() {
			call(made.Get("id").String(), made.Get("function.name").Str, made.Get("function.arguments"))
		}
		if id := m.Get("tool_call_id"); id.Exists() {
			answer(id.String(), m.Get("content"))
		}
	}
	return calls
}

// argumentsOf returns a JSON object, which is empty if none was recorded.
func argumentsOf(value gjson.Result) json.RawMessage {
	value = fields.Unwrap(value)
	if !value.IsObject() {
		return json.RawMessage("{}")
	}
	return json.RawMessage(compact(value))
}

func setResult(c *source.ToolCall, value gjson.Result) {
	value = fields.Unwrap(value)
	c.Result, _ = fields.TextOf(value)
	c.ResultMissing = value.Type == gjson.Null
	if value.Type == gjson.JSON {
		c.Result = compact(value)
	}
}

// compact drops the spacing, which depends on the API that served the value.
func compact(value gjson.Result) string { return value.Get("@ugly").Raw }

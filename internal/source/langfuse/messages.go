package langfuse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// The roles under which frameworks record each side.
var (
	farmerRoles    = []string{"user", "human", "farmer", "customer"}
	assistantRoles = []string{"assistant", "ai", "model", "bot", "agent"}
	// machineRoles are never a side of the chat.
	machineRoles = []string{"tool", "function", "system", "developer"}
)

func questionIn(trace *fields.Row, path string) string { return saidAt(trace, path, assistantRoles) }

func answerIn(trace *fields.Row, path string) string { return saidAt(trace, path, farmerRoles) }

// saidAt reads one side's words at a path, which may lead to text, a list of parts, a message or a list of messages.
// The last message means the last of that side: neither a tool nor the other side speaks for it.
func saidAt(trace *fields.Row, path string, otherSide []string) string {
	holder := strings.TrimSuffix(path, ".content")
	messages := messagesIn(trace.At(strings.TrimSuffix(holder, ".-1")))
	if len(messages) == 0 {
		return contentText(trace.At(path))
	}
	for _, message := range slices.Backward(messages) {
		role := message.Get("role").Str
		text := messageText(message)
		switch {
		case !source.HasText(text), containsFold(machineRoles, role):
		case !containsFold(otherSide, role):
			return text
		case containsFold(farmerRoles, role): // any answer before it is to an earlier question
			return ""
		}
	}
	return ""
}

func messagesIn(value gjson.Result) []gjson.Result {
	if value.Type != gjson.JSON {
		return nil
	}
	if inner := value.Get("messages"); inner.IsArray() {
		value = inner
	}
	messages := value.Array()
	if len(messages) == 0 || !messages[0].Get("role").Exists() {
		return nil
	}
	return messages
}

// contentText returns text as it is, and joins the text among a list of parts.
func contentText(content gjson.Result) string {
	if text, ok := fields.TextOf(content); ok || !content.IsArray() {
		return text
	}
	var texts []string
	for _, part := range content.Array() {
		if !slices.Contains([]string{"text", "input_text", "output_text"}, part.Get("type").Str) {
			continue
		}
		texts = append(texts, cmp.Or(part.Get("content").String(), part.Get("text").String()))
	}
	return strings.Join(texts, "\n")
}

func messageText(message gjson.Result) string {
	return cmp.Or(contentText(message.Get("content")), contentText(message.Get("parts")))
}

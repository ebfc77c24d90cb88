// Package llm talks to a chat model behind an OpenAI-compatible endpoint.
//
// It hides how servers differ: a caller gets whole tool calls with valid JSON arguments, or text,
// or an error that says whose fault it was. [ToolFor] and [Decode] take a JSON shape from a Go type.
// It never completes an answer that was cut off, and only [Ask] asks again for a bad one. Its errors hold
// no chat text and no key. docs/reference/models.md lists what it assumes of each server.
package llm

import (
	"encoding/json"
	"errors"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// An outage is retry.ErrUnavailable. An error that is none of these concerns that request alone.
var (
	// ErrMalformed marks an answer that is cut off or cannot be read.
	ErrMalformed = errors.New("the model's answer is malformed")
	// ErrOverflow marks a prompt that is too long for the model, also one that was silently cut.
	ErrOverflow = errors.New("the prompt is too long for the model")
	// ErrRefused marks a key, model name or address that is refused, so that no request can succeed.
	ErrRefused = errors.New("the model server refuses the settings")
	// ErrBudgetSpent marks a call that was not made because of [WithBudget].
	ErrBudgetSpent = errors.New("the budget of model calls is spent")
)

// Role says who speaks a [Message].
type Role string

// The roles, as the wire format spells them.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one step of a conversation.
type Message struct {
	Role    Role
	Content string
	// Calls are those that an [Assistant] message made.
	Calls []Call
	// CallID names the call that a [ToolResult] answers.
	CallID string
}

// Tool is something that the model may call, or the shape of a structured answer.
type Tool struct {
	Name, Description string
	// Parameters is the JSON schema of an object.
	Parameters json.RawMessage
}

// Call is the model's use of a tool. ID is never empty and Arguments is a valid JSON object, but
// Name may be that of no tool offered.
type Call struct {
	ID, Name  string
	Arguments json.RawMessage
}

// Request asks for the next message of a conversation.
type Request struct {
	Messages []Message
	Tools    []Tool
	// MustCall asks for a tool call instead of prose. Several servers ignore it.
	MustCall bool
	// MaxTokens bounds the answer; zero leaves that to the server.
	MaxTokens int
}

// Reply is the model's message, without its reasoning.
type Reply struct {
	Text  string
	Calls []Call
	Usage Usage
}

// Usage is what requests cost. Tokens are as the server reports them, which may be zero.
type Usage struct {
	// Calls counts the requests that the model answered, well or badly.
	Calls, PromptTokens, CompletionTokens int
	// PromptChars counts the code points of messages, tool definitions and schemas.
	PromptChars int
}

// Tokens that a chat template adds around each message or tool, and to explain tool calling.
const (
	framingTokens      = 8
	toolPreambleTokens = 120
)

// EstimateTokens estimates the size of r's prompt, erring high. MaxTokens is not included.
func EstimateTokens(r Request) int {
	tokens := framingTokens * (len(r.Messages) + len(r.Tools))
	if len(r.Tools) > 0 {
		tokens += toolPreambleTokens
	}
	r.eachText(func(s string) { tokens += text.EstimateTokens(s) })
	for _, m := range r.Messages {
		if m.Role == System {
			tokens -= overestimate(m.Content)
		}
	}
	for _, tool := range r.Tools {
		tokens -= overestimate(string(tool.Parameters))
	}
	return tokens
}

// overestimate is what the guess for chat, which allows for romanised Gujarati, adds to plain English instructions.
func overestimate(instructions string) int {
	const charsPerToken = 3 // tokenizers give English about four
	chars := utf8.RuneCountInString(instructions)
	if mostlyASCII := len(instructions)-chars < chars/20; !mostlyASCII {
		return 0
	}
	return max(text.EstimateTokens(instructions)-chars/charsPerToken, 0)
}

func (r Request) chars() (chars int) {
	r.eachText(func(s string) { chars += utf8.RuneCountInString(s) })
	return chars
}

func (r Request) eachText(visit func(string)) {
	for _, m := range r.Messages {
		visit(m.Content)
		for _, call := range m.Calls {
			visit(call.Name)
			visit(string(call.Arguments))
		}
	}
	for _, tool := range r.Tools {
		visit(tool.Name)
		visit(tool.Description)
		visit(string(tool.Parameters))
	}
}

// Package llmtest is a scripted OpenAI-compatible chat server for tests.
package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sashabaranov/go-openai"

	"github.com/amulmemory/amul-memory/internal/llm"
)

// Request is what the server was asked.
type Request struct {
	// Kind is "agent" (propose among other tools), "propose" (the pipeline), "judge", "describe",
	// the name of another schema, or "reply" for anything else.
	Kind     string
	Messages []llm.Message
	// Tools names the tools offered.
	Tools []string
	// BySchema is set if the answer is asked for under a JSON schema.
	BySchema bool
	Body     []byte
}

// Text joins the contents of all messages.
func (r Request) Text() string {
	contents := make([]string, len(r.Messages))
	for i, m := range r.Messages {
		contents[i] = m.Content
	}
	return strings.Join(contents, "\n")
}

// Answer is what the script wants sent back.
type Answer struct {
	Text  string
	Calls []llm.Call
	// Status, if 300 or more, fails the request with Text as the message. The reply asks for the
	// next try at once, so that a test of an outage does not wait.
	Status       int
	FinishReason string
}

// Call answers with a tool call, or with the arguments as content if a JSON schema was asked for.
// A string or [json.RawMessage] is sent as it is, so it may be broken JSON.
func Call(name string, arguments any) Answer {
	var encoded json.RawMessage
	switch given := arguments.(type) {
	case string:
		encoded = json.RawMessage(given)
	case json.RawMessage:
		encoded = given
	default:
		var err error
		encoded, err = json.Marshal(given)
		if err != nil {
			panic(fmt.Sprintf("llmtest.Call(%q): %v", name, err))
		}
	}
	return Answer{Calls: []llm.Call{{Name: name, Arguments: encoded}}}
}

// Approve is a judge's answer that passes proposals 1 to 50.
func Approve() Answer {
	verdicts := make([]map[string]any, 50)
	for i := range verdicts {
		verdicts[i] = map[string]any{"proposal": i + 1, "ok": true, "reason": "useful"}
	}
	return Call("judge", map[string]any{"verdicts": verdicts})
}

// Server answers by its script until the test ends.
type Server struct {
	url      string
	script   func(Request) Answer
	mu       sync.Mutex
	requests []Request
}

// New starts a server. Concurrent requests call script concurrently.
func New(t testing.TB, script func(Request) Answer) *Server {
	s := &Server{script: script}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.url = server.URL + "/v1"
	return s
}

// Vars returns the settings that select this server.
func (s *Server) Vars() map[string]string {
	return map[string]string{"DREAMER_BASE_URL": s.url, "DREAMER_MODEL": "scripted"}
}

// Requests returns those received so far, failed ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	var sent openai.ChatCompletionRequest
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &sent)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := decode(sent, body)
	s.mu.Lock()
	s.requests = append(s.requests, request)
	number := len(s.requests)
	s.mu.Unlock()

	answer := s.script(request)
	w.Header().Set("Content-Type", "application/json")
	var reply any = completion(answer, sent, number, len(body))
	if answer.Status >= http.StatusMultipleChoices {
		w.Header().Set("Retry-After", "0.001")
		w.WriteHeader(answer.Status)
		reply = openai.ErrorResponse{Error: &openai.APIError{Message: cmp.Or(answer.Text, http.StatusText(answer.Status))}}
	}
	_ = json.NewEncoder(w).Encode(reply) // the client may have left
}

func decode(sent openai.ChatCompletionRequest, body []byte) Request {
	r := Request{Kind: "reply", Body: body}
	for _, m := range sent.Messages {
		message := llm.Message{Role: llm.Role(m.Role), Content: m.Content, CallID: m.ToolCallID}
		for _, call := range m.ToolCalls {
			message.Calls = append(message.Calls,
				llm.Call{ID: call.ID, Name: call.Function.Name, Arguments: json.RawMessage(call.Function.Arguments)})
		}
		r.Messages = append(r.Messages, message)
	}
	for _, tool := range sent.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	switch {
	case sent.ResponseFormat != nil && sent.ResponseFormat.JSONSchema != nil:
		r.Kind = sent.ResponseFormat.JSONSchema.Name
		r.BySchema = true
	case len(r.Tools) == 1 && sent.ToolChoice != nil:
		r.Kind = r.Tools[0]
	case slices.Contains(r.Tools, "propose"):
		r.Kind = "agent"
	}
	return r
}

func completion(answer Answer, sent openai.ChatCompletionRequest, number, promptBytes int) openai.ChatCompletionResponse {
	message := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: answer.Text}
	finish := "stop"
	answerBytes := len(answer.Text)
	for i, call := range answer.Calls {
		answerBytes += len(call.Arguments)
		if format := sent.ResponseFormat; format != nil && format.JSONSchema != nil && format.JSONSchema.Name == call.Name {
			message.Content = string(call.Arguments)
			continue
		}
		finish = "tool_calls"
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			ID: cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", number, i+1)), Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: string(call.Arguments)},
		})
	}
	return openai.ChatCompletionResponse{
		Object: "chat.completion", Model: sent.Model,
		Choices: []openai.ChatCompletionChoice{{
			Message:      message,
			FinishReason: openai.FinishReason(cmp.Or(answer.FinishReason, finish)),
		}},
		Usage: openai.Usage{PromptTokens: promptBytes / 3, CompletionTokens: answerBytes/3 + 1},
	}
}

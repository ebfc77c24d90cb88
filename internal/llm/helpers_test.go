package llm_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

var (
	search = llm.Tool{Name: "search_memories", Description: "Search the farmer's memories.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"},` +
			`"memory_ref":{"type":"string"}},"required":["query"]}`)}
	read = llm.Tool{
		Name:       "read_memory",
		Parameters: json.RawMessage(`{"type":"object","properties":{"memory_ref":{"type":"string"}},"required":["memory_ref"]}`),
	}
	list = llm.Tool{
		Name:       "list_memories",
		Parameters: json.RawMessage(`{"type":"object","properties":{"status":{"type":"string"},"memory_ref":{"type":"string"}}}`),
	}
	propose = llm.Tool{
		Name:       "propose",
		Parameters: json.RawMessage(`{"type":"object","properties":{"memories":{"type":"array"}},"required":["memories"]}`),
	}
	judge = llm.Tool{
		Name:       "judge",
		Parameters: json.RawMessage(`{"type":"object","properties":{"verdicts":{"type":"array"}},"required":["verdicts"]}`),
	}

	messages = []llm.Message{{Role: llm.System, Content: "Rules."}, {Role: llm.User, Content: "My cow has a temperature."}}
	agent    = llm.Request{Messages: messages, Tools: []llm.Tool{search, read, list, propose}, MustCall: true, MaxTokens: 100}
)

const (
	key     = "sk-very-secret"
	okReply = `{"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}]}`
)

func scripted(t testing.TB, concurrency int, script func(llmtest.Request) llmtest.Answer) (*llm.Client, *llmtest.Server) {
	server := llmtest.New(t, script)
	return llm.New(config.Model{BaseURL: server.Vars()["DREAMER_BASE_URL"], Name: "scripted", Concurrency: concurrency}), server
}

func always(t testing.TB, answer llmtest.Answer) *llm.Client {
	client, _ := scripted(t, 1, func(llmtest.Request) llmtest.Answer { return answer })
	return client
}

// raw serves exact bytes, for replies that llmtest would never send.
func raw(t *testing.T, reply func(request string) (status int, body string)) *llm.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		status, body := reply(string(request))
		w.Header().Set("Retry-After", "0.001")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return llm.New(config.Model{BaseURL: server.URL, Name: "m", APIKey: key, ReasoningEffort: "none"})
}

// show prints calls as name{arguments}, compactly.
func show(t testing.TB, calls []llm.Call) string {
	t.Helper()
	var shown []string
	for _, call := range calls {
		var arguments map[string]any
		if err := json.Unmarshal(call.Arguments, &arguments); err != nil || arguments == nil || call.ID == "" {
			t.Fatalf("call %q breaks its promise: id %q, arguments %s", call.Name, call.ID, call.Arguments)
		}
		var b strings.Builder
		encoder := json.NewEncoder(&b)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(arguments)
		shown = append(shown, call.Name+strings.TrimSpace(b.String()))
	}
	return strings.Join(shown, " ")
}

package llm_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
)

// TestRealServer asks little of the model: it checks the client against the server's real replies.
func TestRealServer(t *testing.T) {
	cfg := config.Model{
		BaseURL: os.Getenv("DREAMER_TEST_BASE_URL"), Name: cmp.Or(os.Getenv("DREAMER_TEST_MODEL"), "test"),
		APIKey: config.Secret(os.Getenv("DREAMER_TEST_API_KEY")), Timeout: 10 * time.Minute,
		ToolsInPrompt: os.Getenv("DREAMER_TEST_TOOLS_IN_PROMPT") != "",
	}
	if cfg.BaseURL == "" {
		t.Skip("set DREAMER_TEST_BASE_URL and DREAMER_TEST_MODEL to try a real server")
	}
	client := llm.New(cfg)
	ask := func(question string) []llm.Message {
		return []llm.Message{
			{Role: llm.System, Content: "You help dairy farmers. Be brief."}, {Role: llm.User, Content: question},
		}
	}

	t.Run("prose", func(t *testing.T) {
		request := llm.Request{Messages: ask("Say hello."), MaxTokens: 200}
		reply, err := client.Chat(t.Context(), request)
		if err != nil || reply.Text == "" || reply.Usage.PromptTokens == 0 {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
	t.Run("schema", func(t *testing.T) {
		answer := llm.Tool{
			Name: "count",
			Parameters: json.RawMessage(`{"type":"object","properties":{"cows":{"type":"integer"}},"required":["cows"],` +
				`"additionalProperties":false}`),
		}
		raw, err := client.Structured(t.Context(),
			ask(`I have 7 cows. How many cows do I have? Answer as {"cows": number}.`), answer, 60)
		var got struct{ Cows *int }
		if err != nil || json.Unmarshal(raw, &got) != nil || got.Cows == nil {
			t.Errorf("got %s, %v", raw, err)
		}
	})
	t.Run("tool call and its result", func(t *testing.T) {
		request := llm.Request{
			Messages:  ask("Search my memories for Gauri."),
			Tools:     []llm.Tool{search},
			MustCall:  true,
			MaxTokens: 100,
		}
		reply, err := client.Chat(t.Context(), request)
		if err != nil || len(reply.Calls) == 0 || reply.Calls[0].Name != search.Name {
			t.Fatalf("got %+v, %v", reply, err)
		}
		request.MustCall = false
		request.Messages = append(request.Messages, llm.Message{Role: llm.Assistant, Calls: reply.Calls[:1]},
			llm.Message{Role: llm.ToolResult, CallID: reply.Calls[0].ID, Content: `{"hits":["Gauri calved on Monday."]}`})
		after, err := client.Chat(t.Context(), request)
		if err != nil || after.Usage.PromptTokens <= reply.Usage.PromptTokens {
			t.Errorf("got %+v, %v", after, err)
		}
		t.Logf("call %s, then %+v", reply.Calls[0].Arguments, after)
	})
	t.Run("cut off", func(t *testing.T) {
		_, err := client.Chat(t.Context(), llm.Request{Messages: ask("Explain how cheese is made."), MaxTokens: 2})
		if !errors.Is(err, llm.ErrMalformed) {
			t.Errorf("got %v, want ErrMalformed", err)
		}
	})
	t.Run("overflow", func(t *testing.T) {
		window, err := strconv.Atoi(os.Getenv("DREAMER_TEST_WINDOW"))
		if err != nil {
			t.Skip("set DREAMER_TEST_WINDOW to the server's context window in tokens")
		}
		long := strings.Repeat("The cow gave milk. ", window/4)
		for name, messages := range map[string][]llm.Message{
			"fewer words than the window": ask(strings.Repeat("The cow gave milk. ", window/4-30)),
			"last message":                ask(long + long),
			"earlier message": append(ask(long), llm.Message{Role: llm.Assistant, Content: "Good."},
				llm.Message{Role: llm.User, Content: "Say hello."}),
		} {
			reply, err := client.Chat(t.Context(), llm.Request{Messages: messages, MaxTokens: 4})
			if !errors.Is(err, llm.ErrOverflow) {
				t.Errorf("%s: got %+v, %v; want ErrOverflow", name, reply.Usage, err)
			}
		}
	})
	t.Run("wrong path", func(t *testing.T) {
		wrong := cfg
		wrong.BaseURL += "/v9"
		if _, err := llm.New(wrong).Chat(t.Context(), llm.Request{Messages: ask("Hi")}); !errors.Is(err, llm.ErrRefused) {
			t.Errorf("got %v, want ErrRefused", err)
		}
	})
}

package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/retry"
)

func TestRequestOnTheWire(t *testing.T) {
	client, server := scripted(t, 1, func(llmtest.Request) llmtest.Answer { return llmtest.Approve() })
	_, chatErr := client.Chat(t.Context(), agent)
	_, judgeErr := client.Structured(t.Context(), messages, judge, 50)
	if err := errors.Join(chatErr, judgeErr); err != nil {
		t.Fatal(err)
	}
	for i, want := range [][]string{
		{"agent", `"temperature":0,`, `"max_tokens":100`, `"tool_choice":"required"`},
		{"judge", `"temperature":0,`, `"json_schema":{"name":"judge","schema":` + string(judge.Parameters)},
	} {
		request := server.Requests()[i]
		for _, part := range want[1:] {
			if request.Kind != want[0] || !strings.Contains(string(request.Body), part) {
				t.Errorf("want a %s request with %s, got %s: %s", want[0], part, request.Kind, request.Body)
			}
		}
	}
}

func TestFailuresAreSortedAndEchoNothing(t *testing.T) {
	kinds := []error{llm.ErrMalformed, llm.ErrOverflow, llm.ErrRefused, retry.ErrUnavailable}
	for _, c := range []struct {
		status int
		body   string
		want   error
	}{
		{401, `{"error":{"message":"Incorrect API key provided: ` + key + `"}}`, llm.ErrRefused},
		{404, `{"error":{"message":"model 'm' not found"}}`, llm.ErrRefused},
		{400, `{"error":{"message":"Invalid model name passed in model=m"}}`, llm.ErrRefused},
		{302, ``, llm.ErrRefused},
		{200, `<!doctype html>`, llm.ErrRefused},
		{429, `{"error":{"code":"insufficient_quota"}}`, llm.ErrRefused},
		{400, `{"error":{"message":"This model's maximum context length is 8192 tokens. Reduce max_tokens."}}`, llm.ErrOverflow},
		{400, `{"error":{"type":"exceed_context_size_error"}}`, llm.ErrOverflow},
		{500, `{"error":{"message":"Context size has been exceeded."}}`, llm.ErrOverflow},
		{400, `{"object":"error","message":"max_tokens must be at least 1, got -12."}`, llm.ErrOverflow},
		{413, `<html>`, llm.ErrOverflow},
		{500, `{"error":{"message":"Failed to parse input at pos 3: my cow, context length"}}`, llm.ErrMalformed},
		{200, ``, llm.ErrMalformed},
		{200, `{"choices":[{"message":{"content":"cow`, llm.ErrMalformed},
		{200, `{"choices":[]}`, llm.ErrMalformed},
		{200, `{"choices":"cow"}`, llm.ErrMalformed},
		{200, `{"x":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "," + okReply[1:], llm.ErrMalformed},
		{503, `{"error":{"message":"Loading model, cow"}}`, retry.ErrUnavailable},
		{400, `{"error":{"message":"[{'msg': 'bad', 'input': 'cow: invalid api key, context length'}]"}}`, nil},
		{422, `cow`, nil},
	} {
		_, err := raw(t, func(string) (int, string) { return c.status, c.body }).Chat(t.Context(), agent)
		if err == nil || strings.Contains(err.Error(), "cow") || strings.Contains(err.Error(), key) ||
			slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) != errors.Is(c.want, kind) }) {
			t.Errorf("%d %s: got %v, want %v", c.status, c.body, err, c.want)
		}
	}
}

func TestADroppedConnectionIsAnOutage(t *testing.T) {
	t.Parallel()
	// The server stays up: another test could take the port of a closed one.
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	_, err := llm.New(config.Model{BaseURL: server.URL, Name: "m"}).Chat(t.Context(), agent)
	if !errors.Is(err, retry.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestRefusedParametersAreDroppedAndRemembered(t *testing.T) {
	for _, c := range []struct {
		refused    string
		status     int
		message    string
		thenHolds  string
		structured bool
	}{
		{`"temperature":`, 400, "Unsupported value: 'temperature' does not support 0", `"tools":`, false},
		{`"max_tokens":`, 400, "'max_tokens' is not supported. Use 'max_completion_tokens'", `"max_completion_tokens":`, false},
		{`"reasoning_effort":`, 400, "Unrecognized request argument supplied: reasoning_effort", `"tools":`, false},
		{`"tool_choice":`, 400, "tool_choice must either be a named tool, auto, or none", `"tools":`, false},
		{`"tools":`, 400, "gemma3 does not support tools", `- propose:`, false},
		{
			`"tools":`, 400, "auto tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set",
			`- propose:`, false,
		},
		{`"tools":`, 500, "tools param requires --jinja flag", `- propose:`, false},
		{`"role":"system"`, 400, "System role not supported", `Rules.\n\nMy cow`, false},
		{`"response_format":`, 400, "This response_format type is unavailable", `"tool_choice":"required"`, true},
	} {
		var refusals int
		var last string
		client := raw(t, func(request string) (int, string) {
			if last = request; strings.Contains(request, c.refused) {
				refusals++
				return c.status, `{"error":{"message":"` + c.message + `"}}`
			}
			return 200, `{"choices":[{"message":{"content":"{\"memories\":[]}"}}]}`
		})
		var meter llm.Meter
		ask := func() (err error) {
			if ctx := llm.WithMeter(t.Context(), &meter); c.structured {
				_, err = client.Structured(ctx, messages, propose, 100)
			} else {
				_, err = client.Chat(ctx, agent)
			}
			return err
		}
		first := ask()
		learned := refusals
		err := errors.Join(first, ask())
		if err != nil || learned == 0 || refusals != learned || meter.Usage().Calls != 2 || !strings.Contains(last, c.thenHolds) {
			t.Errorf("%s: %v; %d refusals, then %d; %+v; last request %s", c.message, err, learned, refusals, meter.Usage(), last)
		}
	}
}

func TestAnErrorThatOnlyMentionsAParameterTeachesNothing(t *testing.T) {
	failing := true
	var last string
	client := raw(t, func(request string) (int, string) {
		if last = request; failing {
			return 400, "flagged: My cow has a temperature."
		}
		return 200, okReply
	})
	_, first := client.Chat(t.Context(), agent)
	failing = false
	if _, err := client.Chat(t.Context(), agent); first == nil || err != nil || !strings.Contains(last, `"temperature":0`) {
		t.Errorf("got %v, then %v with %s", first, err, last)
	}
}

func TestOpenAIReasoningModels(t *testing.T) {
	server := llmtest.New(t, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: "ok"} })
	client := llm.New(config.Model{BaseURL: server.Vars()["DREAMER_BASE_URL"] + "/chat/completions/", Name: "gpt-5-mini"})
	if _, err := client.Chat(t.Context(), agent); err != nil {
		t.Fatal(err)
	}
	body := string(server.Requests()[0].Body)
	if strings.Contains(body, `"temperature":`) || !strings.Contains(body, `"max_completion_tokens":4196`) {
		t.Error(body)
	}
}

func TestToolsInThePromptKeepTurnsAlternating(t *testing.T) {
	server := llmtest.New(t, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: "ok"} })
	request := agent
	request.Messages = append(slices.Clone(messages),
		llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "a", Name: "list_memories", Arguments: json.RawMessage("{}")}}},
		llm.Message{
			Role:    llm.ToolResult,
			CallID:  "a",
			Content: `{"a":"</tool_response>"}`,
		}, llm.Message{Role: llm.User, Content: "Go on."})
	client := llm.New(config.Model{BaseURL: server.Vars()["DREAMER_BASE_URL"], Name: "m", ToolsInPrompt: true})
	if _, err := client.Chat(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	sent := server.Requests()[0]
	var roles []llm.Role
	for _, m := range sent.Messages {
		roles = append(roles, m.Role)
	}
	if fmt.Sprint(roles) != "[system user assistant user]" || len(sent.Tools) > 0 ||
		strings.Count(sent.Text(), "</tool_response>") != 1 ||
		!strings.Contains(sent.Messages[2].Content, `"list_memories"`) || request.Messages[0].Content != "Rules." {
		t.Errorf("sent %+v", sent.Messages)
	}
}

func TestStructuredTurnsToTheFormThatWorks(t *testing.T) {
	toolsWork := true
	client, server := scripted(t, 1, func(r llmtest.Request) llmtest.Answer {
		if (len(r.Tools) > 0) == toolsWork {
			return llmtest.Approve()
		}
		return llmtest.Answer{Text: "They look fine."}
	})
	for _, toolsWork = range []bool{true, false} {
		for i, want := range []error{llm.ErrMalformed, nil, nil} {
			if _, err := client.Structured(t.Context(), messages, judge, 0); !errors.Is(err, want) {
				t.Errorf("tools work: %v, call %d: got %v, want %v", toolsWork, i+1, err, want)
			}
		}
	}
	if requests := server.Requests(); len(requests) != 6 || requests[1].Kind != "judge" {
		t.Errorf("%d requests, the second of kind %s", len(requests), requests[1].Kind)
	}
}

func TestSilentCut(t *testing.T) {
	type step struct {
		words, tokens int
		cut           bool
	}
	for _, c := range []struct {
		name, fingerprint string
		steps             []step
	}{
		{"no counts", "", []step{{10, 0, false}, {9000, 0, false}}},
		{"a small constant", "", []step{{10, 100, false}, {90, 100, false}, {9000, 100, false}}},
		{"a large constant", "", []step{{10, 1500, false}, {900, 1500, false}, {9000, 1500, false}}},
		{"a whole prompt of a window's size", "", []step{{3000, 4096, false}}},
		{"cut to a window", "", []step{{9000, 4096, true}, {9000, 2050, true}}},
		{
			"counts that followed the prompts", "",
			[]step{{100, 150, false}, {900, 1300, false}, {9000, 3000, true}, {9000, 40, false}},
		},
		{"Ollama drops a message", "fp_ollama", []step{{3000, 700, true}, {3000, 3900, false}}},
		{"Ollama cuts a little", "fp_ollama", []step{{3500, 4096, true}, {3500, 4096, true}}},
		{"Ollama, too short to be cut", "fp_ollama", []step{{900, 2050, false}}},
		{"Ollama has held more", "fp_ollama", []step{{5000, 7000, false}, {3500, 4096, false}}},
	} {
		var tokens int
		client := raw(t, func(string) (int, string) {
			return 200, fmt.Sprintf(`{"system_fingerprint":%q,"usage":{"prompt_tokens":%d},%s`, c.fingerprint, tokens,
				okReply[1:])
		})
		for _, s := range c.steps {
			tokens = s.tokens
			_, err := client.Chat(t.Context(),
				llm.Request{Messages: []llm.Message{{Role: llm.User, Content: strings.Repeat("cow ", s.words)}}})
			if errors.Is(err, llm.ErrOverflow) != s.cut || !s.cut && err != nil {
				t.Errorf("%s, %+v: got %v", c.name, s, err)
			}
		}
	}
}

func TestBudgetMetersAndObservers(t *testing.T) {
	var refuse atomic.Bool
	client, server := scripted(t, 8, func(llmtest.Request) llmtest.Answer {
		if refuse.Load() {
			return llmtest.Answer{Status: http.StatusBadRequest}
		}
		return llmtest.Approve()
	})
	var outer, inner llm.Meter
	var observed, spent atomic.Int32
	ctx := llm.WithMeter(llm.WithBudget(t.Context(), 5), &outer)
	refuse.Store(true)
	if _, err := client.Chat(ctx, agent); err == nil {
		t.Fatal("a 400 gave no error")
	}
	refuse.Store(false)
	if _, err := client.Chat(ctx, agent); err != nil {
		t.Fatal(err)
	}
	ctx = llm.WithObserver(llm.WithMeter(llm.WithBudget(ctx, 100), &inner), func(g llm.Generation) {
		if g.Schema == "judge" && g.Err == nil && len(g.Reply.Calls) == 1 && len(g.Request.Messages) == 2 && !g.Start.IsZero() {
			observed.Add(1)
		}
	})
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if _, err := client.Structured(ctx, messages, judge, 0); errors.Is(err, llm.ErrBudgetSpent) {
				spent.Add(1)
			}
		})
	}
	group.Wait()
	chars := len("Rules.My cow has a temperature.judge") + len(judge.Parameters)
	if outer.Usage().Calls != 5 || inner.Usage().Calls != 4 || inner.Usage().PromptChars != 4*chars ||
		observed.Load() != 4 || spent.Load() != 16 || len(server.Requests()) != 6 {
		t.Errorf("outer %+v, inner %+v, %d observed, %d refused, %d sent",
			outer.Usage(), inner.Usage(), observed.Load(), spent.Load(), len(server.Requests()))
	}
}

func TestCancelGivesItsCause(t *testing.T) {
	cause := errors.New("time is up")
	ctx, cancel := context.WithCancelCause(t.Context())
	client, _ := scripted(t, 1, func(llmtest.Request) llmtest.Answer {
		cancel(cause)
		return llmtest.Answer{Status: http.StatusTooManyRequests}
	})
	for range 2 {
		if _, err := client.Chat(ctx, agent); !errors.Is(err, cause) {
			t.Errorf("got %v", err)
		}
	}
}

func TestEveryCallGetsThroughABusyServer(t *testing.T) {
	t.Parallel()
	var inFlight, throttled atomic.Int32
	client, _ := scripted(t, 16, func(llmtest.Request) llmtest.Answer {
		now := inFlight.Add(1)
		defer inFlight.Add(-1)
		if now > 16 {
			t.Errorf("%d in flight", now)
		}
		if now > 3 {
			throttled.Add(1)
			return llmtest.Answer{Status: http.StatusTooManyRequests}
		}
		time.Sleep(5 * time.Millisecond)
		return llmtest.Answer{Text: "ok"}
	})
	askAtOnce(t, client, 100)
	if n := throttled.Load(); n > 60 {
		t.Errorf("100 calls drew %d 429s", n)
	}
}

func askAtOnce(t testing.TB, client *llm.Client, calls int) {
	var group sync.WaitGroup
	for range calls {
		group.Go(func() {
			if _, err := client.Chat(t.Context(), agent); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

// BenchmarkSteadyServer reports wall time over calls × latency ÷ concurrency.
func BenchmarkSteadyServer(b *testing.B) {
	const latency, rounds = 200 * time.Millisecond, 20
	for _, concurrency := range []int{4, 16, 64} {
		b.Run(fmt.Sprint(concurrency), func(b *testing.B) {
			client, _ := scripted(b, concurrency, func(llmtest.Request) llmtest.Answer {
				time.Sleep(latency)
				return llmtest.Answer{Text: "ok"}
			})
			for b.Loop() {
				askAtOnce(b, client, rounds*concurrency)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rounds*latency), "wall/ideal")
		})
	}
}

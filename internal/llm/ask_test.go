package llm_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/retry"
)

var notesTool = llm.ToolFor[notes]("notes", "Take notes.")

const goodNotes = `{"memories":[{"turn":2,"text":"Gauri's \"bad\" leg, ગૌરી","ok":false,"refs":["m1"],` +
	`"metadata":{"animal":["Gauri"],"vet":null}}]}`

func takesNotes(llmtest.Request) llmtest.Answer { return llmtest.Call("notes", goodNotes) }

func TestGemmaOnVLLMIsUnderstood(t *testing.T) {
	stalls := llmtest.Habit(llmtest.PadsOpenJSON)
	for name, c := range map[string]struct {
		habits []llmtest.Habit
		// bySchema is the form of each request for two answers.
		bySchema []bool
	}{
		"no habit":                   {nil, []bool{true, true}},
		"whitespace after the JSON":  {[]llmtest.Habit{llmtest.PadsWholeJSON}, []bool{true, false}},
		"whitespace within the JSON": {[]llmtest.Habit{stalls}, []bool{true, false, false}},
		"bare values as strings":     {[]llmtest.Habit{stalls, llmtest.QuotesBareValues}, []bool{true, false, false}},
		"double quotes kept":         {[]llmtest.Habit{stalls, llmtest.KeepsMarks(`"`)}, []bool{true, false, false}},
		"single quotes kept":         {[]llmtest.Habit{stalls, llmtest.KeepsMarks(`'`)}, []bool{true, false, false}},
		"its own marks on everything": {
			[]llmtest.Habit{stalls, llmtest.QuotesBareValues, llmtest.KeepsMarks(`<|"|>`)}, []bool{true, false, false},
		},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := scripted(t, 1, llmtest.WithHabits(takesNotes, c.habits...))
			for range 2 {
				got, err := llm.Ask[notes](t.Context(), client, messages, notesTool, 100, nil)
				if encoded, _ := json.Marshal(got); err != nil || string(encoded) != goodNotes {
					t.Fatalf("got %s, %v", encoded, err)
				}
			}
			var bySchema []bool
			for _, r := range server.Requests() {
				bySchema = append(bySchema, r.BySchema)
			}
			if !slices.Equal(bySchema, c.bySchema) || client.PadsAnswers() != (len(c.habits) > 0) {
				t.Errorf("asked by schema: %v; pads: %v", bySchema, client.PadsAnswers())
			}
		})
	}
}

func TestProseDoesNotLeadBackToASchemaThatStalls(t *testing.T) {
	client, server := scripted(t, 1, func(r llmtest.Request) llmtest.Answer {
		if r.BySchema {
			return llmtest.PadsOpenJSON(r, takesNotes(r))
		}
		return llmtest.Answer{Text: "Noted."}
	})
	for range 2 {
		if _, err := llm.Ask[notes](t.Context(), client, messages, notesTool, 100, nil); !errors.Is(err, llm.ErrMalformed) {
			t.Fatal(err)
		}
	}
	later := server.Requests()[1:]
	if len(later) != 3 || slices.ContainsFunc(later, func(r llmtest.Request) bool { return r.BySchema }) {
		t.Errorf("%d later requests, or one by schema", len(later))
	}
}

func TestAskTriesOnceMoreWithTheReasonAndWithinTheWindow(t *testing.T) {
	for window, fits := range map[int]func(int64) bool{
		16000: func(tokens int64) bool { return tokens == 2000 },
		2000:  func(tokens int64) bool { return tokens > 1000 && tokens < 2000 },
	} {
		server := llmtest.New(t, takesNotes)
		client := llm.New(config.Model{BaseURL: server.Vars()["DREAMER_BASE_URL"], Name: "m", ContextTokens: window})
		_, err := llm.Ask(t.Context(), client, messages, notesTool, 1000, func(notes) error {
			return errors.New("turn 1 is left out")
		})
		requests := server.Requests()
		if !errors.Is(err, llm.ErrMalformed) || len(requests) != 2 {
			t.Fatalf("%v after %d requests", err, len(requests))
		}
		second := requests[1]
		if !strings.Contains(second.Text(), "turn 1 is left out") || len(second.Messages) != 2 ||
			!fits(gjson.GetBytes(second.Body, "max_tokens").Int()) {
			t.Errorf("in a window of %d it asked %s", window, second.Body)
		}
	}
}

func TestAskRepeatsOnlyForAMalformedAnswer(t *testing.T) {
	for want, c := range map[error]struct {
		answer   llmtest.Answer
		requests int
	}{
		llm.ErrRefused:       {llmtest.Answer{Status: http.StatusUnauthorized}, 1},
		llm.ErrOverflow:      {llmtest.Answer{Status: http.StatusRequestEntityTooLarge}, 1},
		retry.ErrUnavailable: {llmtest.Answer{Status: http.StatusBadGateway}, 6},
		llm.ErrBudgetSpent:   {llmtest.Call("notes", `{"facts":[]}`), 1},
	} {
		client, server := scripted(t, 1, func(llmtest.Request) llmtest.Answer { return c.answer })
		_, err := llm.Ask[notes](llm.WithBudget(t.Context(), 1), client, messages, notesTool, 100, nil)
		if !errors.Is(err, want) || len(server.Requests()) != c.requests {
			t.Errorf("got %v after %d requests, want %v", err, len(server.Requests()), want)
		}
	}
}

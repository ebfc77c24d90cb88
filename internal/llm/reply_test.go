package llm_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

const (
	gauri     = `search_memories{"query":"ગૌરી"}`
	gauriJSON = `{"name":"search_memories","arguments":{"query":"ગૌરી"}}`
	gauriTags = `<|tool_call>call:search_memories{query:<|"|>ગૌરી<|"|>}<tool_call|>`
)

var written = []struct{ name, text, calls, prose string }{
	{"Hermes", "Let me look.\n<tool_call>\n" + gauriJSON + "\n</tool_call>", gauri, "Let me look."},
	{"Hermes, closing tag taken as a stop", "<tool_call>" + gauriJSON, gauri, ""},
	{
		"Hermes, parallel and repeated",
		"<tool_call>" + gauriJSON + `</tool_call><tool_call>{"name":"list_memories"}</tool_call><tool_call>` +
			gauriJSON + "</tool_call>",
		gauri + " list_memories{}", "",
	},
	{"Gemma 4", "<|channel>thought\nI need {it}.<channel|>" + gauriTags + "<|tool_response>", gauri, ""},
	{"Gemma 4 without its tag", `<|channel>thought` + "\n" + `x<channel|>call:search_memories{query:<|"|>ગૌરી<|"|>}`, gauri, ""},
	{"Gemma 4 straight from thought", "<|channel>thought\nGo." + gauriTags, gauri, ""},
	{
		"Gemma 4, nested",
		`<|tool_call>call:propose{memories:[{account:<|"|>a: "b", {c}\<|"|>,evidence:[{turn:1,ok:true}]}]}<tool_call|>`,
		`propose{"memories":[{"account":"a: \"b\", {c}\\","evidence":[{"ok":true,"turn":1}]}]}`, "",
	},
	{"Llama", `<function=search_memories>{"query":"ગૌરી"}</function>`, gauri, ""},
	{"Llama JSON", `<|python_tag|>{"name":"search_memories","parameters":{"query":"ગૌરી"}}<|eom_id|>`, gauri, ""},
	{"Mistral list", "[TOOL_CALLS] [" + gauriJSON + "]", gauri, ""},
	{"Mistral", `[TOOL_CALLS]search_memories[ARGS]{"query":"ગૌરી"}`, gauri, ""},
	{"as in a program", "```tool_code\nsearch_memories({\"query\":\"ગૌરી\"})\n```", gauri, ""},
	{"fenced", "Here:\n```json\n" + gauriJSON + "\n```", gauri, "Here:"},
	{
		"OpenAI's envelope",
		`{"tool_calls":[{"type":"function","function":{"name":"search_memories","arguments":"{\"query\":\"ગૌરી\"}"}}]}`,
		gauri, "",
	},
	{"under the tool's name", `{"search_memories":{"query":"ગૌરી"}}`, gauri, ""},
	{"bare arguments", `{"memories": []}`, `propose{"memories":[]}`, ""},
	{"trailing commas", "{\"memories\": [{\"quote\": \"a,]\",},\n],\n}", `propose{"memories":[{"quote":"a,]"}]}`, ""},
	{"unknown tool", `<tool_call>{"name":"delete","arguments":{}}</tool_call>`, "delete{}", ""},
	{"a call in the reasoning is not made", `<think>{"memories":[]}</think>` + gauriJSON, gauri, ""},
	{"reasoning opened by the template", "Maybe {\"memories\":[]}\n</think>\nHello.", "", "Hello."},
	{
		"tags in a quote stay", `{"query":"a </think> <tool_call> call:propose{} b"}`,
		`search_memories{"query":"a </think> <tool_call> call:propose{} b"}`, "",
	},
	{"arguments of two tools", `{"memory_ref":"a"}`, "", `{"memory_ref":"a"}`},
	{"arguments mentioned in a sentence", `I will not say {"memories":[]} yet.`, "", `I will not say {"memories":[]} yet.`},
	{"data that has a name", `{"name":"Gauri"}`, "", `{"name":"Gauri"}`},
	{"an empty object", `{}`, "", `{}`},
	{"prose", "Nothing [1] to keep {here}.", "", "Nothing [1] to keep {here}."},
}

func TestCallsWrittenInTheText(t *testing.T) {
	for _, c := range written {
		t.Run(c.name, func(t *testing.T) {
			reply, err := always(t, llmtest.Answer{Text: c.text}).Chat(t.Context(), agent)
			if got := show(t, reply.Calls); err != nil || got != c.calls || reply.Text != c.prose {
				t.Errorf("got calls %s, text %q, error %v; want %s, %q", got, reply.Text, err, c.calls, c.prose)
			}
		})
	}
}

func TestNoPrefixOfACallIsACall(t *testing.T) {
	var text string
	client, _ := scripted(t, 1, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: text} })
	for _, whole := range []string{
		`{"memories":[{"query":"a"},{"name":"list_memories","arguments":{}},{"memories":[]}]}`,
		"{memories: [\n{\"query\":\"a\"}\n]}",
		`<tool_call>{"name":"propose","arguments":{"memories":[]}}`,
		`<|tool_call>call:propose{memories:[{quote:<|"|>call:list_memories{}<|"|>}]}`,
	} {
		for end := range len(whole) {
			text = whole[:end]
			if reply, _ := client.Chat(t.Context(), agent); len(reply.Calls) > 0 {
				t.Errorf("%q gave %s", text, show(t, reply.Calls))
			}
			if answer, err := client.Structured(t.Context(), messages, propose, 0); !errors.Is(err, llm.ErrMalformed) {
				t.Errorf("%q gave %s, %v", text, answer, err)
			}
		}
	}
}

func TestArguments(t *testing.T) {
	for sent, want := range map[string]string{
		``:                                  `propose{}`,
		`"{\"memories\":[]}"`:               `propose{"memories":[]}`,
		"```json\n{\"memories\":[]}\n```":   `propose{"memories":[]}`,
		`{"memories":"[{\"turn\":1}]"}`:     `propose{"memories":[{"turn":1}]}`,
		`{"memories":"[{\"turn\":1}"}`:      `propose{"memories":"[{\"turn\":1}"}`,
		`{"memories":[],"note":"[\"a\"]" }`: `propose{"memories":[],"note":"[\"a\"]"}`,
	} {
		reply, err := always(t, llmtest.Call("propose", sent)).Chat(t.Context(), agent)
		if got := show(t, reply.Calls); err != nil || got != want {
			t.Errorf("%s gave %s, %v; want %s", sent, got, err, want)
		}
	}
}

func TestMalformedAnswers(t *testing.T) {
	whole := llmtest.Call("propose", `{"memories":[]}`).Calls
	for name, answer := range map[string]llmtest.Answer{
		"empty":                     {},
		"only reasoning":            {Text: "<think>" + gauriJSON},
		"prose at the limit":        {Text: "Feed her", FinishReason: "length"},
		"closed by the server":      {Calls: whole, FinishReason: "length"},
		"filtered":                  {Text: "I", FinishReason: "content_filter"},
		"cut-off arguments":         llmtest.Call("propose", `{"memories":[`),
		"arguments that are a list": llmtest.Call("propose", `[1]`),
		"two objects":               llmtest.Call("propose", `{"memories":[]}{"memories":[1]}`),
		"second call cut off":       {Text: "<tool_call>" + gauriJSON + "</tool_call><tool_call>"},
		"deep arguments":            llmtest.Call("propose", strings.Repeat(`{"a":`, 40)+"1"+strings.Repeat("}", 40)),
		"deep text":                 {Text: strings.Repeat(`[{"a":`, 1000)},
		"too many calls":            {Calls: slices.Repeat(whole, 65)},
		"too large":                 {Text: strings.Repeat("a", 1<<20)},
	} {
		reply, err := always(t, answer).Chat(t.Context(), agent)
		if !errors.Is(err, llm.ErrMalformed) || len(reply.Calls) > 0 || reply.Usage.Calls != 1 {
			t.Errorf("%s: got %d calls, %+v, %v", name, len(reply.Calls), reply.Usage, err)
		}
	}
}

func TestOddCompletions(t *testing.T) {
	for name, message := range map[string]string{
		"arguments as an object": `{"content":null,"tool_calls":[{"function":` + gauriJSON + `}]}`,
		"legacy function call":   `{"function_call":{"name":"functions.search_memories","arguments":"{\"query\":\"ગૌરી\"}"}}`,
		"content in parts":       `{"content":[{"type":"text","text":"{\"query\":"},{"type":"text","text":"\"ગૌરી\"}"}]}`,
		"call in the reasoning":  `{"content":"","reasoning_content":"Go.` + strings.ReplaceAll(gauriTags, `"`, `\"`) + `"}`,
	} {
		client := raw(t, func(string) (int, string) { return 200, "\uFEFF" + `{"choices":[{"message":` + message + "}]}\r\n" })
		if reply, err := client.Chat(t.Context(), agent); err != nil || show(t, reply.Calls) != gauri {
			t.Errorf("%s: got %+v, %v", name, reply, err)
		}
	}
}

func TestCallIDsAreUniqueInAConversation(t *testing.T) {
	request := agent
	request.Messages = append(slices.Clone(messages),
		llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "0", Name: "list_memories", Arguments: json.RawMessage("{}")}}})
	reply, err := always(t,
		llmtest.Answer{Calls: []llm.Call{
			{ID: "0", Name: "a"}, {ID: "1", Name: "b"}, {ID: "1", Name: "c"},
		}}).Chat(t.Context(), request)
	ids := map[string]bool{"0": true}
	for _, call := range reply.Calls {
		ids[call.ID] = true
	}
	if err != nil || len(ids) != 4 {
		t.Errorf("got %+v, %v", reply.Calls, err)
	}
}

func TestStructuredForms(t *testing.T) {
	const want = `{"verdicts":[{"ok":true}]}`
	for _, text := range []string{
		want, "```json\n" + want + "\n```", "<think>\nhm\n</think>\n" + want, "Here it is:\n" + want + "\nDone.",
		`"{\"verdicts\":[{\"ok\":true}]}"`, `[{"ok":true}]`, `{"judge":` + want + `}`,
		`{"name":"judge","arguments":` + want + `}`, `<tool_call>{"name":"judge","arguments":` + want + `}</tool_call>`,
	} {
		got, err := always(t, llmtest.Answer{Text: text}).Structured(t.Context(), messages, judge, 0)
		if err != nil || string(got) != want {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"All fine.", "null", `"ok"`, want + "\n" + `{"verdicts":[]}`, gauriJSON} {
		got, err := always(t, llmtest.Answer{Text: text}).Structured(t.Context(), messages, judge, 0)
		if !errors.Is(err, llm.ErrMalformed) {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	for _, c := range written {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, structured := range []bool{false, true} {
			reply, err := llm.ReadText(agent, structured, text)
			if err != nil && !errors.Is(err, llm.ErrMalformed) {
				t.Fatal(err)
			}
			for _, call := range reply.Calls {
				if call.ID == "" || !json.Valid(call.Arguments) || call.Arguments[0] != '{' {
					t.Fatalf("got %+v", call)
				}
			}
		}
	})
}

package llmtest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Habit is something that Gemma on vLLM does to an answer, by the bug reports that docs/reference/models.md lists.
type Habit func(Request, Answer) Answer

// WithHabits returns script with the habits applied to its answers, in order.
func WithHabits(script func(Request) Answer, habits ...Habit) func(Request) Answer {
	return func(r Request) Answer {
		answer := script(r)
		for _, habit := range habits {
			answer = habit(r, answer)
		}
		return answer
	}
}

// PadsWholeJSON follows an answer under a JSON schema with whitespace up to the token limit.
func PadsWholeJSON(r Request, a Answer) Answer { return padded(r, a, "") }

// PadsOpenJSON does so before the last brace, which never comes.
func PadsOpenJSON(r Request, a Answer) Answer { return padded(r, a, "}") }

func padded(r Request, a Answer, unwritten string) Answer {
	if !r.BySchema || len(a.Calls) == 0 {
		return a
	}
	written := strings.TrimSuffix(string(a.Calls[0].Arguments), unwritten)
	return Answer{Text: written + strings.Repeat("\n    ", 200), FinishReason: "length"}
}

// QuotesBareValues gives the numbers, booleans and nulls of a tool call as strings.
func QuotesBareValues(r Request, a Answer) Answer {
	return reparsed(r, a, func(token gjson.Result) string {
		if token.Type == gjson.String {
			return token.Raw
		}
		return jsonString(token.Raw)
	})
}

// KeepsMarks leaves mark, such as `"`, `'` or `<|"|>`, around the strings and keys of a tool call.
func KeepsMarks(mark string) Habit {
	return func(r Request, a Answer) Answer {
		return reparsed(r, a, func(token gjson.Result) string {
			if token.Type != gjson.String {
				return token.Raw
			}
			return jsonString(mark + token.Str + mark)
		})
	}
}

// reparsed rewrites each key and scalar of a's calls. An answer under a schema never meets the tool parser.
func reparsed(r Request, a Answer, rewrite func(gjson.Result) string) Answer {
	if r.BySchema {
		return a
	}
	a.Calls = slices.Clone(a.Calls)
	for i, call := range a.Calls {
		a.Calls[i].Arguments = json.RawMessage(rewritten(gjson.ParseBytes(call.Arguments), rewrite))
	}
	return a
}

func rewritten(value gjson.Result, rewrite func(gjson.Result) string) string {
	if value.Type != gjson.JSON {
		return rewrite(value)
	}
	var parts []string
	for key, item := range value.ForEach {
		part := rewritten(item, rewrite)
		if value.IsObject() {
			part = rewrite(key) + ":" + part
		}
		parts = append(parts, part)
	}
	if value.IsObject() {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func jsonString(s string) string {
	encoded, _ := json.Marshal(s) // a string cannot fail
	return string(encoded)
}

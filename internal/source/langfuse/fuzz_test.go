package langfuse

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

func FuzzRecording(f *testing.F) {
	f.Add(
		`[{"id": "a", "name": "x run", "input": [{"role": "user", "content": "q"},
		{"role": "assistant", "parts": [{"type": "tool_call", "arguments": "{\"a\": 1}"}]}]},
		{"id": "b", "parentObservationId": "b", "name": "moderation"},
		{"id": "c", "type": "TOOL", "input": {"b": [1, 2]}, "output": "ok"}]`,
	)
	f.Fuzz(func(t *testing.T, list string) {
		observations, err := rowsOf(gjson.Parse(list))
		if err != nil || !fields.IsJSON(list) {
			return
		}
		r := wholeTrace{observations: observations}.recording()
		for _, call := range r.ToolCalls {
			if !json.Valid(call.Arguments) || call.Arguments[0] != '{' || (call.ResultMissing && !r.Missing.ToolCalls) {
				t.Errorf("bad call %+v", call)
			}
		}
	})
}

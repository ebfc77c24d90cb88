package bot

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
)

const notRecorded = `{"error":"not recorded"}`

// operationalTools describes the tools that the bot called. Telemetry lacks their definitions, so
// the parameters are those that the calls used.
func (s Scene) operationalTools() (offered []llm.Tool) {
	type object = map[string]any
	properties := map[string]object{}
	for _, call := range s.Calls {
		if properties[call.Name] == nil {
			properties[call.Name] = object{}
		}
		for name, value := range argumentsOf(call.Arguments) {
			properties[call.Name][name] = schemaOf(value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		parameters := encode(object{"type": "object", "properties": properties[name]})
		offered = append(offered,
			llm.Tool{Name: name, Description: "Amul's " + name + " service.", Parameters: json.RawMessage(parameters)})
	}
	return offered
}

func argumentsOf(raw json.RawMessage) (arguments map[string]any) {
	_ = json.Unmarshal(raw, &arguments) // both sources give an object
	return arguments
}

func schemaOf(value any) map[string]any {
	switch value.(type) {
	case float64:
		return map[string]any{"type": "number"}
	case bool:
		return map[string]any{"type": "boolean"}
	case []any:
		return map[string]any{"type": "array", "items": struct{}{}}
	case map[string]any:
		return map[string]any{"type": "object"}
	}
	return map[string]any{"type": "string"}
}

// recordedResult answers a call from the recording. A model seldom repeats arguments to the letter,
// so other arguments get that tool's results too, each marked with the arguments that it belongs to.
func (s Scene) recordedResult(call llm.Call) string {
	type recorded struct {
		Arguments json.RawMessage `json:"arguments"`
		Result    string          `json:"result"`
	}
	var others []recorded
	for _, made := range s.Calls {
		switch {
		case made.Name != call.Name || made.ResultMissing:
		case reflect.DeepEqual(argumentsOf(made.Arguments), argumentsOf(call.Arguments)):
			return prompt.Data(made.Result)
		default:
			others = append(others, recorded{made.Arguments, made.Result})
		}
	}
	if len(others) == 0 {
		return notRecorded
	}
	return prompt.Data(encode(map[string]any{
		"note": "not recorded for these arguments; these results are for others", "recorded": others,
	}))
}

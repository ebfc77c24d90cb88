package llm

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/amulmemory/amul-memory/schema"
)

// Enum is a type that takes only some values. [ToolFor] lists them.
type Enum interface{ Values() []any }

// ToolFor returns the tool whose arguments are the struct T. Properties keep the order of the fields,
// which vLLM enforces, so an example in a prompt must keep it too. A field is required unless it has
// omitempty or omitzero, and its jsonschema tag describes it. ToolFor panics if T has no JSON schema.
func ToolFor[T any](name, description string) Tool {
	known := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[schema.Status](): {
			Type: "string",
			Enum: []any{schema.StatusOpen, schema.StatusPending, schema.StatusResolved, schema.StatusNone},
		},
		reflect.TypeFor[schema.Metadata](): {Type: "object"},
	}
	generated, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	simplify(generated, reflect.TypeFor[T]())
	parameters, err := json.Marshal(generated)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return Tool{Name: name, Description: description, Parameters: parameters}
}

// simplify leaves what a model needs of s, the schema of t: every prompt pays for the rest,
// and Gemma's chat template cannot show a list of types.
func simplify(s *jsonschema.Schema, t reflect.Type) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for _, name := range s.Types {
		if name != "null" {
			s.Type = name
		}
	}
	s.Types = nil
	s.AdditionalProperties = nil
	if enum, ok := reflect.TypeAssert[Enum](reflect.Zero(t)); ok {
		s.Enum = enum.Values()
	}
	if s.Items != nil {
		simplify(s.Items, t.Elem())
	}
	if s.Properties != nil {
		for _, p := range propertiesOf(t) {
			simplify(s.Properties[p.name], p.Type)
		}
	}
}

package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/schema"
)

type searchArguments struct {
	Query     string `json:"query"`
	MemoryRef string `json:"memory_ref,omitempty" jsonschema:"Search only this memory"`
}

type listArguments struct {
	Status  schema.Status   `json:"status,omitempty"`
	Filters schema.Metadata `json:"filters,omitempty" jsonschema:"Exact metadata values"`
	Cursor  string          `json:"cursor,omitempty"`
}

// givenListArguments takes several statuses too, which models give though they are offered one.
type givenListArguments struct {
	listArguments
	Status []schema.Status `json:"status,omitempty"`
}

type readArguments struct {
	MemoryRef string `json:"memory_ref"`
	Chunks    []int  `json:"chunks,omitempty"`
	History   bool   `json:"history,omitempty" jsonschema:"Add earlier headlines"`
}

// call decodes a tool's arguments and runs it. Arguments that the tool does not have are ignored.
func call[T any](ctx context.Context, arguments json.RawMessage, tool func(context.Context, T) (result, error)) (result, error) {
	if given := string(bytes.TrimSpace(arguments)); given == "" || given == "null" {
		arguments = json.RawMessage("{}")
	}
	decoded, err := llm.Decode[T](arguments)
	// What is missing is left to the tool, which can say where to get it.
	if wrong, ok := errors.AsType[llm.ShapeError](err); ok && !wrong.Missing {
		return result{}, fault.Input("bad arguments: %s", wrong.Advice())
	}
	return tool(ctx, decoded)
}

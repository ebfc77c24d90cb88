package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

type searchArguments struct {
	Query     string `json:"query"`
	MemoryRef string `json:"memory_ref"`
}

type listArguments struct {
	Status  oneOrMany[schema.Status] `json:"status"`
	Filters schema.Metadata          `json:"filters"`
	Cursor  string                   `json:"cursor"`
}

type readArguments struct {
	MemoryRef string         `json:"memory_ref"`
	Chunks    oneOrMany[int] `json:"chunks"`
	History   bool           `json:"history"`
}

// oneOrMany reads a list, or one value in place of a list. Models send null or "" for "none".
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if value := string(data); value == "null" || value == `""` {
		return nil
	}
	if !bytes.HasPrefix(data, []byte("[")) {
		data = []byte("[" + string(data) + "]")
	}
	return json.Unmarshal(data, (*[]T)(list))
}

// call decodes a tool's arguments and runs it. Arguments that the tool does not have are ignored.
func call[T any](ctx context.Context, arguments json.RawMessage, tool func(context.Context, T) (result, error)) (result, error) {
	var decoded T
	if len(bytes.TrimSpace(arguments)) > 0 {
		err := json.Unmarshal(arguments, &decoded)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return result{}, fault.Input("%s has the wrong type; give it as the tool's parameters describe", wrong.Field)
		} else if err != nil {
			return result{}, fault.Input("the arguments must be one JSON object, as the tool's parameters describe")
		}
	}
	return tool(ctx, decoded)
}

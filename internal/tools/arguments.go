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
	Query     words  `json:"query"`
	MemoryRef string `json:"memory_ref"`
}

type listArguments struct {
	Status  oneOrMany[schema.Status] `json:"status"`
	Filters quoted[schema.Metadata]  `json:"filters"`
	Cursor  string                   `json:"cursor"`
}

type readArguments struct {
	MemoryRef string                         `json:"memory_ref"`
	Chunks    quoted[oneOrMany[quoted[int]]] `json:"chunks"`
	History   quoted[bool]                   `json:"history"`
}

// words reads text, or a number in its place, as models write a ticket or a tag.
type words string

func (w *words) UnmarshalJSON(data []byte) error {
	if data[0] >= '0' && data[0] <= '9' {
		*w = words(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(w))
}

// quoted reads a value that is no text, even if a model has put it in quotation marks.
type quoted[T any] struct{ value T }

func (q *quoted[T]) UnmarshalJSON(data []byte) error {
	var inner string
	if json.Unmarshal(data, &inner) == nil {
		if inner == "" {
			return nil
		}
		if json.Valid([]byte(inner)) {
			data = []byte(inner)
		}
	}
	return json.Unmarshal(data, &q.value)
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

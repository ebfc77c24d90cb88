// Package rawjson works on JSON that must keep its numbers and its unknown fields.
package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"

	"github.com/amulmemory/amul-memory/schema"
)

// Decode reads any JSON value, keeping numbers as they are written.
func Decode(content []byte) (value any, err error) {
	if !json.Valid(content) {
		return nil, errors.New("it is not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// Canonical encodes value so that the key order and escapes of any raw JSON in it make no difference.
func Canonical[T any](value T) ([]byte, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoded, err := Decode(content)
	if err != nil {
		return nil, err
	}
	return json.Marshal(decoded)
}

// Amend returns an object with the fields of set, and with those of defaults that it lacks.
func Amend(object json.RawMessage, set, defaults map[string]any) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(object, &fields); err != nil {
		return nil, err
	}
	all := map[string]any{}
	maps.Copy(all, defaults)
	for name, value := range fields {
		all[name] = value
	}
	maps.Copy(all, set)
	return json.Marshal(all)
}

// Scalar returns a JSON string or number as text.
func Scalar(value json.RawMessage) string {
	texts := schema.Metadata{"": value}.Texts("")
	if len(texts) != 1 {
		return ""
	}
	return texts[0]
}

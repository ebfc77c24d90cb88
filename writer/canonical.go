package writer

import (
	"bytes"
	"encoding/json"
	"errors"
)

// decodeJSON reads any JSON value, keeping numbers as they are written.
func decodeJSON(content []byte) (value any, err error) {
	if !json.Valid(content) {
		return nil, errors.New("it is not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// canonical encodes value so that the key order and escapes of any raw JSON in it make no difference.
func canonical[T any](value T) ([]byte, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoded, err := decodeJSON(content)
	if err != nil {
		return nil, err
	}
	return json.Marshal(decoded)
}

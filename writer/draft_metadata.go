package writer

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// valuesOf returns the items of a list, or else the one value.
func valuesOf(value json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return []json.RawMessage{value}
	}
	return items
}

func clears(metadata schema.Metadata, key string) bool {
	texts := metadata.Texts(key)
	return len(texts) == 1 && strings.EqualFold(texts[0], schema.None)
}

// setValues takes in the newest word on each key. In a merge it adds to what the memories had.
func setValues(into, proposed schema.Metadata, merge bool) {
	for key, value := range proposed {
		switch {
		case clears(proposed, key):
			delete(into, key)
		case merge:
			addValues(into, schema.Metadata{key: value})
		default:
			into[key] = value
		}
	}
}

// fillValues takes in an older word, where there is no newer one.
func fillValues(into, proposed schema.Metadata) {
	for key, value := range proposed {
		if _, set := into[key]; !set && !clears(proposed, key) {
			into[key] = value
		}
	}
}

// addValues keeps the values of both, as a list where they differ.
func addValues(into, from schema.Metadata) {
	for key, value := range from {
		had := into.Texts(key)
		if len(had) == 0 {
			into[key] = value
			continue
		}
		values := valuesOf(into[key])
		count := len(values)
		for _, item := range valuesOf(value) {
			added := text.Fold(rawjson.Scalar(item))
			if added != "" && !slices.ContainsFunc(had, func(old string) bool { return text.Fold(old) == added }) {
				values = append(values, item)
			}
		}
		if len(values) > count {
			into[key], _ = json.Marshal(values) // each was just read as JSON
		}
	}
}

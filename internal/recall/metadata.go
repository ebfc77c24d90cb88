package recall

import (
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Key is a metadata key that the farmer's memories use, as the bot reads it.
type Key struct {
	FilterPath  string   `json:"filter_path"`
	Description string   `json:"description"`
	Values      []string `json:"values_for_this_farmer"`
}

// Keys returns the visible metadata keys of the current memories, sorted and never nil.
// A Recall made by [Engine.Over] has no descriptions.
func (r *Recall) Keys(ctx context.Context) ([]Key, error) {
	values := map[string][]string{}
	for _, entry := range r.current {
		for name := range VisibleMetadata(entry.Metadata) {
			if texts := entry.Metadata.Texts(name); len(texts) > 0 {
				values[name] = append(values[name], texts...)
			}
		}
	}
	names := slices.Sorted(maps.Keys(values))
	descriptions, err := r.describeKeys(ctx, names)
	if err != nil {
		return nil, err
	}
	keys := make([]Key, len(names))
	for i, name := range names {
		keys[i] = Key{
			FilterPath:  filterPrefix + name,
			Description: descriptions[name],
			Values:      slices.Compact(slices.Sorted(slices.Values(values[name]))),
		}
	}
	return keys, nil
}

func (r *Recall) describeKeys(ctx context.Context, names []string) (map[string]string, error) {
	descriptions := map[string]string{}
	if r.reader == nil || len(names) == 0 {
		return descriptions, nil
	}
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = store.KeyDocID(name)
	}
	points, err := r.reader.Get(ctx, ids, false)
	if err != nil {
		return nil, err
	}
	for _, point := range points {
		doc, err := store.DecodeKeyDoc(point)
		if err != nil {
			return nil, err
		}
		descriptions[doc.Name] = doc.Description
	}
	return descriptions, nil
}

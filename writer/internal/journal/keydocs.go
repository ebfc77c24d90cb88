package journal

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
)

// MetadataKeys returns the metadata keys of entries, each once.
func MetadataKeys(entries []*store.Entry) []string {
	var keys []string
	for _, entry := range entries {
		keys = slices.AppendSeq(keys, maps.Keys(entry.Metadata))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Undocumented returns those of the metadata keys that have no key doc, sorted.
func (j *Journal) Undocumented(ctx context.Context, keys []string) ([]string, error) {
	unknown := map[string]string{}
	for _, key := range keys {
		if _, known := j.documented.Load(key); !known {
			unknown[store.KeyDocID(key)] = key
		}
	}
	if len(unknown) == 0 {
		return nil, nil
	}
	docs, err := j.Store.Get(ctx, slices.Collect(maps.Keys(unknown)), false)
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		j.documented.Store(unknown[doc.ID], true)
		delete(unknown, doc.ID)
	}
	return slices.Sorted(maps.Values(unknown)), nil
}

// missingKeyDocs makes a key doc for each key that has none. All farmers share it, so code writes it from the key alone.
func (j *Journal) missingKeyDocs(ctx context.Context, keys []string) ([]store.Point, error) {
	keys, err := j.Undocumented(ctx, keys)
	if err != nil {
		return nil, err
	}
	docs := make([]store.Point, len(keys))
	for i, key := range keys {
		description := fmt.Sprintf("The %s that a memory concerns.", strings.ReplaceAll(key, "_", " "))
		docs[i], err = store.EncodeKeyDoc(store.KeyDoc{Name: key, Description: description})
		if err != nil {
			return nil, err
		}
	}
	return docs, nil
}

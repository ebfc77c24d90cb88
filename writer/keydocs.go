package writer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
)

// undocumentedKeys returns the metadata keys of entries that have no key doc, sorted.
func (w *Writer) undocumentedKeys(ctx context.Context, entries []*store.Entry) ([]string, error) {
	unknown := map[string]string{}
	for _, entry := range entries {
		for key := range entry.Metadata {
			if _, known := w.documented.Load(key); !known {
				unknown[store.KeyDocID(key)] = key
			}
		}
	}
	if len(unknown) == 0 {
		return nil, nil
	}
	docs, err := w.parts.Store.Get(ctx, slices.Collect(maps.Keys(unknown)), false)
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		w.documented.Store(unknown[doc.ID], true)
		delete(unknown, doc.ID)
	}
	return slices.Sorted(maps.Values(unknown)), nil
}

// documentKeys gives each new metadata key its key doc. All farmers share it, so code writes it from the key alone.
func (w *Writer) documentKeys(ctx context.Context, entries []*store.Entry) error {
	keys, err := w.undocumentedKeys(ctx, entries)
	if err != nil {
		return err
	}
	docs := make([]store.Point, len(keys))
	for i, key := range keys {
		description := fmt.Sprintf("The %s that a memory concerns.", strings.ReplaceAll(key, "_", " "))
		if docs[i], err = store.EncodeKeyDoc(store.KeyDoc{Name: key, Description: description}); err != nil {
			return err
		}
	}
	return ifAny(ctx, w.parts.Store.Mutator().Put, docs)
}

package qdrant

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

func differences(t *testing.T, s *Store) string {
	t.Helper()
	found, err := s.Differences(t.Context())
	must(t, err)
	return strings.Join(found, "; ")
}

func TestANewStoreIsLaidOutForTenants(t *testing.T) {
	everywhere(t, func(t *testing.T, target target) {
		s := created(t, target(t, qdranttest.Options{}))
		var docs []store.Point
		for _, key := range []string{"animal", "ticket_no", "not plain"} {
			doc, err := store.EncodeKeyDoc(store.KeyDoc{Name: key})
			must(t, err)
			docs = append(docs, doc)
		}
		must(t, s.Mutator().Put(t.Context(), docs))
		must(t, s.Mutator().Put(t.Context(), []store.Point{{ID: "1", Payload: []byte(`{}`)}})) // waits behind the index
		info, err := s.memories.info(t.Context())
		must(t, err)
		indexes := info.GetPayloadSchema()
		if indexes["metadata.animal"] == nil || len(indexes) != len(memoryIndexes)+1 {
			t.Errorf("want an index on the one key that the bot may filter on, got %v", indexes)
		}
		if found := differences(t, s); found != "" {
			t.Errorf("it differs: %s", found)
		}
	})
}

func TestAlignBringsAnOlderStoreInLine(t *testing.T) {
	everywhere(t, func(t *testing.T, target target) {
		ctx := t.Context()
		cfg := target(t, qdranttest.Options{})
		s := opened(t, cfg)
		memories := collectionPath(s.memories.name)
		state := collectionPath(s.state.name)
		mark := store.Key{Kind: store.MarkKind, Farmer: "f", Name: "t"}
		raw(t, cfg, http.MethodPut, memories,
			`{"vectors":{"headline":{"size":2,"distance":"Cosine"},"expanded":{"size":2,"distance":"Cosine"}}}`)
		raw(t, cfg, http.MethodPut, memories+"/index?wait=true", `{"field_name":"farmer_id","field_schema":"keyword"}`)
		raw(t, cfg, http.MethodPut, memories+"/points?wait=true", `{"points":[
			{"id":1,"payload":{"superseded_at":"2026-03-01T00:00:00Z"},"vector":{"headline":[1,0]}},
			{"id":2,"payload":{"run_id":"r"},"vector":{"headline":[1,0]}},
			{"id":3,"payload":{"type":"key_doc","key_name":"animal"},"vector":{}}]}`)
		raw(t, cfg, http.MethodPut, state, `{"vectors":{}}`)
		raw(t, cfg, http.MethodPut, state+"/points?wait=true", fmt.Sprintf(
			`{"points":[{"id":%q,"payload":{"kind":"turn","farmer_id":"f","name":"t","data":%q},"vector":{}}]}`,
			mark.ID(), `{"state":"pending","run_id":"r"}`))
		findsAll := func() {
			t.Helper()
			found := len(scanned(t, s, store.Filter{RunID: "r"}))
			for _, filter := range []store.MarkFilter{{RunID: "r"}, {States: []string{"pending"}}} {
				must(t, s.ScanMarks(ctx, filter, func(store.Record) error {
					found++
					return nil
				}))
			}
			if found != 3 {
				t.Errorf("the three look-ups found %d", found)
			}
		}

		findsAll()
		found := differences(t, s)
		for _, want := range []string{"in memory", "global", "tenant", "on run_id", "on metadata.animal", "turn marks"} {
			if !strings.Contains(found, want) {
				t.Errorf("%q lacks %q", found, want)
			}
		}
		for _, want := range []int{1, 0} {
			if dropped, err := s.Align(ctx); err != nil || dropped != want {
				t.Fatalf("Align dropped %d vectors, %v; want %d", dropped, err, want)
			}
		}
		findsAll()
		if found := differences(t, s); found != "" {
			t.Errorf("it still differs: %s", found)
		}
		current, err := s.Get(ctx, []string{"2"}, true)
		if err != nil || len(current[0].Headline) == 0 {
			t.Errorf("a current point lost its vector: %v", err)
		}
	})
}

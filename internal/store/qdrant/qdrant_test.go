package qdrant

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
)

const memoryLayout = `{"vectors": {"headline": {"size": 2, "distance": "Cosine"}, "expanded": {"size": 2, "distance": "Cosine"}}}`

func TestContract(t *testing.T) {
	everywhere(t, func(t *testing.T, fresh target) {
		storetest.Run(t, func(t *testing.T) store.Store {
			return opened(t, fresh(t, qdranttest.Options{Strict: qdranttest.Strict{RequireIndexes: true}}))
		})
	})
}

func TestNumbersSurviveAReadAndRewrite(t *testing.T) {
	const given = `{"a":340111222333,"b":9007199254740993,"c":3.0,"d":-0.5,"e":1e21,"f":123456789012345678901234,` +
		`"g":1e999,"h":[null,{"i":null}]}`
	const want = `{"a":340111222333,"b":9007199254740993,"c":3.0,"d":-0.5,"e":1e+21,"f":"123456789012345678901234",` +
		`"g":"1e999","h":[null,{"i":null}]}`
	everywhere(t, func(t *testing.T, fresh target) {
		s := created(t, fresh(t, qdranttest.Options{}))
		points, ids := numbered(1, given)
		for range 2 {
			must(t, s.Mutator().Put(t.Context(), points))
			var err error
			if points, err = s.Get(t.Context(), ids, false); err != nil || string(points[0].Payload) != want {
				t.Fatalf("got %s, %v\nwant %s", points[0].Payload, err, want)
			}
		}
	})
}

func TestPutDropsAVectorInAnIndexedSegment(t *testing.T) {
	everywhere(t, func(t *testing.T, fresh target) {
		cfg := fresh(t, qdranttest.Options{})
		s, path := created(t, cfg), collectionPath(cfg.Collection)
		points, ids := numbered(400, `{}`)
		for i := range points {
			points[i].Headline, points[i].Expanded = []float32{1, float32(i)}, []float32{0, 1}
		}
		must(t, s.Mutator().Put(t.Context(), points))
		if isReal(cfg) { // the double always behaves as an indexed segment
			raw(t, cfg, http.MethodPatch, path, `{"optimizers_config": {"indexing_threshold": 1}}`)
			for !strings.Contains(string(raw(t, cfg, http.MethodGet, path, "")), `"indexed_vectors_count":800`) {
				time.Sleep(100 * time.Millisecond)
			}
		}
		points[0].Expanded = nil
		must(t, s.Mutator().Put(t.Context(), points[:2]))
		got, err := s.Get(t.Context(), ids[:2], true)
		must(t, err)
		for _, p := range got {
			if p.Headline == nil || (p.Expanded == nil) != (p.ID == ids[0]) {
				t.Errorf("point %s has vectors %v and %v", p.ID, p.Headline, p.Expanded)
			}
		}
	})
}

func TestBadPointWritesNothing(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		s := created(t, settings(t, qdranttest.New(t).Vars(grpc)))
		good, _ := numbered(batchPoints, `{}`)
		for _, bad := range []store.Point{
			{ID: "007", Payload: []byte(`{}`)}, {ID: strings.ToUpper(store.DeriveID("a")), Payload: []byte(`{}`)},
			{ID: "0", Payload: []byte(`null`)}, {ID: "0", Payload: []byte(`[]`)}, {ID: "0", Payload: []byte(`{} {}`)},
			{ID: "0", Payload: []byte(`{}`), Headline: []float32{1, float32(math.NaN())}},
		} {
			fails(t, s.Mutator().Put(t.Context(), append(good, bad)), nil, bad.ID)
		}
		if left := scanned(t, s, store.Filter{}); left != nil {
			t.Errorf("%d points were written", len(left))
		}
	})
}

// The earlier service left integer ids, few indexes and no bookkeeping. Strict mode must not lock it.
func TestPythonEraCollectionUnderStrictMode(t *testing.T) {
	strict := qdranttest.Strict{RequireIndexes: true, MaxLimit: 2}
	everywhere(t, func(t *testing.T, fresh target) {
		cfg := fresh(t, qdranttest.Options{Strict: strict})
		path := collectionPath(cfg.Collection)
		raw(t, cfg, http.MethodPut, path, memoryLayout)
		raw(t, cfg, http.MethodPut, path+"/index?wait=true", `{"field_name": "farmer_id", "field_schema": "keyword"}`)
		raw(t, cfg, http.MethodPut, path+"/points?wait=true", `{"points": [
			{"id": 1, "vector": {}, "payload": {"farmer_id": "f", "type": "settings"}},
			{"id": 2, "vector": {}, "payload": {"farmer_id": "f", "type": "memory", "superseded_at": ""}},
			{"id": 3, "vector": {}, "payload": {"farmer_id": "f", "type": "memory", "superseded_at": 1772500000.5}},
			{"id": 4, "vector": {"headline": [0, 1]}, "payload": {"farmer_id": "f", "superseded_at": null}},
			{"id": 5, "vector": {}, "payload": {"farmer_id": "g", "type": "memory"}},
			{"id": 6, "vector": {}, "payload": {"farmer_id": "f", "type": "episode", "superseded_at": []}},
			{"id": 7, "vector": {}}]}`)
		enforce(t, cfg, cfg.Collection, strict)

		s := opened(t, cfg)
		reads := func() {
			t.Helper()
			filter := store.Filter{Farmer: "f", NotTypes: store.InternalTypes(), CurrentOnly: true}
			if got := scanned(t, s, filter); !slices.Equal(got, []string{"4", "6"}) {
				t.Errorf("current memories are %v", got)
			}
			if got := scanned(t, s, store.Filter{
				Types:       []string{"memory"},
				CurrentOnly: true,
				Limit:       1,
			}); !slices.Equal(got, []string{"5"}) {
				t.Errorf("the first current memory is %v", got)
			}
			if got, err := s.Get(t.Context(), []string{"7"}, true); err != nil || string(got[0].Payload) != "{}" {
				t.Errorf("a point without payload is %v, %v", got, err)
			}
			if records, err := s.Records(t.Context(), []store.Key{leaseKey}); records != nil || err != nil {
				t.Errorf("Records = %v, %v", records, err)
			}
		}
		reads()
		if names, err := s.Collections(t.Context()); err != nil || !slices.Contains(names, cfg.Collection) ||
			slices.Contains(names, s.state.name) {
			t.Errorf("after reading, the collections are %v, %v", names, err)
		}
		must(t, s.Create(t.Context(), 2))
		reads()
		indexes := indexesOf(t, cfg)
		for field, want := range map[string]string{
			"farmer_id":     "keyword",
			"type":          "keyword",
			"superseded_at": "datetime",
			"episode_id":    "keyword",
			"status":        "keyword",
			"merged_into":   "keyword",
		} {
			if got := indexes[field]; got.Kind != want || got.Params.Tenant {
				t.Errorf("the index on %s is %+v, want a plain %s", field, got, want)
			}
		}
	})
}

type storedIndex struct {
	Kind   string `json:"data_type"`
	Params struct {
		Tenant bool `json:"is_tenant"`
	}
}

func indexesOf(t *testing.T, cfg config.Store) map[string]storedIndex {
	var info struct {
		Result struct {
			Indexes map[string]storedIndex `json:"payload_schema"`
		}
	}
	must(t, json.Unmarshal(raw(t, cfg, http.MethodGet, collectionPath(cfg.Collection), ""), &info))
	return info.Result.Indexes
}

func TestStrictLimitsShrinkRequests(t *testing.T) {
	strict := qdranttest.Strict{RequireIndexes: true, MaxLimit: 7, MaxBatch: 5, MaxConditionSize: 3}
	everywhere(t, func(t *testing.T, fresh target) {
		cfg := fresh(t, qdranttest.Options{Strict: strict})
		s := created(t, cfg)
		enforce(t, cfg, s.memories.name, strict)
		enforce(t, cfg, s.state.name, strict)
		points, ids := numbered(20, `{"farmer_id":"f"}`)
		must(t, s.Mutator().Put(t.Context(), points))
		must(t, s.Mutator().Patch(t.Context(), ids[:9], []byte(`{"type":"settings"}`)))
		must(t, s.Mutator().Delete(t.Context(), ids[19:]))
		if got := scanned(t, s, store.Filter{Farmer: "f", NotTypes: store.InternalTypes()}); !slices.Equal(got, ids[9:19]) {
			t.Errorf("found %v, want %v", got, ids[9:19])
		}
		swaps(t, s, "", "a", true)
		swaps(t, s, "a", "b", true)
		must(t, s.DeleteIf(t.Context(), leaseKey, "b"))
		swaps(t, s, "", "c", true)
	})
}

func TestKeys(t *testing.T) {
	everywhere(t, func(t *testing.T, fresh target) {
		cfg := fresh(t, qdranttest.Options{Key: "may-write", ReadOnlyKey: "may-read"})
		reading := cfg
		if reading.QdrantAPIKey = "may-read"; isReal(cfg) {
			reading.QdrantAPIKey = config.Secret(os.Getenv("QDRANT_TEST_READ_ONLY_KEY"))
		}
		reader := opened(t, reading)
		fails(t, reader.Create(t.Context(), 2), fault.ErrInput, "read-only")

		points, ids := numbered(1, `{}`)
		must(t, created(t, cfg).Mutator().Put(t.Context(), points))
		if got := scanned(t, reader, store.Filter{}); !slices.Equal(got, ids) {
			t.Errorf("the read-only key finds %v", got)
		}
		must(t, reader.Create(t.Context(), 2)) // nothing is missing, so nothing is written
		fails(t, reader.Mutator().Delete(t.Context(), ids), fault.ErrInput, "read-only")
		_, err := reader.Swap(t.Context(), "", lease("a"))
		fails(t, err, fault.ErrInput, "read-only", "_state")

		for _, cfg.QdrantAPIKey = range []config.Secret{"", "mistyped"} {
			_, err := Open(t.Context(), cfg)
			fails(t, err, fault.ErrInput, "refused the key", "QDRANT_API_KEY")
		}
	})
}

func TestForeignCollectionIsRefused(t *testing.T) {
	everywhere(t, func(t *testing.T, fresh target) {
		for _, c := range []struct{ suffix, body, words string }{
			{"", `{"vectors": {"size": 2, "distance": "Cosine"}}`, "one unnamed vector"},
			{"", `{"vectors": {"text": {"size": 2, "distance": "Dot"}}}`, `"text" (2)`},
			{"", `{"vectors": {}}`, "no vectors"},
			{"", strings.Replace(memoryLayout, "2", "3", 1), `"expanded" (2) "headline" (3)`},
			{"", strings.ReplaceAll(memoryLayout, "2", "3"), "3-dimension vectors, the embedder gives 2"},
			{"_state", memoryLayout, "not dreamer's bookkeeping"},
		} {
			cfg := fresh(t, qdranttest.Options{})
			raw(t, cfg, http.MethodPut, collectionPath(cfg.Collection+c.suffix), c.body)
			s := opened(t, cfg)
			fails(t, s.Create(t.Context(), 2), fault.ErrInput, c.words)
			if names, err := s.Collections(t.Context()); err != nil ||
				slices.Contains(names, s.memories.name) && slices.Contains(names, s.state.name) {
				t.Errorf("after the refusal, the collections are %v, %v", names, err)
			}
		}
	})
}

func TestSeveralProcessesCreateAndRace(t *testing.T) {
	everywhere(t, func(t *testing.T, fresh target) {
		cfg := fresh(t, qdranttest.Options{})
		var group errgroup.Group
		won := make([]bool, 4)
		for i := range won {
			s := opened(t, cfg)
			group.Go(func() (err error) {
				if err = s.Create(t.Context(), 2); err == nil {
					won[i], err = s.Swap(t.Context(), "", lease(fmt.Sprint("holder", i)))
				}
				return err
			})
		}
		must(t, group.Wait())
		if winners := strings.Count(fmt.Sprint(won), "true"); winners != 1 {
			t.Errorf("%d processes hold the lease", winners)
		}
		if indexes := indexesOf(t, cfg); len(indexes) != len(memoryIndexes) || !indexes["farmer_id"].Params.Tenant {
			t.Errorf("the indexes are %+v", indexes)
		}
	})
}

func TestCreateLosesToAnotherDimension(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.New(t)
		s, rival := opened(t, settings(t, server.Vars(grpc))), opened(t, settings(t, server.Vars(grpc)))
		once(server, "Collections/Create", func() error { return rival.Create(t.Context(), 3) })
		fails(t, s.Create(t.Context(), 2), fault.ErrInput, "3-dimension")
	})
}

func TestDropTakesOnlyItsOwn(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.New(t)
		created(t, settings(t, server.Vars(grpc)))
		vars := server.Vars(grpc)
		vars["QDRANT_COLLECTION"] = "ગાય 100% #1"
		scratch := created(t, settings(t, vars))
		for range 2 {
			must(t, scratch.Drop(t.Context()))
		}
		if got := server.CollectionNames(); !slices.Equal(got, []string{"amul_memory", "amul_memory_state"}) {
			t.Errorf("left are %q", got)
		}
	})
}

func TestTLSAndPrefix(t *testing.T) {
	if strings.HasPrefix(os.Getenv("QDRANT_TEST_URL"), "https:") {
		t.Skip("the system's roots are in use for QDRANT_TEST_URL")
	}
	server := qdranttest.NewWith(t, qdranttest.Options{TLS: true, Prefix: "/db/qdrant", Key: "k"})
	overBoth(t, func(t *testing.T, grpc bool) {
		vars := server.Vars(grpc)
		location := vars["QDRANT_URL"] + "/collections/amul_memory"
		vars["QDRANT_URL"] += "/"
		if got, err := created(t, settings(t, vars)).Describe(t.Context()); err != nil ||
			got != (store.Description{Location: location, Exists: true, Dimension: 2}) {
			t.Errorf("Describe = %+v, %v", got, err)
		}
		vars["QDRANT_URL"] = strings.Replace(vars["QDRANT_URL"], "127.0.0.1", "localhost", 1) // not in the certificate
		_, err := open(t.Context(), settings(t, vars), quickPolicy)
		fails(t, err, nil, "certificate")
	})
}

// The payloads pass gRPC's default of 4 MiB for an answer.
func TestLargeWritesAreSplitAndLargePagesRead(t *testing.T) {
	overBoth(t, func(t *testing.T, grpc bool) {
		server := qdranttest.NewWith(t, qdranttest.Options{MaxBody: 2 << 20})
		s := created(t, settings(t, server.Vars(grpc)))
		points, ids := numbered(5, `{"expanded":"`+strings.Repeat("a", 900_000)+`"}`)
		before := server.Writes()
		must(t, s.Mutator().Put(t.Context(), points))
		if got := scanned(t, s, store.Filter{}); !slices.Equal(got, ids) || server.Writes()-before < 2 {
			t.Errorf("found %v after %d requests", got, server.Writes()-before)
		}
	})
}

func TestSettings(t *testing.T) {
	for _, bad := range []map[string]string{
		{"QDRANT_COLLECTION": "a/b"}, {"QDRANT_COLLECTION": ".."}, {"QDRANT_COLLECTION": "a\tb"},
		{"QDRANT_COLLECTION": strings.Repeat("a", 250)},
		{"QDRANT_API_KEY": "two\nlines"}, {"QDRANT_API_KEY": "“quoted”"}, {"QDRANT_GRPC_PORT": "70000"},
	} {
		name := slices.Collect(maps.Keys(bad))[0]
		bad["QDRANT_URL"] = "http://localhost:6333"
		_, err := config.From(bad)
		fails(t, err, fault.ErrInput, name)
		if strings.Contains(err.Error(), cmp.Or(bad["QDRANT_API_KEY"], "no key")) {
			t.Errorf("%q shows the key", err)
		}
	}
}

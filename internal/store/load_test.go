package store_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
)

func holding(t *testing.T, payloads map[string]string) store.Store {
	t.Helper()
	s := storetest.InMemory()
	if err := s.Create(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	for id, payload := range payloads {
		p := store.Point{ID: id, Payload: json.RawMessage(payload), Expanded: []float32{float32(len(id))}}
		if err := s.Mutator().Put(t.Context(), []store.Point{p}); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestLoadJoinsAFarmersPoints(t *testing.T) {
	s := holding(t, map[string]string{
		"1":                   `{"type":"memory","farmer_id":"f","headline":"newer","source_ts":"2026-05-01"}`,
		"2":                   `{"farmer_id":"f","headline":"older, with no type","source_ts":"2026-04-01"}`,
		"3":                   `{"type":"memory","farmer_id":"f","superseded_at":""}`,
		"4":                   `{"type":"memory","farmer_id":"g"}`,
		"5":                   `{"type":"worker_checkpoint","farmer_id":"f"}`,
		"100":                 `{"type":"memory_chunk","farmer_id":"f","episode_id":"1","chunk_number":3}`,
		"11":                  `{"type":"memory_chunk","farmer_id":"f","episode_id":"1","chunk_number":1}`,
		"12":                  `{"type":"memory_chunk","farmer_id":"f","episode_id":"3","chunk_number":1}`,
		"13":                  `{"type":"profile_record","farmer_id":"f","profile":{"name_used":"the bot never reads this one"}}`,
		store.ProfileID("f"):  `{"type":"profile_record","farmer_id":"f","profile":{"name_used":"Ramu"}}`,
		store.SettingsID("f"): `{"type":"settings","farmer_id":"f"}`,
	})
	held, err := store.Load(t.Context(), s, store.Filter{Farmer: "f", CurrentOnly: true, Vectors: true})
	if err != nil || len(held.Entries) != 2 || held.Entries[0].ID != "2" {
		t.Fatalf("got %+v and %v", held, err)
	}
	newer := held.Entries[1]
	if !slices.Equal(slices.Concat(newer.ChunkVector(1), newer.ChunkVector(2), newer.ChunkVector(3)), []float32{2, 3}) {
		t.Errorf("the chunks are %+v", newer.ChunkPoints)
	}
	if held.Profile.Values["name_used"] != "Ramu" || !slices.Equal(held.Orphans, []string{"12"}) {
		t.Errorf("the profile is %v, and the orphans are %v", held.Profile, held.Orphans)
	}
	if held, err := store.Load(t.Context(), s, store.Filter{}); err != nil || held.Entries != nil {
		t.Errorf("no farmer gave %+v and %v", held, err)
	}
}

func TestReplyUse(t *testing.T) {
	for payload, want := range map[string]bool{
		`{"memory_enabled":true}`:   true,
		`{"memory_enabled":false}`:  false,
		`{"memory_enabled":"true"}`: false,
		`{"memory_enabled":null}`:   false,
		`{}`:                        false,
	} {
		if got, err := store.ReplyUse(t.Context(), holding(t, map[string]string{store.SettingsID("f"): payload}),
			"f"); got != want || err != nil {
			t.Errorf("%s gave %v and %v", payload, got, err)
		}
	}
	if on, err := store.ReplyUse(t.Context(), holding(t, nil), "f"); !on || err != nil {
		t.Errorf("no settings gave %v and %v", on, err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if on, err := store.ReplyUse(ended, holding(t, nil), "f"); on || err == nil {
		t.Errorf("a failed read gave %v and %v", on, err)
	}
	p, err := store.EncodeSettings("f", false, json.RawMessage(`{"memory_enabled":true,"by":"ops"}`))
	if want := `{"type":"settings","farmer_id":"f","memory_enabled":false,"by":"ops"}`; err != nil || string(p.Payload) != want {
		t.Errorf("turning it off gave %s and %v", p.Payload, err)
	}
}

func TestLookup(t *testing.T) {
	s, key := holding(t, nil), store.Key{Kind: "done", Farmer: "9000000001"}
	if _, found, err := store.Lookup[int](t.Context(), s, key); found || err != nil {
		t.Errorf("a missing record gave %v and %v", found, err)
	}
	record, err := store.NewRecord(key, 7)
	if err == nil {
		err = s.PutRecords(t.Context(), []store.Record{record})
	}
	if err != nil {
		t.Fatal(err)
	}
	if value, found, err := store.Lookup[int](t.Context(), s, key); value != 7 || !found || err != nil {
		t.Errorf("got %v, %v and %v", value, found, err)
	}
	if _, found, err := store.Lookup[string](t.Context(), s, key); found || err == nil ||
		strings.Contains(err.Error(), key.Farmer) {
		t.Errorf("a record of another shape gave %v and %v", found, err)
	}
}

package storetest

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

var indexCases = []contractCase{
	{name: "Retire patches and drops the vectors", run: func(s subject) {
		p := point("a", `{"farmer_id":"f"}`)
		p.Headline = []float32{1, 0, 0, 0}
		p.Expanded = []float32{0, 1, 0, 0}
		s.put(p)
		s.ok(s.store.Mutator().Retire(s.ctx, ids("a", "absent"), json.RawMessage(`{"superseded_at":"2026-03-01T00:00:00Z"}`)))
		found, err := s.store.Get(s.ctx, ids("a", "absent"), true)
		s.ok(err)
		same(s, "points", idsOf(found), ids("a"))
		same(s, "vectors", slices.Concat(found[0].Headline, found[0].Expanded), nil)
		header, err := store.DecodeHeader(found[0])
		s.ok(err)
		same(s, "retired and still his", header.SupersededAt.Set && header.Farmer == "f", true)
	}},
	{name: "points are found by run", run: func(s subject) {
		many, want := numbered(300, `{"farmer_id":"f","run_id":"r1"}`)
		s.put(many...)
		s.put(point("b", `{"farmer_id":"g","run_id":"r1"}`), point("c", `{"farmer_id":"f","run_id":"r2"}`), point("d", `{}`))
		find := func(filter store.Filter) []string {
			var found []store.Point
			s.ok(s.store.Scan(s.ctx, filter, func(p store.Point) error {
				found = append(found, p)
				return nil
			}))
			return idsOf(found)
		}
		same(s, "of a farmer", find(store.Filter{RunID: "r1", Farmer: "f"}), want)
		same(s, "of all", len(find(store.Filter{RunID: "r1"})), len(want)+1)
		same(s, "of another run", find(store.Filter{RunID: "r2"}), ids("c"))
	}},
	{name: "marks are found by state and by run", run: func(s subject) {
		mark := func(name, data string) store.Record {
			return store.Record{Key: store.Key{Kind: store.MarkKind, Farmer: "f", Name: name}, Data: json.RawMessage(data)}
		}
		records := []store.Record{
			mark("a", `{"state":"pending","run_id":"r1"}`),
			mark("b", `{"state":"parked","run_id":"r2"}`),
			mark("c", `{"state":"pending"}`),
			mark("damaged", `{"state":`),
			{Key: store.Key{Kind: "held", Farmer: "f"}, Data: json.RawMessage(`{"state":"pending","run_id":"r1"}`)},
		}
		for i := range 300 {
			records = append(records, mark(fmt.Sprint(i), `{"state":"done","run_id":"r3"}`))
		}
		s.ok(s.store.PutRecords(s.ctx, records))
		s.ok(s.store.PutRecords(s.ctx, []store.Record{mark("c", `{"state":"done","run_id":"r2"}`)}))
		find := func(filter store.MarkFilter) (names []string) {
			s.ok(s.store.ScanMarks(s.ctx, filter, func(r store.Record) error {
				names = append(names, r.Name)
				return nil
			}))
			slices.Sort(names)
			return names
		}
		same(s, "by state", find(store.MarkFilter{States: []string{"pending", "parked"}}), []string{"a", "b"})
		same(s, "by run", find(store.MarkFilter{RunID: "r2"}), []string{"b", "c"})
		same(s, "of a large run", len(find(store.MarkFilter{RunID: "r3"})), 300)
		same(s, "with no filter", find(store.MarkFilter{}), nil)
	}},
}

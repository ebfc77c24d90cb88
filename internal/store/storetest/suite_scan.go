package storetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
)

var scanCases = []contractCase{
	{name: "farmer must be equal", run: farmerFilter},
	{name: "types", run: typeFilters},
	{name: "current means superseded_at missing or null", run: currentFilter},
	{name: "paging and limit", run: paging},
	{name: "scan returns visit's first error", run: visitError},
	{name: "visit may use the store", run: visitUsesStore},
}

// manyPoints is more than any store reads in one page.
const manyPoints = 1100

func farmerFilter(s subject) {
	farmers := []string{"9000000001", "09000000001", "ram", "Ram", "ram patel", "r%", "ram*", `o'"neil`, "રમેશ"}
	s.put(point("nobody's", `{"type":"key_doc"}`))
	for _, farmer := range farmers {
		s.put(point(farmer, fmt.Sprintf(`{"farmer_id":%q}`, farmer)))
	}
	for _, farmer := range farmers {
		s.finds(store.Filter{Farmer: farmer}, farmer)
		s.finds(store.Filter{Farmer: farmer, CurrentOnly: true}, farmer)
	}
	s.finds(store.Filter{Farmer: "patel"})
	s.finds(store.Filter{}, append(farmers, "nobody's")...)
}

func typeFilters(s subject) {
	for _, typ := range []string{"memory", "memory_chunk", "settings", "episode"} {
		s.put(point(typ, fmt.Sprintf(`{"farmer_id":"f","type":%q}`, typ)))
	}
	s.put(point("none", `{"farmer_id":"f"}`), point("null", `{"farmer_id":"f","type":null}`))
	for _, f := range []store.Filter{{}, {CurrentOnly: true}, {Farmer: "f"}, {Farmer: "f", CurrentOnly: true}} {
		with := func(types, notTypes []string) store.Filter {
			f.Types = types
			f.NotTypes = notTypes
			return f
		}
		s.finds(with([]string{"memory"}, nil), "memory")
		s.finds(with([]string{"settings"}, nil), "settings")
		s.finds(with([]string{"key_doc"}, nil))
		s.finds(with([]string{"memory_chunk", "settings"}, nil), "memory_chunk", "settings")
		s.finds(with(nil, store.InternalTypes()), "memory", "episode", "none", "null")
		s.finds(with([]string{"memory", "settings"}, []string{"settings"}), "memory")
	}
}

func currentFilter(s subject) {
	s.put(point("missing", `{"farmer_id":"f","type":"x"}`))
	for name, value := range map[string]string{
		"null":   `null`,
		"blank":  `""`,
		"time":   `"2026-03-03T10:00:00+00:00"`,
		"number": `0`,
	} {
		s.put(point(name, `{"farmer_id":"f","type":"x","superseded_at":`+value+`}`))
	}
	for _, f := range []store.Filter{{}, {Farmer: "f"}, {Types: []string{"x"}}} {
		s.finds(f, "missing", "null", "blank", "time", "number")
		f.CurrentOnly = true
		s.finds(f, "missing", "null")
	}
}

func paging(s subject) {
	his, hisIDs := numbered(manyPoints, `{"farmer_id":"f","type":"x"}`)
	others, otherIDs := numbered(30, `{"farmer_id":"g","type":"memory"}`)
	s.put(slices.Concat(his, others)...)
	same(s, "whole scan", idsOf(s.scan(store.Filter{})), idsOf(slices.Concat(his, others)))
	same(s, "Get", idsOf(s.get(false, hisIDs...)), hisIDs)
	for _, f := range []store.Filter{
		{Farmer: "f"}, {Farmer: "f", CurrentOnly: true}, {Types: []string{"x"}}, {NotTypes: []string{"memory"}},
	} {
		same(s, fmt.Sprintf("Scan(%+v)", f), idsOf(s.scan(f)), hisIDs)
		for _, f.Limit = range []int{1, 1024, manyPoints + 1} {
			found := idsOf(s.scan(f))
			same(s, fmt.Sprintf("count of Scan(%+v)", f), len(found), min(f.Limit, manyPoints))
			same(s, "distinct points", len(slices.Compact(found)), len(found))
		}
	}
	same(s, "limit counts matches only", idsOf(s.scan(store.Filter{Types: []string{"memory"}, Limit: 30})), otherIDs)

	s.patch(`{"superseded_at":"2026-03-03T10:00:00Z"}`, hisIDs...)
	same(s, "current after Patch", idsOf(s.scan(store.Filter{CurrentOnly: true})), otherIDs)
	s.ok(s.store.Mutator().Delete(s.ctx, hisIDs))
	same(s, "left after Delete", idsOf(s.scan(store.Filter{})), otherIDs)
}

func visitError(s subject) {
	points, _ := numbered(3, `{"farmer_id":"f"}`)
	s.put(points...)
	stop := errors.New("stop")
	for _, f := range []store.Filter{{}, {Farmer: "f"}} {
		visits := 0
		err := s.store.Scan(s.ctx, f, func(store.Point) error { visits++; return stop })
		if !errors.Is(err, stop) || visits != 1 {
			s.Errorf("Scan(%+v) gave %v after %d visits", f, err, visits)
		}
	}
}

// visitUsesStore takes what was visited out of the filter's reach, which makes paging by offset skip points.
func visitUsesStore(s subject) {
	points, want := numbered(manyPoints, `{"farmer_id":"f"}`)
	for _, f := range []store.Filter{{CurrentOnly: true}, {Farmer: "f", CurrentOnly: true}} {
		s.put(points...)
		var visited []string
		s.ok(s.store.Scan(s.ctx, f, func(p store.Point) error {
			visited = append(visited, p.ID)
			if len(visited)%100 != 0 {
				return nil
			}
			same(s, "Get inside visit", idsOf(s.get(false, p.ID)), []string{p.ID})
			same(s, "Scan inside visit", len(s.scan(store.Filter{Farmer: "f", Limit: 1})), 1)
			s.putRecords(record("seen", "f", p.ID, `{}`))
			last := visited[len(visited)-100:]
			s.put(store.Point{ID: last[0], Payload: json.RawMessage(`{"farmer_id":"f","rewritten":true}`)})
			s.patch(`{"superseded_at":"2026-03-03T10:00:00Z"}`, last[1:50]...)
			return s.store.Mutator().Delete(s.ctx, last[50:])
		}))
		slices.Sort(visited)
		same(s, fmt.Sprintf("visited by Scan(%+v)", f), visited, want)
	}
}

package storetest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/amulmemory/amul-memory/internal/store"
)

var pointCases = []contractCase{
	{name: "payload keeps every field and value", run: payloadSurvives},
	{name: "vectors may be absent", run: absentVectors},
	{name: "put replaces payload and vectors", run: putReplaces},
	{name: "get finds what exists", run: getFinds},
	{name: "integer ids", run: integerIDs},
	{name: "patch sets top-level fields", run: patchSets},
	{name: "patch and delete skip what is missing", run: skipMissing},
	{name: "changes reach the filters", run: changesReachFilters},
	{name: "points are copies", run: pointsAreCopies},
}

// oddFields are values that a careless round trip would change.
const oddFields = `"unknown":{"deep":[1,"two",null,{"a.b":[]}],"empty":{}},"nothing":null,"list":[],"blank":"","no":false,
	"big":9007199254740993,"most":9223372036854775807,"least":-9223372036854775808,"zero":0,"fraction":4.25,"tenth":0.1,
	"code":"00123","text":"ગાય ૪,૬૫૦ भैंस 🐄 <a href=\"x\">&'\\\n\t","Type":"other","dotted.key":1,"ચાવી":2`

func withVectors(p store.Point) store.Point {
	p.Headline = []float32{3, 0, -4, 0}
	p.Expanded = []float32{0.5, 0.5, 0.5, 0.5}
	return p
}

func payloadSurvives(s subject) {
	for _, p := range []store.Point{
		point("odd", `{"type":"memory","farmer_id":"f",`+oddFields+`}`),
		point("empty", `{}`),
		point("long", `{"expanded":"`+strings.Repeat("દૂધ ", 40000)+`"}`),
	} {
		s.put(p)
		s.holds(p)
	}
	s.finds(store.Filter{Types: []string{"memory"}}, "odd")
}

func absentVectors(s subject) {
	both := withVectors(point("both", `{}`))
	headline := point("headline", `{}`)
	expanded := point("expanded", `{}`)
	neither := point("neither", `{}`)
	headline.Headline = both.Headline
	expanded.Expanded = both.Expanded
	s.put(both, headline, expanded, neither)
	for _, p := range []store.Point{both, headline, expanded, neither} {
		s.holds(p)
	}
}

func putReplaces(s subject) {
	s.put(withVectors(point("a", `{"farmer_id":"f","old":1}`)))
	next := point("a", `{"farmer_id":"f","new":2}`)
	next.Expanded = []float32{0, 1, 0, 0}
	for range 2 {
		s.put(next)
		s.holds(next)
	}
	next.Expanded = nil
	s.put(next)
	s.holds(next)
	s.finds(store.Filter{Farmer: "f"}, "a")
}

func getFinds(s subject) {
	s.put(point("a", `{}`), point("b", `{}`), point("c", `{}`))
	malformed := []string{"", "not-a-uuid", "-1", "99999999999999999999999", `' OR 1=1 --`, "../x?y#z", "ગાય"}
	same(s, "Get of malformed ids", s.get(false, malformed...), nil)
	same(s, "Get", idsOf(s.get(false, append(malformed, ids("a", "absent", "c")...)...)), ids("a", "c"))
}

func integerIDs(s subject) {
	for _, digits := range []string{"0", "42", "18446744073709551615"} {
		p := store.Point{ID: digits, Payload: json.RawMessage(`{"n":1}`)}
		s.put(p)
		s.patch(`{"n":2}`, digits)
		p.Payload = json.RawMessage(`{"n":2}`)
		s.holds(p)
		s.ok(s.store.Mutator().Delete(s.ctx, []string{digits}))
	}
	s.finds(store.Filter{})
}

func patchSets(s subject) {
	const before = `{"status":"open","metadata":{"a":1},"cleared":"x",` + oddFields + `}`
	const changes = `"status":"resolved","metadata":{"b":null},"cleared":null,"added":9007199254740995`
	s.put(withVectors(point("a", before)), point("b", before), point("other", before))
	for range 2 {
		s.patch(`{`+changes+`}`, ids("a", "b")...)
		s.holds(withVectors(point("a", `{`+changes+`,`+oddFields+`}`)))
		s.holds(point("b", `{`+changes+`,`+oddFields+`}`))
	}
	s.holds(point("other", before))
}

func skipMissing(s subject) {
	s.put(point("a", `{"n":1}`), point("b", `{"n":1}`))
	s.patch(`{"n":2}`, id("absent"))
	s.patch(`{"n":2}`, id("absent"), id("a"))
	s.holds(point("a", `{"n":2}`))
	s.finds(store.Filter{}, "a", "b")
	for range 2 {
		s.ok(s.store.Mutator().Delete(s.ctx, []string{id("absent"), id("a")}))
		s.finds(store.Filter{}, "b")
	}
	same(s, "Get after Delete", s.get(false, id("a")), nil)
}

func changesReachFilters(s subject) {
	current := store.Filter{Farmer: "f", Types: []string{"memory"}, CurrentOnly: true}
	const start = `{"farmer_id":"f","type":"memory"}`
	for _, change := range []string{`"superseded_at":"2026-03-03T10:00:00Z"`, `"farmer_id":"g"`, `"type":"settings"`} {
		s.put(point("a", start))
		s.finds(current, "a")
		s.patch(fmt.Sprintf(`{%s}`, change), id("a"))
		s.finds(current)
	}
	s.patch(`{"farmer_id":"g","superseded_at":"2026-03-03T10:00:00Z"}`, id("a"))
	s.finds(store.Filter{Farmer: "g"}, "a")
	s.patch(`{"superseded_at":null}`, id("a"))
	s.finds(store.Filter{Farmer: "g", CurrentOnly: true}, "a")
}

func pointsAreCopies(s subject) {
	given := withVectors(point("a", `{"n":1}`))
	s.put(given)
	for _, p := range []store.Point{given, s.get(true, given.ID)[0], s.scan(store.Filter{Vectors: true})[0]} {
		clear(p.Payload)
		clear(p.Headline)
		clear(p.Expanded)
	}
	s.holds(withVectors(point("a", `{"n":1}`)))
}

package storetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/store"
)

var recordCases = []contractCase{
	{name: "record data comes back byte for byte", run: recordBytes},
	{name: "records are replaced and deleted by key", run: recordKeys},
	{name: "records are not points", run: recordsApart},
	{name: "scan records by kind and farmer", run: recordFilters},
	{name: "record paging with use of the store", run: recordPaging},
	{name: "swap", run: swapRules},
	{name: "one of concurrent swaps wins", run: concurrentSwap},
	{name: "delete if", run: deleteIf},
}

var lease = store.Key{Kind: "lease", Farmer: "f"}

func record(kind store.Kind, farmer, name, data string) store.Record {
	return store.Record{Key: store.Key{Kind: kind, Farmer: farmer, Name: name}, Data: json.RawMessage(data)}
}

func leaseOf(token string) store.Record {
	return store.Record{Key: lease, Data: json.RawMessage(fmt.Sprintf(`{"holder":%q}`, token)), Token: token}
}

func sorted(records ...store.Record) []store.Record {
	return slices.SortedFunc(slices.Values(records), byKey)
}

func (s subject) putRecords(records ...store.Record) {
	s.Helper()
	s.ok(s.store.PutRecords(s.ctx, records))
}

func (s subject) records(keys ...store.Key) []store.Record {
	s.Helper()
	records, err := s.store.Records(s.ctx, keys)
	s.ok(err)
	return sorted(records...)
}

func (s subject) scanRecords(kind store.Kind, farmer string) (records []store.Record) {
	s.Helper()
	s.ok(s.store.ScanRecords(s.ctx, kind, farmer, func(r store.Record) error {
		records = append(records, r)
		return nil
	}))
	return sorted(records...)
}

// swap checks the answer of one swap, and whose lease is stored afterwards ("" for none).
func (s subject) swap(old, next string, wins bool, holder string) {
	s.Helper()
	won, err := s.store.Swap(s.ctx, old, leaseOf(next))
	s.ok(err)
	same(s, fmt.Sprintf("Swap from %q to %q", old, next), won, wins)
	s.leased(holder)
}

func (s subject) leased(holder string) {
	s.Helper()
	var want []store.Record
	if holder != "" {
		want = append(want, leaseOf(holder))
	}
	same(s, "lease", s.records(lease), want)
}

func recordBytes(s subject) {
	for _, data := range []string{
		`{ "z":1.50,  "a":[1e3, 123456789012345678901234567890],` + "\n" + `"t":"\u0aa6 દૂધ <&>"}`,
		`null`, `"text"`, `7`, `"` + strings.Repeat("plan ", 60000) + `"`,
	} {
		r := record("journal", "f", "", data)
		s.putRecords(r)
		for _, got := range [][]store.Record{s.records(r.Key), s.scanRecords("journal", "f")} {
			if len(got) != 1 || got[0].Key != r.Key || got[0].Token != "" || string(got[0].Data) != data {
				s.Errorf("a record of %d bytes, %.40s, came back changed", len(data), data)
			}
		}
	}
}

func recordKeys(s subject) {
	all := []store.Record{
		record("done", "a", "b:c", `1`), record("done", "a:b", "c", `2`), record("held", "a", "b:c", `3`),
		record("done", "", "a", `4`), record("done", "a", "", `5`), record("done", "007", "ગાય \"'<", `6`),
		record("done", "", "", `7`),
	}
	s.putRecords(all...)
	for _, r := range all {
		same(s, "Records", s.records(r.Key, store.Key{Kind: "absent"}), []store.Record{r})
	}
	all[0].Data = json.RawMessage(`"new"`)
	for range 2 {
		s.putRecords(all[0])
		s.ok(s.store.DeleteRecords(s.ctx, []store.Key{{Kind: "absent"}, all[5].Key, all[6].Key}))
		same(s, "ScanRecords", s.scanRecords("", ""), sorted(all[:5]...))
	}
}

func recordsApart(s subject) {
	r := record("memory", "f", "a", `{"farmer_id":"f"}`)
	s.putRecords(r)
	s.put(point("a", `{"farmer_id":"f","kind":"memory","farmer":"f"}`))
	s.finds(store.Filter{}, "a")
	same(s, "Get of a record's id", s.get(false, r.ID()), nil)
	same(s, "ScanRecords", s.scanRecords("", ""), []store.Record{r})
}

func recordFilters(s subject) {
	doneF := record("done", "f", "1", `1`)
	doneG := record("done", "fg", "1", `2`)
	heldF := record("held", "f", "1", `3`)
	run := record("run", "", "1", `4`)
	s.putRecords(doneF, doneG, heldF, run)
	s.swap("", "one", true, "one")
	same(s, "kind and farmer", s.scanRecords("done", "f"), sorted(doneF))
	same(s, "kind", s.scanRecords("done", ""), sorted(doneF, doneG))
	same(s, "farmer", s.scanRecords("", "f"), sorted(doneF, heldF, leaseOf("one")))
	same(s, "all", s.scanRecords("", ""), sorted(doneF, doneG, heldF, run, leaseOf("one")))
	same(s, "no match", s.scanRecords("run", "f"), nil)

	stop := errors.New("stop")
	visits := 0
	if err := s.store.ScanRecords(s.ctx, "", "", func(store.Record) error {
		visits++
		return stop
	}); !errors.Is(err, stop) || visits != 1 {
		s.Errorf("ScanRecords gave %v after %d visits", err, visits)
	}
}

func recordPaging(s subject) {
	var records []store.Record
	var keys []store.Key
	for i := range manyPoints {
		r := record("done", "f", fmt.Sprint(i), `1`)
		records = append(records, r)
		keys = append(keys, r.Key)
	}
	count := func(found []store.Record) [2]int {
		return [2]int{len(found), len(slices.CompactFunc(found, func(a, b store.Record) bool { return a.Key == b.Key }))}
	}
	each := [2]int{manyPoints, manyPoints}
	s.putRecords(records...)
	same(s, "found and distinct by Records", count(s.records(keys...)), each)
	same(s, "found and distinct by kind", count(s.scanRecords("done", "")), each)

	var visited []store.Record
	var batch []store.Key
	s.ok(s.store.ScanRecords(s.ctx, "", "f", func(r store.Record) error {
		visited = append(visited, r)
		batch = append(batch, r.Key)
		if len(batch) < 100 {
			return nil
		}
		same(s, "Records inside visit", s.records(r.Key), []store.Record{r})
		defer func() { batch = nil }()
		return s.store.DeleteRecords(s.ctx, batch)
	}))
	same(s, "visited and distinct while deleting", count(sorted(visited...)), each)
	same(s, "left", s.scanRecords("", ""), nil)
}

func swapRules(s subject) {
	s.swap("", "one", true, "one")
	s.swap("", "one", true, "one")
	s.swap("", "two", false, "one")
	s.swap("wrong", "two", false, "one")
	s.swap("one", "two", true, "two")
	s.swap("one", "two", true, "two")
	s.swap("one", "three", false, "two")

	renewed := leaseOf("two")
	renewed.Data = json.RawMessage(`"renewed"`)
	won, err := s.store.Swap(s.ctx, "two", renewed)
	s.ok(err)
	same(s, "Swap that keeps its token", won, true)
	same(s, "renewed lease", s.records(lease), []store.Record{renewed})

	s.ok(s.store.DeleteRecords(s.ctx, []store.Key{lease}))
	s.swap("two", "three", false, "")

	plain := store.Record{Key: lease, Data: json.RawMessage(`1`)}
	s.putRecords(plain)
	won, err = s.store.Swap(s.ctx, "", leaseOf("one"))
	s.ok(err)
	same(s, "Swap from none over a record without a token", won, false)
	same(s, "that record", s.records(lease), []store.Record{plain})
}

func concurrentSwap(s subject) {
	holder := ""
	for round := range 5 {
		var group errgroup.Group
		winners := make([]string, 8)
		for i := range winners {
			group.Go(func() error {
				token := fmt.Sprint(round, "-", i)
				won, err := s.store.Swap(s.ctx, holder, leaseOf(token))
				if won {
					winners[i] = token
				}
				return err
			})
		}
		s.ok(group.Wait())
		winners = slices.DeleteFunc(winners, func(token string) bool { return token == "" })
		if len(winners) != 1 {
			s.Fatalf("the swaps from %q were won by %q", holder, winners)
		}
		holder = winners[0]
		s.leased(holder)
	}
}

func deleteIf(s subject) {
	other := leaseOf("one")
	other.Farmer = "g"
	_, err := s.store.Swap(s.ctx, "", other)
	s.ok(err)
	s.swap("", "one", true, "one")
	s.ok(s.store.DeleteIf(s.ctx, lease, "wrong"))
	s.leased("one")
	for range 2 {
		s.ok(s.store.DeleteIf(s.ctx, lease, "one"))
		s.leased("")
	}
	same(s, "another key with that token", s.records(other.Key), []store.Record{other})
	s.swap("", "two", true, "two")
}

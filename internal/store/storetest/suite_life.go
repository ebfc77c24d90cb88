package storetest

import (
	"context"
	"encoding/json"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/store"
)

var lifeCases = []contractCase{
	{name: "missing store reads as empty and stays missing", run: missingStore, missing: true},
	{name: "create describes and repeats", run: createRepeats, missing: true},
	{name: "concurrent create", run: concurrentCreate, missing: true},
	{name: "wrong dimension", run: wrongDimension},
	{name: "empty calls", run: emptyCalls},
	{name: "failed read is no empty result", run: failedRead},
	{name: "concurrent use", run: concurrentUse},
	{name: "scrub keeps what is live", run: scrubKeeps},
}

func (s subject) describe() store.Description {
	s.Helper()
	description, err := s.store.Describe(s.ctx)
	s.ok(err)
	return description
}

func missingStore(s subject) {
	same(s, "Get", s.get(true, id("a")), nil)
	s.finds(store.Filter{})
	s.finds(store.Filter{Farmer: "f", CurrentOnly: true, Vectors: true})
	same(s, "Records", s.records(lease), nil)
	same(s, "ScanRecords", s.scanRecords("", ""), nil)
	if d := s.describe(); d.Exists || d.Dimension != 0 || d.Location == "" {
		s.Errorf("after reading, Describe gives %+v", d)
	}
}

func createRepeats(s subject) {
	location := s.describe().Location
	s.ok(s.store.Create(s.ctx, dimension))
	p := point("a", `{"farmer_id":"f"}`)
	r := record("done", "f", "1", `1`)
	s.put(p)
	s.putRecords(r)
	s.ok(s.store.Create(s.ctx, dimension))
	same(s, "Describe", s.describe(), store.Description{Location: location, Exists: true, Dimension: dimension})
	s.holds(p)
	same(s, "Records", s.records(r.Key), []store.Record{r})
}

func concurrentCreate(s subject) {
	var group errgroup.Group
	for i := range 4 {
		group.Go(func() error {
			if err := s.store.Create(s.ctx, dimension); err != nil {
				return err
			}
			return s.store.Mutator().Put(s.ctx, []store.Point{point(fmt.Sprint(i), `{}`)})
		})
	}
	s.ok(group.Wait())
	s.finds(store.Filter{}, "0", "1", "2", "3")
}

func wrongDimension(s subject) {
	if s.store.Create(s.ctx, dimension+1) == nil {
		s.Error("Create took another dimension")
	}
	same(s, "dimension", s.describe().Dimension, dimension)
	for _, p := range []store.Point{
		{ID: id("a"), Payload: json.RawMessage(`{}`), Headline: []float32{1, 2, 3}},
		{ID: id("b"), Payload: json.RawMessage(`{}`), Expanded: []float32{1, 2, 3, 4, 5}},
	} {
		if s.store.Mutator().Put(s.ctx, []store.Point{p}) == nil {
			s.Errorf("Put took the vectors %v and %v", p.Headline, p.Expanded)
		}
	}
}

// emptyCalls guards against an empty list that is read as "no condition".
func emptyCalls(s subject) {
	p := point("a", `{"n":1}`)
	r := record("done", "f", "1", `1`)
	s.put(p)
	s.putRecords(r)
	s.put()
	s.patch(`{"n":2}`)
	s.patch(`{}`, p.ID)
	s.ok(s.store.Mutator().Delete(s.ctx, nil))
	s.putRecords()
	s.ok(s.store.DeleteRecords(s.ctx, nil))
	same(s, "Get", s.get(false), nil)
	same(s, "Records", s.records(), nil)
	s.holds(p)
	same(s, "ScanRecords", s.scanRecords("", ""), []store.Record{r})
}

func failedRead(s subject) {
	s.put(point("a", `{"farmer_id":"f"}`))
	ended, cancel := context.WithCancel(s.ctx)
	cancel()
	_, getErr := s.store.Get(ended, ids("a"), false)
	_, recordsErr := s.store.Records(ended, []store.Key{lease})
	for call, err := range map[string]error{
		"Get":         getErr,
		"Records":     recordsErr,
		"Scan":        s.store.Scan(ended, store.Filter{Farmer: "f"}, func(store.Point) error { return nil }),
		"ScanRecords": s.store.ScanRecords(ended, "", "", func(store.Record) error { return nil }),
	} {
		if err == nil {
			s.Errorf("%s succeeded with a cancelled context", call)
		}
	}
}

// concurrentUse has each farmer read back every write at once, while the others write.
func concurrentUse(s subject) {
	var group errgroup.Group
	for worker := range 6 {
		group.Go(func() error {
			farmer := fmt.Sprint("f", worker)
			for i := range 5 {
				p := point(fmt.Sprint(farmer, "-", i), fmt.Sprintf(`{"farmer_id":%q}`, farmer))
				if err := s.store.Mutator().Put(s.ctx, []store.Point{p}); err != nil {
					return err
				}
				if err := s.store.PutRecords(s.ctx, []store.Record{record("done", farmer, p.ID, `{}`)}); err != nil {
					return err
				}
				var points, records int
				if err := s.store.Scan(s.ctx, store.Filter{Farmer: farmer}, func(store.Point) error {
					points++
					return nil
				}); err != nil {
					return err
				}
				if err := s.store.ScanRecords(s.ctx, "done", farmer, func(store.Record) error {
					records++
					return nil
				}); err != nil {
					return err
				}
				if points != i+1 || records != i+1 {
					return fmt.Errorf("after %d writes of each, found %d points and %d records", i+1, points, records)
				}
			}
			return nil
		})
	}
	s.ok(group.Wait())
}

func scrubKeeps(s subject) {
	kept := withVectors(point("kept", `{"farmer_id":"f"}`))
	r := record("done", "f", "1", `1`)
	s.put(point("gone", `{"farmer_id":"f"}`), kept)
	s.putRecords(r)
	s.ok(s.store.Mutator().Delete(s.ctx, ids("gone")))
	for range 2 {
		s.ok(s.store.Mutator().Scrub(s.ctx))
	}
	s.holds(kept)
	s.put(point("later", `{"farmer_id":"f"}`))
	s.finds(store.Filter{Farmer: "f"}, "kept", "later")
	same(s, "Records", s.records(r.Key), []store.Record{r})
}

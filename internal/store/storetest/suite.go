// Package storetest holds every store to the promises in the comments of package store, and offers
// an in-memory store that keeps them too.
package storetest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/amulmemory/amul-memory/internal/store"
)

// dimension is the size of the suite's vectors.
const dimension = 4

// Run runs the contract suite. Each call of open must give a store of its own that does not exist yet.
// The suite closes it; a second Close by the caller's cleanup must do no harm.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for _, c := range slices.Concat(lifeCases, pointCases, scanCases, recordCases, indexCases) {
		t.Run(c.name, func(t *testing.T) {
			s := subject{t, t.Context(), open(t)}
			if !c.missing {
				s.ok(s.store.Create(s.ctx, dimension))
			}
			c.run(s)
			s.ok(s.store.Close())
		})
	}
}

type contractCase struct {
	name string
	run  func(subject)
	// missing leaves the store uncreated.
	missing bool
}

// subject is a store under test, with calls that fail the test on an error.
type subject struct {
	*testing.T
	ctx   context.Context
	store store.Store
}

func (s subject) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func same[T any](s subject, what string, got, want T) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func id(name string) string { return store.DeriveID("storetest:" + name) }

func ids(names ...string) []string {
	var list []string
	for _, name := range names {
		list = append(list, id(name))
	}
	slices.Sort(list)
	return list
}

func point(name, payload string) store.Point {
	return store.Point{ID: id(name), Payload: json.RawMessage(payload)}
}

func numbered(count int, payload string) (points []store.Point, sortedIDs []string) {
	for i := range count {
		points = append(points, point(fmt.Sprint(payload, i), payload))
	}
	return points, idsOf(points)
}

func idsOf(points []store.Point) []string {
	var list []string
	for _, p := range points {
		list = append(list, p.ID)
	}
	slices.Sort(list)
	return list
}

func (s subject) put(points ...store.Point) {
	s.Helper()
	s.ok(s.store.Mutator().Put(s.ctx, points))
}

func (s subject) patch(fields string, ids ...string) {
	s.Helper()
	s.ok(s.store.Mutator().Patch(s.ctx, ids, json.RawMessage(fields)))
}

func (s subject) get(vectors bool, ids ...string) []store.Point {
	s.Helper()
	points, err := s.store.Get(s.ctx, ids, vectors)
	s.ok(err)
	return points
}

func (s subject) scan(filter store.Filter) (points []store.Point) {
	s.Helper()
	s.ok(s.store.Scan(s.ctx, filter, func(p store.Point) error {
		points = append(points, p)
		return nil
	}))
	return points
}

func (s subject) finds(filter store.Filter, names ...string) {
	s.Helper()
	same(s, fmt.Sprintf("Scan(%+v)", filter), idsOf(s.scan(filter)), ids(names...))
}

// holds checks that Get and Scan both return want, with and without its vectors.
func (s subject) holds(want store.Point) {
	s.Helper()
	for _, vectors := range []bool{true, false} {
		if !vectors {
			want.Headline = nil
			want.Expanded = nil
		}
		scanned := slices.DeleteFunc(s.scan(store.Filter{Vectors: vectors}), func(p store.Point) bool { return p.ID != want.ID })
		for call, got := range map[string][]store.Point{"Get": s.get(vectors, want.ID), "Scan": scanned} {
			if len(got) != 1 || got[0].ID != want.ID {
				s.Fatalf("%s found %v, want %s", call, idsOf(got), want.ID)
			}
			same(s, call+" payload", s.values(got[0].Payload), s.values(want.Payload))
			if !sameDirection(got[0].Headline, want.Headline) || !sameDirection(got[0].Expanded, want.Expanded) {
				s.Errorf("%s vectors are %#v and %#v, want %v and %v",
					call, got[0].Headline, got[0].Expanded, want.Headline, want.Expanded)
			}
		}
	}
}

// values decodes a payload without rounding its numbers.
func (s subject) values(payload json.RawMessage) (fields map[string]any) {
	s.Helper()
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	s.ok(decoder.Decode(&fields))
	return fields
}

// sameDirection accepts want as it is, or scaled to unit length.
func sameDirection(got, want []float32) bool {
	if got == nil || want == nil {
		return got == nil && want == nil
	}
	var sum float64
	for _, x := range want {
		sum += float64(x * x)
	}
	return slices.Equal(got, want) || slices.EqualFunc(got, want, func(g, w float32) bool {
		return math.Abs(float64(g)-float64(w)/math.Sqrt(sum)) < 1e-5
	})
}

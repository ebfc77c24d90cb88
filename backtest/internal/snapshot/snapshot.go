// Package snapshot copies a cohort's memories out of a store, so that replies need no server and cannot change.
package snapshot

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Snapshot is a copy of a cohort's memories, by farmer, vectors included.
type Snapshot struct {
	// Memories counts the current ones.
	Memories int                `json:"memories"`
	Points   map[string][]point `json:"points"`
}

// point keeps each vector as little-endian float32s.
type point struct {
	ID       string          `json:"id"`
	Payload  json.RawMessage `json:"payload"`
	Headline []byte          `json:"headline,omitempty"`
	Expanded []byte          `json:"expanded,omitempty"`
}

// Take copies the farmers' points. Anything that was not learned from training turns is a [fault.ErrInput].
func Take(ctx context.Context, from store.Reader, farmers []cohort.Farmer) (*Snapshot, error) {
	s := &Snapshot{Points: map[string][]point{}}
	for _, farmer := range farmers {
		var own reader
		err := from.Scan(ctx, store.Filter{Farmer: farmer.ID, Vectors: true}, func(p store.Point) error {
			own = append(own, point{ID: p.ID, Payload: p.Payload, Headline: pack(p.Headline), Expanded: pack(p.Expanded)})
			return nil
		})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(own, func(a, b point) int { return strings.Compare(a.ID, b.ID) })
		held, err := store.Load(ctx, own, store.Filter{Farmer: farmer.ID})
		if err != nil {
			return nil, err
		}
		if !learnedFrom(held, farmer.Training) {
			return nil, fault.Input("the experiment's store holds a memory of %s that is not from his training turns, "+
				"so something else has written to it; begin again in a new folder", farmer.Label)
		}
		for _, entry := range held.Entries {
			if entry.SupersededAt.IsZero() {
				s.Memories++
			}
		}
		s.Points[farmer.ID] = own
	}
	return s, nil
}

// Of returns one farmer's memories.
func (s *Snapshot) Of(farmer string) store.Reader { return reader(s.Points[farmer]) }

func learnedFrom(held store.Holdings, training []schema.Turn) bool {
	allowed := map[string]bool{}
	for _, turn := range training {
		allowed[turn.ID] = true
	}
	foreign := func(e schema.Evidence) bool { return !allowed[e.Turn] }
	for _, evidence := range held.Profile.Evidence {
		if slices.ContainsFunc(evidence, foreign) {
			return false
		}
	}
	return !slices.ContainsFunc(held.Entries, func(e *store.Entry) bool {
		return len(e.Evidence) == 0 || slices.ContainsFunc(e.Evidence, foreign)
	})
}

// reader is a [store.Reader] of one farmer's points.
type reader []point

func (r reader) Get(_ context.Context, ids []string, vectors bool) (found []store.Point, _ error) {
	for _, p := range r {
		if slices.Contains(ids, p.ID) {
			found = append(found, p.stored(vectors))
		}
	}
	return found, nil
}

func (r reader) Scan(_ context.Context, filter store.Filter, visit func(store.Point) error) error {
	visited := 0
	for _, p := range r {
		header, err := store.DecodeHeader(p.stored(false))
		if err != nil {
			return err
		}
		otherFarmer := filter.Farmer != "" && filter.Farmer != header.Farmer
		retired := filter.CurrentOnly && header.SupersededAt.Set
		otherType := len(filter.Types) > 0 && !slices.Contains(filter.Types, header.Type)
		if otherFarmer || retired || otherType || slices.Contains(filter.NotTypes, header.Type) {
			continue
		}
		visited++
		if err := visit(p.stored(filter.Vectors)); err != nil || visited == filter.Limit {
			return err
		}
	}
	return nil
}

func (p point) stored(vectors bool) store.Point {
	if !vectors {
		return store.Point{ID: p.ID, Payload: p.Payload}
	}
	return store.Point{ID: p.ID, Payload: p.Payload, Headline: unpack(p.Headline), Expanded: unpack(p.Expanded)}
}

func pack(vector []float32) (packed []byte) {
	for _, value := range vector {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(value))
	}
	return packed
}

func unpack(packed []byte) (vector []float32) {
	for value := range slices.Chunk(packed, 4) {
		vector = append(vector, math.Float32frombits(binary.LittleEndian.Uint32(value)))
	}
	return vector
}

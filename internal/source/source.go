// Package source reads chat turns: from Langfuse, from a file, or from a slice.
//
// A source only reads. Whatever it meets is either yielded as a turn or counted in a [Tally] under
// the reason why not, and an outage is an error, never an empty result. Turns come out unmasked, with
// the farmer's id normalised and the time in UTC. No error repeats chat text or a farmer's id.
// [Collect] turns the stream into a checked, ordered set that is too large for memory if need be.
package source

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// Query chooses turns.
type Query struct {
	// Farmers are ids in any spelling; none means every farmer.
	Farmers []string
	// From and Until are both inclusive. A zero time is unbounded.
	From, Until time.Time
}

// Source is somewhere that turns come from.
type Source interface {
	// Read yields the turns that q chooses, one at a time and in any order; it may repeat a turn.
	// It stops at the first error, yield's included, and the tally then covers what was read.
	Read(ctx context.Context, q Query, yield func(schema.Turn) error) (Tally, error)
}

// verdict is what became of one trace or row: a turn, or the reason why it is none.
type verdict struct {
	turn schema.Turn
	cut  bool
	skip string
	// otherName is the trace's name, when that is the reason.
	otherName string
}

// sink applies a query to the verdicts of one read, and keeps its tally.
type sink struct {
	query   Query
	farmers map[string]bool
	yield   func(schema.Turn) error
	tally   Tally
}

func newSink(q Query, yield func(schema.Turn) error) *sink {
	farmers := make(map[string]bool, len(q.Farmers))
	for _, farmer := range q.Farmers {
		farmers[schema.FarmerID(farmer)] = true
	}
	return &sink{query: q, farmers: farmers, yield: yield}
}

func (s *sink) isLate(t time.Time) bool { return !s.query.Until.IsZero() && t.After(s.query.Until) }

func (s *sink) take(v verdict) error {
	s.tally.Traces++
	switch {
	case v.skip != "":
		s.tally.skip(v.skip)
		s.tally.noteName(v.otherName)
	case v.turn.Time.Before(s.query.From) || s.isLate(v.turn.Time):
		s.tally.skip(SkipOutsidePeriod)
	case len(s.farmers) > 0 && !s.farmers[v.turn.Farmer]:
		s.tally.skip(SkipOtherFarmer)
	default:
		s.tally.Turns++
		if v.cut {
			s.tally.Cut++
		}
		return s.yield(v.turn)
	}
	return nil
}

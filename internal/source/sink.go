package source

import (
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/schema"
)

// Verdict is what became of one trace or row: a turn, or the reason why it is none.
type Verdict struct {
	// Turn holds as much as is known of one that is skipped.
	Turn schema.Turn
	// Cut says that the turn was shortened to the limits.
	Cut bool
	// Skip is one of the Skip constants, or empty for a turn.
	Skip string
	// OtherName is the trace's name, when that is the reason.
	OtherName string
}

// Sink applies a query to the verdicts of one read, and keeps its tally.
type Sink struct {
	query   Query
	farmers map[string]bool
	yield   func(schema.Turn) error
	tally   Tally
}

// NewSink passes the turns that q chooses to yield.
func NewSink(q Query, yield func(schema.Turn) error) *Sink {
	farmers := make(map[string]bool, len(q.Farmers))
	for _, farmer := range q.Farmers {
		farmers[schema.FarmerID(farmer)] = true
	}
	return &Sink{query: q, farmers: farmers, yield: yield}
}

// Tally accounts for the verdicts so far.
func (s *Sink) Tally() Tally { return s.tally }

// Farmers returns the query's farmers, normalised and sorted.
func (s *Sink) Farmers() []string { return slices.Sorted(maps.Keys(s.farmers)) }

// IsLate reports a time after the query's Until.
func (s *Sink) IsLate(t time.Time) bool { return !s.query.Until.IsZero() && t.After(s.query.Until) }

// InPeriod reports whether the query covers a time.
func (s *Sink) InPeriod(t time.Time) bool { return !t.Before(s.query.From) && !s.IsLate(t) }

// Take counts a verdict, and yields its turn if the query chooses it.
func (s *Sink) Take(v Verdict) error {
	s.tally.Traces++
	switch {
	case v.Skip != "":
		s.tally.skip(v.Skip)
		s.tally.noteName(v.OtherName)
		if s.query.Skipped != nil {
			s.query.Skipped(v)
		}
	case !s.InPeriod(v.Turn.Time):
		s.tally.skip(SkipOutsidePeriod)
	case len(s.farmers) > 0 && !s.farmers[v.Turn.Farmer]:
		s.tally.skip(SkipOtherFarmer)
	default:
		s.tally.Turns++
		if v.Cut {
			s.tally.Cut++
		}
		return s.yield(v.Turn)
	}
	return nil
}

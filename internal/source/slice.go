package source

import (
	"context"
	"errors"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

// FromSlice returns a source of the given turns, which it checks and normalises like the rows of a
// file. A bad turn is a [fault.ErrInput] that names its index.
func FromSlice(turns []schema.Turn) Source { return slice{turns: turns, zone: time.UTC} }

type slice struct {
	turns []schema.Turn
	zone  *time.Location
}

func (s slice) Read(ctx context.Context, q Query, yield func(schema.Turn) error) (Tally, error) {
	out := newSink(q, yield)
	for i, turn := range s.turns {
		if ctx.Err() != nil {
			return out.tally, context.Cause(ctx)
		}
		v, err := checkTurn(turn, s.zone)
		if err != nil {
			return out.tally, fault.Input("Turns[%d]: %w", i, err)
		}
		err = out.take(v)
		if errors.Is(err, fault.ErrInput) {
			return out.tally, fault.Input("Turns[%d]: %w", i, err)
		}
		if err != nil {
			return out.tally, err
		}
	}
	return out.tally, nil
}

package source

import (
	"context"
	"errors"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

// FromSlice returns a source of the given turns, which it checks and normalises like the rows of a
// file. A bad turn is a [fault.ErrInput] that names its index. Zone is the farmers'.
func FromSlice(turns []schema.Turn, zone *time.Location) Source {
	return slice{turns: turns, zone: zone}
}

type slice struct {
	turns []schema.Turn
	zone  *time.Location
}

func (s slice) Read(ctx context.Context, q Query, yield func(schema.Turn) error) (Tally, error) {
	out := NewSink(q, yield)
	for i, turn := range s.turns {
		if ctx.Err() != nil {
			return out.Tally(), context.Cause(ctx)
		}
		v, err := CheckTurn(turn, s.zone)
		if err != nil {
			return out.Tally(), fault.Input("Turns[%d]: %w", i, err)
		}
		if err := CheckPast(v.Turn.Time); err != nil {
			return out.Tally(), fault.Input("Turns[%d]: %w", i, err)
		}
		err = out.Take(v)
		if errors.Is(err, fault.ErrInput) {
			return out.Tally(), fault.Input("Turns[%d]: %w", i, err)
		}
		if err != nil {
			return out.Tally(), err
		}
	}
	return out.Tally(), nil
}

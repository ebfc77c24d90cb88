package intake

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

// The reasons for which the rollout leaves a turn out. Each reads after a count.
const (
	skipNotAllowed = "of farmers outside the allowlist"
	skipTooEarly   = "before DREAMER_NOT_BEFORE"
)

// reading is a source whose query is already decided.
type reading func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error)

func (r reading) Read(ctx context.Context, _ source.Query, yield func(schema.Turn) error) (source.Tally, error) {
	return r(ctx, yield)
}

func once(from source.Source, query source.Query) reading {
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		return from.Read(ctx, query, yield)
	}
}

// inTurn does one reading after another, and adds up their tallies.
func inTurn(readings ...reading) reading {
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		total := source.Tally{Skipped: map[string]int{}}
		for i, read := range readings {
			tally, err := read(ctx, yield)
			total.Traces += tally.Traces
			total.Turns += tally.Turns
			total.Cut += tally.Cut
			for reason, count := range tally.Skipped {
				total.Skipped[reason] += count
			}
			if i == 0 {
				total.OtherNames = tally.OtherNames
			}
			if err != nil {
				return total, err
			}
		}
		return total, nil
	}
}

// rollout is whom and what the settings allow a run to learn from.
type rollout struct {
	// allowed is nil if everyone is.
	allowed  map[string]bool
	earliest time.Time
}

func rolloutOf(settings *config.Settings) (rollout, error) {
	allowed, err := allowlistOf(settings.Schedule)
	if err != nil {
		return rollout{}, fault.Input("%w", err)
	}
	earliest, err := settings.Schedule.Earliest(settings.Zone)
	if err != nil {
		return rollout{}, fault.Input("%w", err)
	}
	return rollout{allowed: allowed, earliest: earliest}, nil
}

func (r rollout) allows(farmer string) bool { return r.allowed == nil || r.allowed[farmer] }

func (r rollout) applyTo(read reading) reading {
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		skipped := map[string]int{}
		tally, err := read(ctx, func(turn schema.Turn) error {
			switch {
			case !r.allows(turn.Farmer):
				skipped[skipNotAllowed]++
			case turn.Time.Before(r.earliest):
				skipped[skipTooEarly]++
			default:
				return yield(turn)
			}
			return nil
		})
		for reason, count := range skipped {
			if tally.Skipped == nil {
				tally.Skipped = map[string]int{}
			}
			tally.Skipped[reason] = count
			tally.Turns -= count
		}
		return tally, err
	}
}

package intake

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/schema"
)

// fromLangfuse decides which periods to read, and which turns to fetch by their ids.
func (in *Intake) fromLangfuse(ctx context.Context, request Request, rules rollout, now time.Time) (reading, error) {
	langfuse, err := langfuse.New(in.parts.Settings.Source)
	if err != nil {
		return nil, err
	}
	in.langfuse = langfuse
	query := request.Query(now, source.DefaultDays)
	if request.Until.IsZero() {
		query.Until = now
		in.quietSince = now.Add(-in.parts.Settings.Schedule.Quiet)
	}
	if len(query.Farmers) == 0 && len(rules.allowed) > 0 {
		query.Farmers = slices.Sorted(maps.Keys(rules.allowed))
	}
	query.From = later(query.From, rules.earliest)
	read := in.readPeriod(query)
	if request.IsScheduled() {
		read, err = in.sinceWatermark(ctx, query, rules)
		if err != nil {
			return nil, err
		}
	}
	if request.GoesOn() {
		if err := in.readDue(ctx, request.Farmers, rules); err != nil {
			return nil, err
		}
	}
	again := slices.Clone(request.Again)
	for _, due := range in.due {
		again = append(again, due...)
	}
	return in.thenByID(read, again), nil
}

func (in *Intake) readPeriod(query source.Query) reading {
	note := func(trace langfuse.Listed, v source.Verdict) {
		incomplete := slices.Contains([]string{source.SkipNoQuestion, source.SkipNoAnswer, source.SkipNoText}, v.Skip)
		in.seen.add(trace, incomplete)
	}
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		return in.langfuse.ReadNoting(ctx, query, note, yield)
	}
}

// thenByID reads, and then fetches those of the ids that the reading did not bring.
func (in *Intake) thenByID(read reading, ids []string) reading {
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		missing := map[string]bool{}
		for _, id := range ids {
			missing[id] = true
		}
		byID := func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
			return in.langfuse.ByID(ctx, slices.Sorted(maps.Keys(missing)), yield)
		}
		tally, err := inTurn(read, byID)(ctx, func(turn schema.Turn) error {
			delete(missing, turn.ID)
			return yield(turn)
		})
		in.keepDue(missing)
		return tally, err
	}
}

// sinceWatermark narrows the query of a first run to what is new. It adds the past of the farmers who
// are newly allowed, and the traces that have appeared behind the watermark.
func (in *Intake) sinceWatermark(ctx context.Context, first source.Query, rules rollout) (reading, error) {
	if err := in.placeWatermark(ctx, first, rules); err != nil {
		return nil, err
	}
	start := in.start
	recent := first
	recent.From = later(start.Through.Add(-in.parts.Settings.Schedule.Overlap), rules.earliest)
	readings := []reading{in.readPeriod(recent)}

	earlier := first
	earlier.Until = recent.From.Add(-time.Nanosecond)
	earlier.Farmers = slices.DeleteFunc(slices.Clone(first.Farmers), func(farmer string) bool {
		_, known := slices.BinarySearch(start.Allowed, nameOf(farmer))
		return known
	})
	nobodyIsNew := start.Everyone || (rules.allowed != nil && len(earlier.Farmers) == 0)
	if !nobodyIsNew && earlier.From.Before(earlier.Until) {
		readings = append(readings, in.readPeriod(earlier))
	}

	late := first
	late.From = later(start.LateFrom, rules.earliest)
	late.Until = earlier.Until
	if late.From.Before(late.Until) {
		readings = append(readings, in.readLate(late))
	}
	return in.advancing(inTurn(readings...), rules), nil
}

// advancing completes the next watermark from what the reading meets.
func (in *Intake) advancing(read reading, rules rollout) reading {
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		tally, err := read(ctx, func(turn schema.Turn) error {
			if turn.Time.After(in.start.Through) && rules.allows(turn.Farmer) {
				in.next.Volume[hourOf(turn.Time)]++
			}
			return yield(turn)
		})
		in.next.Volume = in.next.Volume.recent(in.next.Through)
		// By the traces and not by our clock, which may be ahead.
		in.next.LateFrom = later(in.start.LateFrom, in.seen.newest.Add(-maxLateness))
		return tally, err
	}
}

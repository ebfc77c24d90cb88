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
	queries := []source.Query{query}
	if request.IsScheduled() {
		queries, err = in.sinceWatermark(ctx, query, rules)
		if err != nil {
			return nil, err
		}
	}
	for i := range queries {
		if queries[i].From.Before(rules.earliest) {
			queries[i].From = rules.earliest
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
	return periodsThenIDs(langfuse, queries, again), nil
}

// periodsThenIDs reads the queries, and then fetches those of the ids that they did not bring.
func periodsThenIDs(langfuse *langfuse.Reader, queries []source.Query, ids []string) reading {
	unseen := map[string]bool{}
	for _, id := range ids {
		unseen[id] = true
	}
	var readings []reading
	for _, query := range queries {
		readings = append(readings, func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
			return langfuse.Read(ctx, query, func(turn schema.Turn) error {
				delete(unseen, turn.ID)
				return yield(turn)
			})
		})
	}
	readings = append(readings, func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		return langfuse.ByID(ctx, slices.Sorted(maps.Keys(unseen)), yield)
	})
	return inTurn(readings...)
}

// sinceWatermark narrows the query of a first run to what is new, and adds one for the farmers who are newly allowed.
func (in *Intake) sinceWatermark(ctx context.Context, first source.Query, rules rollout) ([]source.Query, error) {
	overlap := in.parts.Settings.Schedule.Overlap
	next := watermark{Through: first.Until, Everyone: rules.allowed == nil}
	for farmer := range rules.allowed {
		next.Allowed = append(next.Allowed, nameOf(farmer))
	}
	slices.Sort(next.Allowed)

	// Should a first run be cut short, the next must start where it did, not 30 days before itself.
	initial := next
	initial.Through = first.From.Add(overlap)
	start, err := readWatermark(ctx, in.parts, initial)
	if err != nil {
		return nil, err
	}
	in.start = &start
	in.next = &next

	recent := first
	recent.From = start.Through.Add(-overlap)
	earlier := first
	earlier.Until = recent.From
	earlier.Farmers = slices.DeleteFunc(slices.Clone(first.Farmers), func(farmer string) bool {
		_, known := slices.BinarySearch(start.Allowed, nameOf(farmer))
		return known
	})
	nobodyIsNew := start.Everyone || (rules.allowed != nil && len(earlier.Farmers) == 0)
	if nobodyIsNew || !earlier.From.Before(earlier.Until) {
		return []source.Query{recent}, nil
	}
	return []source.Query{recent, earlier}, nil
}

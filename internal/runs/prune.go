package runs

import (
	"context"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
)

// Prunable returns the keys of the old records that can go. It leaves those of runs that never ended, and all that
// [ReadHealth] rests on: the latest run, the last success, and the last count of parked turns.
func Prunable(ctx context.Context, state store.State, isOld func(ended time.Time) bool) ([]store.Key, error) {
	past, err := List(ctx, state)
	if err != nil {
		return nil, err
	}
	learned := func(run Run) bool { return run.Learns() && !isFuture(run.Started) }
	needed := []int{
		slices.IndexFunc(past, learned),
		slices.IndexFunc(past, func(run Run) bool { return learned(run) && run.Ending == Done }),
		slices.IndexFunc(past, func(run Run) bool { return run.ParkedInAll != nil }),
	}
	var keys []store.Key
	for i, run := range past {
		if run.Ending != Unfinished && isOld(run.Ended) && !slices.Contains(needed, i) {
			keys = append(keys, store.Key{Kind: kindRun, Name: run.ID})
		}
	}
	return keys, nil
}

package runs

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
)

// The records of the writer's held proposals, and of the intake's watermarks.
const (
	kindHeld      store.Kind = "held"
	kindWatermark store.Kind = "watermark"
)

// Health is what the store says of the job as a whole. A time is zero if there is no such thing.
type Health struct {
	// Latest is the newest run that learns, or nil, and LastSuccess the end of the newest that was done.
	Latest      *Run
	LastSuccess time.Time
	Parked      int
	Held        int
	OldestHeld  time.Time
	// Watermark is the furthest that Langfuse has been read.
	Watermark time.Time
}

// ReadHealth writes nothing.
func ReadHealth(ctx context.Context, state store.State) (Health, error) {
	past, err := List(ctx, state)
	if err != nil {
		return Health{}, err
	}
	var health Health
	health.noteRuns(past)
	blocked, err := blockedTurns(ctx, state, isListed(past))
	if err != nil {
		return Health{}, err
	}
	health.Parked, err = CountParked(ctx, state, blocked)
	if err != nil {
		return Health{}, err
	}
	if err := state.ScanRecords(ctx, kindHeld, "", health.noteHeld); err != nil {
		return Health{}, err
	}
	err = state.ScanRecords(ctx, kindWatermark, "", health.noteWatermark)
	return health, err
}

func (h *Health) noteRuns(newestFirst []Run) {
	for _, run := range newestFirst {
		if !run.Learns() || isFuture(run.Started) {
			continue
		}
		if h.Latest == nil {
			h.Latest = &run
		}
		if run.Ending == Done {
			h.LastSuccess = run.Ended
			return
		}
	}
}

func (h *Health) noteHeld(record store.Record) error {
	held, err := store.Decode[struct{ Since time.Time }](record)
	h.Held++
	if h.OldestHeld.IsZero() || held.Since.Before(h.OldestHeld) {
		h.OldestHeld = held.Since
	}
	return err
}

func (h *Health) noteWatermark(record store.Record) error {
	mark, err := store.Decode[struct{ Through time.Time }](record)
	if mark.Through.After(h.Watermark) && !isFuture(mark.Through) {
		h.Watermark = mark.Through
	}
	return err
}

// isFuture knows the work of a clock that was ahead, which would silence every alert until its time came.
func isFuture(t time.Time) bool { return time.Until(t) > time.Hour }

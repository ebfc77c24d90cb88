package writer

import (
	"context"
	"errors"
	"sync"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// appliedRun lists a dry run among the runs as it is written, so that it can be found and reverted.
// It counts the steps that are in the store, so its counts are true however many tries they took.
type appliedRun struct {
	mu  sync.Mutex
	run runs.Run
	// stopPulse is nil until the record is stored.
	stopPulse func()
}

func (a *appliedRun) current() runs.Run {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.run.Clone()
}

// plan counts a farmer's turns as left, until [appliedRun.written] says otherwise.
func (a *appliedRun) plan(farmer farmerPlan) {
	a.run.ID = farmer.RunID
	a.run.Model = farmer.Model
	a.run.PromptHash = farmer.PromptHash
	for _, st := range farmer.batches() {
		a.run.TurnsRead += len(st.Turns)
		a.run.TurnsNew += len(st.Turns)
		a.run.TurnsLeft += len(st.Turns)
	}
}

// written counts the steps of a farmer that have reached the store, from one of them on.
func (a *appliedRun) written(steps []step, from int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if from == 0 && len(steps) > 0 {
		a.run.Farmers++
	}
	for _, st := range steps[from:] {
		a.run.TurnsLeft -= len(st.Turns)
	}
}

func (a *appliedRun) count(results []schema.Result) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.run.Count(results)
}

// beginRecord stores the record, unless there is nothing to write and no earlier try to complete.
func (w *Writer) beginRecord(ctx context.Context, a *appliedRun, anyDue bool) error {
	if a.run.ID == "" {
		return nil
	}
	earlier, found, err := runs.Find(ctx, w.parts.Store, a.run.ID)
	if err != nil {
		return err
	}
	wasCutShort := found && earlier.Ending != runs.Done && earlier.Reverted.IsZero()
	if !anyDue && !wasCutShort {
		return nil
	}
	a.run.Job = runs.JobApply
	a.run.Ending = runs.Unfinished
	a.run.Started = w.journal.Now()
	if found {
		a.run.Started = earlier.Started
	}
	if err := w.journal.Prepare(ctx); err != nil {
		return err
	}
	a.stopPulse, err = runs.KeepAlive(ctx, w.parts.Store, a.current)
	return err
}

// endRecord completes the record of an applying that ended with err, and returns its error.
func (w *Writer) endRecord(ctx context.Context, a *appliedRun, err error) error {
	if a.stopPulse == nil {
		return err
	}
	a.stopPulse()
	a.run.Ended = w.journal.Now()
	a.run.Ending = runs.EndingOf(err)
	switch {
	case err == nil:
	case errors.Is(err, ErrStale):
		a.run.Cause = "some farmers' memories changed after the plan was made"
	case errors.Is(err, ErrInUse):
		a.run.Cause = runs.CauseInUse
	case ctx.Err() != nil:
		a.run.Cause = runs.CauseInterrupted
	default:
		a.run.Cause = runs.CauseOf(err)
	}
	return errors.Join(err, runs.Save(context.WithoutCancel(ctx), w.parts.Store, a.run))
}

// stepsMarked counts the first steps whose turns are marked as this run's. It is for a farmer who has changed since.
func (s *Session) stepsMarked(ctx context.Context, plan farmerPlan) (int, error) {
	for i, st := range plan.batches() {
		if len(st.Turns) == 0 {
			return i, nil
		}
		if err := s.readMarks(ctx, st.Turns[:1]); err != nil {
			return 0, err
		}
		mark, marked := s.marks[st.Turns[0].ID]
		if !marked || mark.RunID != plan.RunID || mark.State == journal.TurnPending {
			return i, nil
		}
	}
	return len(plan.batches()), nil
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/writer"
)

// Revert undoes a run, for one farmer or with "" for all, and makes its turns due. It can be repeated.
// It refuses a run that is still going, and undoing nothing is an error.
func (e *Engine) Revert(ctx context.Context, runID, farmer string, dryRun bool) ([]writer.Reverted, error) {
	record, recorded, err := runs.Find(ctx, e.parts.Store, runID)
	if err != nil {
		return nil, err
	}
	if err := e.refuseIfGoing(ctx, record); err != nil {
		return nil, interruptedOr(ctx, err)
	}
	farmers, err := e.parts.Writer.WrittenBy(ctx, runID, farmer)
	if err != nil {
		return nil, err
	}
	if len(farmers) == 0 && !recorded {
		return nil, fault.Input("the store has nothing of a run %q; see runs", runID)
	}
	var all []writer.Reverted
	inUse := 0
	for _, farmer := range farmers {
		reverted, err := e.revertFarmer(ctx, runID, farmer, dryRun)
		switch {
		case errors.Is(err, writer.ErrInUse):
			inUse++
		case err != nil:
			return all, interruptedOr(ctx, err)
		default:
			all = append(all, reverted)
		}
	}
	if inUse > 0 {
		return all, fmt.Errorf("%s left out: %w", text.Count(inUse, "farmer"), writer.ErrInUse)
	}
	if err := shortfall(runID, all); err != nil {
		return all, err
	}
	if !recorded || dryRun || farmer != "" {
		return all, nil
	}
	record.Reverted = e.parts.Now().UTC()
	return all, runs.Save(ctx, e.parts.Store, record)
}

func (e *Engine) refuseIfGoing(ctx context.Context, record runs.Run) error {
	if record.Ending != runs.Unfinished {
		return nil
	}
	alive, err := runs.IsAlive(ctx, e.parts.Store, record)
	if err != nil {
		return err
	}
	if alive {
		return fault.Input("run %s is still going; stop it or let it end, then revert it", record.ID)
	}
	_, err = intake.ListOf(e.intake, record.ID).Share(ctx, 0)
	if errors.Is(err, intake.ErrNoList) {
		return nil
	}
	if err != nil {
		return err
	}
	return fault.Input("run %s is still going on workers; let it end, or stop it with temporal workflow cancel, then revert it. "+
		"If its workflow was terminated, the schedule's next run frees it", record.ID)
}

// shortfall says why a revert leaves the store as it was, or part of the run in it.
func shortfall(runID string, all []writer.Reverted) error {
	undone := 0
	kept := 0
	steps := map[string]bool{}
	for _, reverted := range all {
		undone += len(reverted.Removed) + len(reverted.Restored) + len(reverted.Fields) + len(reverted.Turns) + reverted.Marks
		kept += len(reverted.Kept) + len(reverted.KeptFields)
		blockers := reverted.BlockedBy
		if slices.Contains(blockers, writer.BlockedByStaff) { // his version would keep the later runs too
			blockers = []string{writer.BlockedByStaff}
		}
		for _, blocker := range blockers {
			steps[stepPast(blocker)] = true
		}
	}
	next := cmp.Or(strings.Join(slices.Sorted(maps.Keys(steps)), "; "), "use correct or forget")
	switch {
	case undone > 0:
		return nil
	case len(steps) == 1 && steps[stepPast(writer.BlockedByRetention)]:
		return fault.Input("nothing of run %s can be undone: %s", runID, next)
	case kept > 0:
		return fault.Input("nothing of run %s can be undone, since later work builds on it: %s", runID, next)
	}
	return fault.Input("there is nothing of run %s to undo: it wrote nothing here, was reverted already, or retain has removed it", runID)
}

func stepPast(blocker string) string {
	switch blocker {
	case writer.BlockedByStaff:
		return "a person has changed it, so use correct or forget"
	case writer.BlockedByRetention:
		return "retain has removed part of it, so use correct or forget"
	case writer.BlockedByWish:
		return "decide the farmer's wish to forget first, in held list"
	}
	return "revert run " + blocker + " first"
}

func (e *Engine) revertFarmer(ctx context.Context, runID, farmer string, dryRun bool) (writer.Reverted, error) {
	planned, err := e.parts.Writer.Revert(ctx, runID, farmer, true)
	if err != nil || dryRun {
		return planned, err
	}
	// Due first: a turn that is pending but not due would never be fetched again.
	if err := intake.MakeDue(ctx, e.parts.Store, farmer, planned.Turns); err != nil {
		return writer.Reverted{}, err
	}
	return e.parts.Writer.Revert(ctx, runID, farmer, false)
}

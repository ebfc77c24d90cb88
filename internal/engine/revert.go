package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/writer"
)

// Revert undoes a run, for one farmer or with "" for all, and makes its turns due. It can be repeated.
func (e *Engine) Revert(ctx context.Context, runID, farmer string, dryRun bool) ([]writer.Reverted, error) {
	record, recorded, err := runs.Find(ctx, e.parts.Store, runID)
	if err != nil {
		return nil, err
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
	if !recorded || dryRun || farmer != "" || len(all) == 0 {
		return all, nil
	}
	record.Reverted = e.parts.Now().UTC()
	return all, runs.Save(ctx, e.parts.Store, record)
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

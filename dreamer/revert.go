package dreamer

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

// Revert undoes a run, for one farmer or with "" for all: see [writer.Writer.Revert]. The next run
// reads its turns again, wherever the watermark stands. It can be run again after an error.
func (d *Dreamer) Revert(ctx context.Context, runID, farmer string, dryRun bool) ([]writer.Reverted, error) {
	db := d.services.Store
	record, recorded, err := runs.Find(ctx, db, runID)
	if err != nil {
		return nil, err
	}
	farmers, err := d.writer.WrittenBy(ctx, runID, farmer)
	if err != nil {
		return nil, err
	}
	if len(farmers) == 0 && !recorded {
		return nil, fault.Input("the store has nothing of a run %q; see runs", runID)
	}
	var all []writer.Reverted
	inUse := 0
	for _, farmer := range farmers {
		reverted, err := d.writer.Revert(ctx, runID, farmer, true)
		if err == nil && !dryRun {
			// Due first: a turn that is pending but not due would never be fetched again.
			if err = intake.MakeDue(ctx, db, farmer, reverted.Turns); err == nil {
				reverted, err = d.writer.Revert(ctx, runID, farmer, false)
			}
		}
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
	if record.Reverted = d.services.Now().UTC(); recorded && !dryRun && farmer == "" && len(all) > 0 {
		return all, runs.Save(ctx, db, record)
	}
	return all, nil
}

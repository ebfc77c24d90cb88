package dreamer

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// outagesBeforeStopping is how many batches in a row may meet an outage before the run gives up on all farmers.
const outagesBeforeStopping = 3

func (r *run) halted(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stopped != nil || ctx.Err() != nil
}

// noteBatch keeps count of outages, so that a service that is down stops the run instead of failing each farmer in turn.
func (r *run) noteBatch(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.stopped != nil:
	case errors.Is(err, llm.ErrBudgetSpent):
		r.stopped = fault.Partial("%v; run again to go on", llm.ErrBudgetSpent)
	case errors.Is(err, errTimeSpent):
		r.stopped = fault.Partial("%v; run again to go on", errTimeSpent)
	case errors.Is(err, llm.ErrRefused), errors.Is(err, fault.ErrInput):
		r.stopped = fault.Input("%v", err)
	case errors.Is(err, retry.ErrUnavailable):
		if r.outages++; r.outages >= outagesBeforeStopping || r.options.Part != nil {
			r.stopped = fault.Partial("stopped early: %w; run again when it is back", err)
		}
	default:
		r.outages = 0
	}
}

func (r *run) finish(ctx context.Context, report FarmerReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	r.summary.add(report)
	for _, result := range report.Results {
		if result.Outcome != schema.Accepted {
			r.record.Reasons[string(result.Code)]++
		}
	}
	log := r.options.Log.With("farmer", r.services.Settings.Pseudonym(report.Farmer))
	switch err := report.Err; {
	case err != nil && ctx.Err() != nil:
		r.cutShort = true
	case err == nil:
		log.Debug("done", "turns_new", report.TurnsNew, "turns_left", report.TurnsLeft, "proposals", len(report.Results))
	case errors.Is(err, writer.ErrInUse):
		r.summary.FarmersInUse++
		log.Warn("skipped: the farmer is in use by another run or command")
	case errors.Is(err, retry.ErrUnavailable), errors.Is(err, fault.ErrInput): // it would be the same for every farmer
		r.stopped = err
	default:
		log.Error("failed", "error", err)
		if r.failed == nil {
			r.failed = err
		}
	}
	if r.options.Report != nil {
		r.options.Report(report)
	}
}

func (r *run) outcome(ctx context.Context, farmers int) error {
	s := r.summary
	switch {
	case r.stopped != nil && (r.failed == nil || !errors.Is(r.stopped, fault.ErrPartial)):
		return r.stopped
	case r.failed != nil:
		return r.failed
	case ctx.Err() != nil && (r.done < farmers || s.TurnsLeft > 0 || r.cutShort):
		return interruptedOr(ctx, nil)
	case s.Blocked > 0:
		return fault.Partial("%s could not be checked; the next run reads them again unless they are parked: see backlog", text.Count(s.TurnsLeft, "turn"))
	case s.FarmersInUse > 0:
		return fault.Partial("%s skipped: in use by another run or command; run again when it has finished", text.Count(s.FarmersInUse, "farmer"))
	}
	return nil
}

// graver returns the error of the work, unless that only says to run again and the bookkeeping after it failed.
func graver(work, after error) error {
	if after != nil && (work == nil || errors.Is(work, fault.ErrPartial)) {
		return after
	}
	return work
}

func interruptedOr(ctx context.Context, err error) error {
	if errors.Is(context.Cause(ctx), errTimeSpent) {
		return fault.Partial("%v; run again to go on", errTimeSpent)
	}
	if ctx.Err() != nil {
		return fault.Partial("interrupted; nothing is lost, run again to go on")
	}
	return err
}

package engine

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/writer"
)

func (r *run) halted(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stopped != nil || ctx.Err() != nil
}

// isRefusal reports whether a setting is at fault, so that every farmer would meet the same error.
func isRefusal(err error) bool {
	return errors.Is(err, llm.ErrRefused) || errors.Is(err, fault.ErrInput)
}

// noteBatch stops the run if a batch's problem, which may be nil, calls for that.
func (r *run) noteBatch(problem error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped != nil {
		return
	}
	switch {
	case errors.Is(problem, llm.ErrBudgetSpent):
		r.stopped = fault.Partial("%v; run again to go on", llm.ErrBudgetSpent)
	case errors.Is(problem, errTimeSpent):
		r.stopped = fault.Partial("%v; run again to go on", errTimeSpent)
	case isRefusal(problem):
		r.stopped = fault.Input("%v", problem)
	case errors.Is(problem, retry.ErrUnavailable):
		r.lastOutage = problem
		r.outages.Met()
		if r.outages.StopRun() {
			r.stopped = fault.Partial("stopped early: %w; run again when it is back", problem)
		}
	default:
		r.outages.Answered()
	}
}

// noteFarmer counts and reports a farmer whose work is over.
func (r *run) noteFarmer(ctx context.Context, report FarmerReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.farmersDone++
	r.result.TurnsNew += report.TurnsNew
	r.result.TurnsLeft += report.TurnsLeft
	r.result.Count(report.Results)
	log := r.job.Log.With("farmer", r.parts.Settings.Pseudonym(report.Farmer))
	err := report.Err
	switch {
	case err == nil:
		log.Debug("done", "turns_new", report.TurnsNew, "turns_left", report.TurnsLeft, "proposals", len(report.Results))
	case ctx.Err() != nil:
		r.cutShort = true
	case errors.Is(err, writer.ErrInUse):
		r.result.FarmersInUse++
		log.Warn("skipped: the farmer is in use by another run or command")
	case errors.Is(err, retry.ErrUnavailable), errors.Is(err, fault.ErrInput): // it would be the same for every farmer
		r.stopped = err
	default:
		log.Error("failed", "error", err)
		if r.failed == nil {
			r.failed = err
		}
	}
	if r.job.Report != nil {
		r.job.Report(report)
	}
}

// outcome returns the error of a run over that many farmers, once none is in hand.
func (r *run) outcome(ctx context.Context, farmers int) error {
	if err := worseError(r.stopped, r.failed); err != nil {
		return err
	}
	result := r.result
	switch {
	case ctx.Err() != nil && (r.farmersDone < farmers || result.TurnsLeft > 0 || r.cutShort):
		return interruptedOr(ctx, nil)
	case result.Blocked > 0:
		return fault.Partial("%s could not be checked; the next run reads them again unless they are parked: see backlog",
			text.Count(result.TurnsLeft, "turn"))
	case result.FarmersInUse > 0:
		return fault.Partial("%s skipped: in use by another run or command; run again when it has finished",
			text.Count(result.FarmersInUse, "farmer"))
	}
	return nil
}

// worseError returns the first error, unless that is nil or only says to run again, and there is a second.
func worseError(first, second error) error {
	if second != nil && (first == nil || errors.Is(first, fault.ErrPartial)) {
		return second
	}
	return first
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

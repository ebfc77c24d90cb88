package engine

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/writer"
)

// safeError carries words for the run's record, which must hold nothing that a farmer or a server wrote.
type safeError struct {
	error
	cause string
}

func (e safeError) Unwrap() error { return e.error }

func because(cause string, err error) error { return safeError{error: err, cause: cause} }

func spentError(budget error) error {
	return because(budget.Error(), fault.Partial("%v; run again to go on", budget))
}

const causeOutage = "the model or the embedder was down"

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
	if problem == nil {
		r.result.Batches++
	}
	if r.stopped != nil {
		return
	}
	switch {
	case errors.Is(problem, llm.ErrBudgetSpent):
		r.stopped = spentError(llm.ErrBudgetSpent)
	case errors.Is(problem, errTimeSpent):
		r.stopped = spentError(errTimeSpent)
	case isRefusal(problem):
		r.stopped = because("the model or the embedder refused its key or settings; see doctor", fault.Input("%v", problem))
	case errors.Is(problem, retry.ErrUnavailable):
		r.lastOutage = problem
		r.result.Outage = true
		r.outages.Met()
		if r.outages.StopRun() {
			r.stopped = because(causeOutage, fault.Partial("stopped early: %w; run again when it is back", problem))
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
	r.publish()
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
	case result.Parked > 0:
		return because("the model's answers were unusable, and turns were parked", fault.Partial(
			"%s could not be checked, and %d of them are parked: see backlog, mend the cause, then run --retry-rejected",
			text.Count(result.TurnsLeft, "turn"), result.Parked))
	case result.Blocked > 0:
		cause := "the model's answers were unusable for some turns"
		if result.Outage {
			cause = causeOutage
		}
		if r.relearns() {
			return because(cause, fault.Partial("the model failed for some farmers, who are left as they were; relearn them again"))
		}
		return because(cause, fault.Partial(
			"%s could not be checked; the next run reads them again unless they are parked: see backlog",
			text.Count(result.TurnsLeft, "turn")))
	case result.FarmersInUse > 0:
		return because(runs.CauseInUse, fault.Partial("%s skipped: in use by another run or command; run again when it has finished",
			text.Count(result.FarmersInUse, "farmer")))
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
		return spentError(errTimeSpent)
	}
	if ctx.Err() != nil {
		return because(runs.CauseInterrupted, fault.Partial("interrupted; nothing is lost, run again to go on"))
	}
	return err
}

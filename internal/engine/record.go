package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/runs"
)

// probeTimeout keeps an embedder that is down from delaying the error of a run that has failed already.
const probeTimeout = 10 * time.Second

// open checks that the run can start, and records it if the store exists.
func (r *run) open(ctx context.Context, mustPass func(Job) error) error {
	if err := mustPass(r.job); err != nil {
		r.result.Cause = "it could not start: " + err.Error() // our own words, about options alone
		return err
	}
	if err := r.parts.Fit.CheckEmbedder(ctx); err != nil {
		r.result.Cause = "it could not start: the embedder is out of reach, or does not fit the store; see doctor"
		return interruptedOr(ctx, err)
	}
	if r.job.DryRun {
		return nil
	}
	described, err := r.parts.Store.Describe(ctx)
	if err != nil || !described.Exists {
		return interruptedOr(ctx, err)
	}
	if err := r.parts.Fit.Prepare(ctx); err != nil {
		return interruptedOr(ctx, err)
	}
	return interruptedOr(ctx, r.record(ctx))
}

// start comes before a farmer's first batch. It proves the embedder before any model call is paid
// for, and records the run before it writes, so that even one that is killed can be reverted.
func (r *run) start(ctx context.Context, oldest time.Time) error {
	if err := r.parts.Fit.ProbeEmbedder(ctx); err != nil {
		return err
	}
	lag := r.parts.Now().Sub(oldest).Round(time.Second)
	r.mu.Lock()
	r.result.LagSeconds = max(r.result.LagSeconds, lag.Seconds())
	r.mu.Unlock()
	return r.record(ctx)
}

// record stores the run's record, once, and keeps it current until [run.end].
func (r *run) record(ctx context.Context) (err error) {
	r.recording.Lock()
	defer r.recording.Unlock()
	if r.recorded || r.job.DryRun {
		return nil
	}
	r.stopPulse, err = runs.KeepAlive(ctx, r.parts.Store, r.progress)
	r.recorded = err == nil
	return err
}

// publish makes the result so far what a pulse saves. Only who may read the result may call it.
func (r *run) publish() {
	record := r.result.Clone()
	usage := r.budget.meter.Usage()
	record.ModelCalls = usage.Calls
	record.PromptTokens = usage.PromptTokens
	record.CompletionTokens = usage.CompletionTokens
	r.published.Store(&record)
}

func (r *run) progress() runs.Run { return *r.published.Load() }

// end completes the record of a run that ended with err, and returns the run's error.
func (r *run) end(ctx context.Context, err error) error {
	if r.stopPulse != nil {
		r.stopPulse()
	}
	r.result.Ended = r.parts.Now().UTC()
	r.result.Ending = runs.EndingOf(err)
	r.result.Cause = r.causeOf(ctx, err)
	if r.job.DryRun {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if unsaved := r.finish(ctx, err); err == nil || r.result.Ending == runs.Partial {
		err = worseError(err, unsaved)
	}
	if r.job.MetricsFile == "" {
		return err
	}
	if failed := telemetry.WriteFile(ctx, r.job.MetricsFile, r.parts.Store, r.result.Run); failed != nil {
		return worseError(err, fmt.Errorf("write --metrics-file: %w", failed))
	}
	return err
}

func (r *run) causeOf(ctx context.Context, err error) string {
	told, isTold := errors.AsType[safeError](err)
	switch {
	case err == nil:
		return ""
	case isTold:
		return told.cause
	case ctx.Err() != nil:
		return runs.CauseInterrupted
	}
	return cmp.Or(r.result.Cause, runs.CauseOf(err))
}

// finish stores the final record, in a new store if need be.
func (r *run) finish(ctx context.Context, ended error) error {
	if !r.recorded {
		ready, err := r.readyStore(ctx, ended)
		if err != nil || !ready {
			return err
		}
	}
	return runs.Finish(ctx, r.parts.Store, &r.result.Run)
}

func (r *run) readyStore(ctx context.Context, ended error) (ready bool, err error) {
	described, err := r.parts.Store.Describe(ctx)
	if err != nil {
		return false, err
	}
	if described.Exists { // whether or not the embedder fits it
		return true, r.parts.Store.Create(ctx, described.Dimension)
	}
	// A new store is bound to its embedder's size, so settings that are still being written must not make one.
	if errors.Is(ended, fault.ErrInput) && !r.parts.Settings.Embedder.IsSet() {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := r.parts.Fit.ProbeEmbedder(ctx); err != nil {
		return false, err
	}
	return true, r.parts.Fit.Prepare(ctx)
}

package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/runs"
)

// start comes before a farmer's first batch. It proves the embedder before any model call is paid
// for, and records the run before it writes, so that even one that is killed can be reverted.
func (r *run) start(ctx context.Context, oldest time.Time) error {
	if err := r.parts.Fit.ProbeEmbedder(ctx); err != nil {
		return err
	}
	lag := r.parts.Now().Sub(oldest).Round(time.Second)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.LagSeconds = max(r.result.LagSeconds, lag.Seconds())
	if r.recorded || r.job.DryRun {
		return nil
	}
	if err := runs.Save(ctx, r.parts.Store, r.result.Run); err != nil {
		return err
	}
	r.recorded = true
	return nil
}

// end completes the record of a run that ended with err, and returns the run's error. A run that
// found nothing to do leaves no record, since it must change nothing.
func (r *run) end(ctx context.Context, err error) error {
	r.result.Ended = r.parts.Now().UTC()
	r.result.Ending = runs.EndingOf(err)
	if r.job.DryRun {
		return err
	}
	if r.recorded || (r.result.Ending == runs.Failed && r.isUnattended(ctx)) {
		err = worseError(err, runs.Save(context.WithoutCancel(ctx), r.parts.Store, r.result.Run))
	}
	if r.job.MetricsFile == "" {
		return err
	}
	if failed := telemetry.WriteFile(r.job.MetricsFile, r.result.Run); failed != nil {
		return worseError(err, fmt.Errorf("write --metrics-file: %w", failed))
	}
	return err
}

// isUnattended reports whether this is a scheduled run on a store that has had runs. Its failure is
// recorded even if it learned nothing: no one is watching, and alerts read the last record.
func (r *run) isUnattended(ctx context.Context) bool {
	if !r.job.IsScheduled() || !r.parts.Settings.Source.IsSet() {
		return false
	}
	earlier, err := runs.List(ctx, r.parts.Store)
	return err == nil && len(earlier) > 0
}

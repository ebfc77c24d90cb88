package dreamer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/runs"
)

// start comes before a farmer's first batch. It proves the embedder before any model call is paid
// for, and records the run before it writes, so that even one that is killed can be reverted.
func (r *run) start(ctx context.Context, oldest time.Time) error {
	if err := r.services.Fit().ProbeEmbedder(ctx); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record.LagSeconds = max(r.record.LagSeconds, r.services.Now().Sub(oldest).Round(time.Second).Seconds())
	if r.recorded || r.options.DryRun || r.options.Part != nil {
		return nil
	}
	err := runs.Save(ctx, r.services.Store, r.record)
	r.recorded = err == nil
	return err
}

// end completes the record of a run that ended with err, and returns the run's error. A run that
// found nothing to do leaves no record, since it must change nothing.
func (r *run) end(ctx context.Context, err error) error {
	s, record := r.summary, r.record
	record.Ended, record.Ending = r.services.Now().UTC(), runs.Failed
	if err == nil {
		record.Ending = runs.Done
	} else if errors.Is(err, ErrPartial) {
		record.Ending = runs.Partial
	}
	record.Farmers, record.TurnsRead, record.TurnsNew, record.TurnsLeft = s.Farmers, s.TurnsRead, s.TurnsNew, s.TurnsLeft
	record.Accepted, record.Rejected, record.Held, record.Blocked = s.Accepted, s.Rejected, s.Held, s.Blocked
	record.ModelCalls, record.PromptTokens, record.CompletionTokens = s.ModelCalls, s.PromptTokens, s.CompletionTokens
	if r.recorded || (record.Ending == runs.Failed && r.isScheduled(ctx)) {
		err = graver(err, runs.Save(context.WithoutCancel(ctx), r.services.Store, record))
	}
	if path := r.options.MetricsFile; path != "" && !r.options.DryRun {
		if failed := telemetry.WriteFile(path, record); failed != nil {
			err = graver(err, fmt.Errorf("write --metrics-file: %w", failed))
		}
	}
	return err
}

// isScheduled reports whether this is a plain run from Langfuse on a store that has had runs. Its
// failure is recorded even if it learned nothing: no one is watching, and alerts read the last record.
func (r *run) isScheduled(ctx context.Context) bool {
	o := r.options
	if o.DryRun || o.Part != nil || o.TurnsFile != "" || o.Turns != nil || len(o.Farmers) > 0 || o.Days > 0 || !o.Until.IsZero() || !r.services.Settings.Source.IsSet() {
		return false
	}
	earlier, err := runs.List(ctx, r.services.Store)
	return err == nil && len(earlier) > 0
}

package temporal

import (
	"context"
	"log/slog"

	"go.temporal.io/sdk/activity"

	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/runs"
)

// activities hand the engine's three steps what a history holds, and keep out of it what it must not hold.
// Each can be repeated, from any point and on any worker.
type activities struct {
	engine  *engine.Engine
	metrics *telemetry.Metrics
	log     *slog.Logger
}

// forEngine leaves out the budgets: they are the whole run's, so the workflow keeps them.
func (j Job) forEngine(log *slog.Logger) engine.Job {
	return engine.Job{
		Proposer:  propose.Kind(j.Proposer),
		BatchSize: j.BatchSize,
		Force:     j.Force,
		Log:       log,
	}
}

func (a *activities) divide(ctx context.Context, job Job) (list, error) {
	// The budgets bound a Langfuse that hangs, and decide who goes first.
	whole := job.forEngine(a.log)
	whole.MaxDuration = job.MaxDuration
	whole.MaxCalls = job.MaxCalls
	divided, err := a.engine.Divide(ctx, whole)
	return list{RunID: divided.Run.ID, Shares: divided.Shares, Collapsed: divided.Run.Collapsed}, err
}

func (a *activities) learn(ctx context.Context, t task) (learned, error) {
	attempt := engine.Attempt{RunID: t.RunID, Share: t.Share, IsRetry: activity.GetInfo(ctx).Attempt > 1}
	result, err := a.engine.Learn(ctx, t.Job.forEngine(a.log.With("run", t.RunID)), attempt)
	a.metrics.Worked(result.Work)
	return learned{Calls: result.Calls, Outage: result.Outage}, err
}

func (a *activities) close(ctx context.Context, p progress) (Outcome, error) {
	run, err := a.engine.Close(ctx, engine.Closing{
		RunID:  p.RunID,
		Shares: p.Shares,
		Begun:  p.Begun,
		Failed: p.Failed != "",
		Cause:  sentences[p.whyNotDone()],
	})
	if err != nil {
		return Outcome{}, err
	}
	a.log.Info("run ended", "run", run.ID, "ending", run.Ending,
		"turns_new", run.TurnsNew, "turns_left", run.TurnsLeft, "model_calls", run.ModelCalls)
	outcome := Outcome{Run: run}
	outcome.Reasons = nil // those of format 1 may be a judge's words
	if run.Ending != runs.Done {
		outcome.Why = sentences[p.whyNotDone()]
	}
	return outcome, nil
}

package temporal

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
)

const (
	// drainTime is what the farmers in hand get to finish, and stopTime what their last writes get too.
	// Both are under the 30 seconds that Kubernetes allows after SIGTERM.
	drainTime = 20 * time.Second
	stopTime  = 28 * time.Second
	// attemptsOnFailure is for an error of no known kind, whose retries may cost model calls.
	attemptsOnFailure = 3
	beatsPerTimeout   = 4
)

// Work takes tasks, at most concurrency at once, until ctx ends. Then it drains and returns nil.
func (c *Client) Work(ctx context.Context, e *engine.Engine, concurrency int, metrics *telemetry.Metrics) error {
	fatal := make(chan error, 1)
	w := worker.New(c.sdk, c.settings.TaskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: concurrency,
		WorkerStopTimeout:                  stopTime,
		OnFatalError:                       func(err error) { fatal <- err },
		// A busy machine must not pass for a deadlock.
		DeadlockDetectionTimeout: 5 * time.Second,
	})
	register(w, &activities{engine: e, metrics: metrics, log: c.log})
	if err := w.Start(); err != nil {
		return c.explain(err)
	}
	select {
	case err := <-fatal: // the worker stops itself
		return c.explain(err)
	case <-ctx.Done():
		c.log.Info("stopping, after the farmers in hand")
		w.Stop()
		return nil
	}
}

type registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
	RegisterActivityWithOptions(any, activity.RegisterOptions)
}

func register(r registry, a *activities) {
	r.RegisterWorkflowWithOptions(nightly, workflow.RegisterOptions{Name: workflowName})
	r.RegisterActivityWithOptions(guarded(a.divide, a.log), activity.RegisterOptions{Name: divideActivity})
	r.RegisterActivityWithOptions(guarded(a.learn, a.log), activity.RegisterOptions{Name: learnActivity})
	r.RegisterActivityWithOptions(guarded(a.close, a.log), activity.RegisterOptions{Name: closeActivity})
}

type activityFunc[In, Out any] = func(context.Context, In) (Out, error)

// guarded gives an activity its heartbeat and its drain, and lets only the cause of its error out.
func guarded[In, Out any](do activityFunc[In, Out], log *slog.Logger) activityFunc[In, Out] {
	return func(ctx context.Context, input In) (Out, error) {
		working, stop := context.WithCancel(ctx)
		beaten := make(chan struct{})
		go func() {
			defer close(beaten)
			beat(working, stop)
		}()
		defer func() {
			stop()
			<-beaten
		}()
		output, err := do(working, input)
		if err == nil {
			return output, nil
		}
		if sdk.IsCanceledError(context.Cause(ctx)) {
			return output, context.Cause(ctx)
		}
		info := activity.GetInfo(ctx)
		why := causeOf(working, err)
		log.Warn("attempt failed", "activity", info.ActivityType.Name, "attempt", info.Attempt, "error", err)
		final := why == refused || why == noList || why == unread || (why == failed && info.Attempt >= attemptsOnFailure)
		return output, why.failure(final)
	}
}

// beat says that the activity lives until ctx ends, and ends it if it outlasts the worker's drain.
func beat(ctx context.Context, stop func()) {
	ticks := time.NewTicker(cmp.Or(activity.GetInfo(ctx).HeartbeatTimeout, heartbeatTimeout) / beatsPerTimeout)
	defer ticks.Stop()
	stopping := activity.GetWorkerStopChannel(ctx)
	var drained <-chan time.Time
	for {
		select {
		case <-ticks.C:
			activity.RecordHeartbeat(ctx)
		case <-stopping:
			stopping = nil
			drained = time.After(drainTime)
		case <-drained:
			stop()
		case <-ctx.Done():
			return
		}
	}
}

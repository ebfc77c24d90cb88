package temporal

import (
	"cmp"
	"errors"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/runs"
)

// These names are stored in schedules and histories.
const (
	workflowName   = "dreamer.run"
	divideActivity = "dreamer.divide"
	learnActivity  = "dreamer.learn"
	closeActivity  = "dreamer.close"
)

const (
	// maxInFlight stays well under the 2,000 pending activities that Temporal allows a workflow.
	maxInFlight = 1000
	// farmersPerHistory keeps a history, at six events a farmer, under the 10,240 at which Temporal warns.
	farmersPerHistory = 1000
	heartbeatTimeout  = 30 * time.Second
	// activityTimeout is long because heartbeats, not this, notice a dead worker.
	activityTimeout = 24 * time.Hour
	// attempts wait seven minutes in all, which outlasts the lease of a worker killed on another host.
	attempts = 12
)

// Job is what a schedule asks of each run.
type Job struct {
	Proposer  dreamer.Proposer `json:"proposer"`
	BatchSize int              `json:"batch_size,omitempty"`
	Force     bool             `json:"force,omitempty"`
	// InFlight bounds the farmers in hand on all workers together. Each makes one model request at a time.
	InFlight int `json:"concurrency"`
	// No farmer is begun after MaxCalls or MaxDuration, unless zero.
	MaxCalls    int           `json:"max_calls,omitempty"`
	MaxDuration time.Duration `json:"max_duration_ns,omitempty"`
	// Heartbeat, unless zero, is how long a worker may be silent before its farmers go to another.
	Heartbeat time.Duration `json:"heartbeat_ns,omitempty"`
}

// Outcome is how a run ended.
type Outcome struct {
	runs.Run
	// Why is set unless it is done.
	Why string `json:"why,omitempty"`
}

// progress is all that one history hands to the next.
type progress struct {
	Job
	list
	Started time.Time      `json:"started,omitzero"`
	Begun   int            `json:"begun,omitempty"`
	Calls   int            `json:"calls,omitempty"`
	Outages engine.Outages `json:"outages,omitempty"`
	// Stopped is why no more farmers are begun, and Failed a failure that running again may not mend.
	Stopped cause `json:"stopped,omitempty"`
	Failed  cause `json:"failed,omitempty"`
}

// list stands for a work list in the store.
type list struct {
	RunID     string `json:"run_id,omitempty"`
	Shares    int    `json:"shares,omitempty"`
	Collapsed bool   `json:"collapsed,omitempty"`
}

type task struct {
	Job   Job    `json:"job"`
	RunID string `json:"run_id"`
	Share int    `json:"share"`
}

type learned struct {
	Calls  int  `json:"calls,omitempty"`
	Outage bool `json:"outage,omitempty"`
}

func nightly(ctx workflow.Context, p progress) (Outcome, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: activityTimeout,
		HeartbeatTimeout:    cmp.Or(p.Heartbeat, heartbeatTimeout),
		WaitForCancellation: true,
		RetryPolicy: &sdk.RetryPolicy{
			InitialInterval: 2 * time.Second,
			MaximumInterval: time.Minute,
			MaximumAttempts: attempts,
		},
	})
	if p.RunID == "" {
		p.Started = workflow.Now(ctx)
		if err := workflow.ExecuteActivity(ctx, divideActivity, p.Job).Get(ctx, &p.list); err != nil {
			return Outcome{}, err
		}
		if p.Shares == 0 {
			return Outcome{Run: runs.Run{ID: p.RunID, Ending: runs.Done, Collapsed: p.Collapsed}}, nil
		}
	}
	p.fanOut(ctx)
	if p.Stopped == "" && p.Begun < p.Shares {
		return Outcome{}, workflow.NewContinueAsNewError(ctx, workflowName, p)
	}
	var outcome Outcome
	evenIfCancelled, _ := workflow.NewDisconnectedContext(ctx)
	if err := workflow.ExecuteActivity(evenIfCancelled, closeActivity, p).Get(evenIfCancelled, &outcome); err != nil {
		return outcome, err
	}
	if p.Failed != "" {
		return outcome, sdk.NewNonRetryableApplicationError(sentences[p.Failed], string(p.Failed), nil, outcome)
	}
	return outcome, ctx.Err()
}

// fanOut learns one history's worth of shares, and returns when none is in flight.
func (p *progress) fanOut(ctx workflow.Context) {
	finished := workflow.NewSelector(ctx)
	end := min(p.Shares, p.Begun+farmersPerHistory)
	inFlight := 0
	for {
		for inFlight < max(p.InFlight, 1) && p.Begun < end && p.mayBegin(ctx) {
			future := workflow.ExecuteActivity(ctx, learnActivity, task{Job: p.Job, RunID: p.RunID, Share: p.Begun})
			finished.AddFuture(future, func(f workflow.Future) {
				var result learned
				err := f.Get(ctx, &result)
				p.note(result, err)
			})
			p.Begun++
			inFlight++
		}
		if inFlight == 0 {
			return
		}
		finished.Select(ctx)
		inFlight--
	}
}

func (p *progress) mayBegin(ctx workflow.Context) bool {
	callsSpent := p.MaxCalls > 0 && p.Calls >= p.MaxCalls
	timeSpent := p.MaxDuration > 0 && workflow.Now(ctx).Sub(p.Started) >= p.MaxDuration
	switch {
	case p.Stopped != "":
	case ctx.Err() != nil:
		p.Stopped = interrupted
	case callsSpent, timeSpent:
		p.Stopped = spent
	}
	return p.Stopped == ""
}

func (p *progress) whyNotDone() cause {
	if p.Outages > 0 {
		return cmp.Or(p.Failed, p.Stopped, unavailable)
	}
	return cmp.Or(p.Failed, p.Stopped, turnsLeft)
}

func (p *progress) note(result learned, err error) {
	p.Calls += result.Calls
	var why cause
	if failure, ok := errors.AsType[*sdk.ApplicationError](err); ok {
		why = cause(failure.Type())
	}
	switch {
	case result.Outage, why == unavailable:
		p.Outages.Met()
	case why == refused, why == noList: // it would be the same for every farmer
		p.Stopped = why
		p.Failed = why
	case why == inUse, why == interrupted, sdk.IsCanceledError(err): // his turns become due
	case err != nil:
		p.Failed = cmp.Or(p.Failed, failed)
	case result.Calls > 0: // only an answer shows that the model is back
		p.Outages.Answered()
	}
	if p.Outages.StopRun() {
		p.Stopped = cmp.Or(p.Stopped, unavailable)
	}
}

package temporal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/runs"
)

const (
	// catchUp is how late a run may start after Temporal was down. Any later, it would compete with the day's farmers.
	catchUp      = 3 * time.Hour
	triggerPoll  = 200 * time.Millisecond
	triggerLimit = time.Minute

	cronAdvice = `write minute, hour, day, month and weekday, as in --cron '30 1 * * *'`
	noWorker   = "no worker is listening; start one with: dreamer worker"
)

// Schedule is a schedule as it stands.
type Schedule struct {
	ID     string `json:"id"`
	Cron   string `json:"cron"`
	Zone   string `json:"zone"`
	Job    Job    `json:"job"`
	Paused bool   `json:"paused"`
	// Skipped counts the runs that did not start because one was going on.
	Skipped int         `json:"skipped"`
	Next    []time.Time `json:"next"`
	// Recent holds up to ten runs, newest first.
	Recent []Execution `json:"recent"`
}

// Execution is one run that a schedule started.
type Execution struct {
	Workflow string    `json:"workflow"`
	Started  time.Time `json:"started"`
	Running  bool      `json:"running"`
	Outcome  Outcome   `json:"outcome,omitzero"`
}

// scheduled is the workflow's input. It keeps the expression, which Temporal does not return as it was written.
type scheduled struct {
	Job
	Cron string `json:"cron"`
}

func (c *Client) schedule(ctx context.Context) client.ScheduleHandle {
	return c.sdk.ScheduleClient().GetHandle(ctx, c.settings.TaskQueue)
}

// Create makes the schedule. With replace it changes one that exists, which stays paused if it is.
func (c *Client) Create(ctx context.Context, cron string, zone *time.Location, job Job, replace bool) error {
	switch {
	case strings.TrimSpace(cron) == "":
		return fault.Input("--cron is empty; %s", cronAdvice)
	case job.InFlight < 1 || job.InFlight > maxInFlight:
		return fault.Input("--concurrency must be from 1 to %d", maxInFlight)
	case job.MaxDuration < 0:
		return fault.Input("--max-duration cannot be negative")
	}
	spec := client.ScheduleSpec{CronExpressions: []string{cron}, TimeZoneName: zone.String()}
	action := &client.ScheduleWorkflowAction{
		ID:        c.settings.TaskQueue,
		Workflow:  workflowName,
		TaskQueue: c.settings.TaskQueue,
		Args:      []any{scheduled{Job: job, Cron: cron}},
	}
	_, err := c.sdk.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID:            c.settings.TaskQueue,
		Spec:          spec,
		Action:        action,
		Overlap:       enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		CatchupWindow: catchUp,
	})
	switch {
	case !errors.Is(err, sdk.ErrScheduleAlreadyRunning):
		return c.explainCron(err)
	case !replace:
		return fault.Input("there is a schedule %q already; add --replace to change it", c.settings.TaskQueue)
	}
	update := func(old client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		next := old.Description.Schedule
		next.Spec = &spec
		next.Action = action
		return &client.ScheduleUpdate{Schedule: &next}, nil
	}
	return c.explainCron(c.schedule(ctx).Update(ctx, client.ScheduleUpdateOptions{DoUpdate: update}))
}

func (c *Client) explainCron(err error) error {
	if _, invalid := errors.AsType[*serviceerror.InvalidArgument](err); invalid {
		return fmt.Errorf("%w; %s", c.explain(err), cronAdvice)
	}
	return c.explain(err)
}

// unattended reports that no worker has asked for work lately. Temporal lists one for some minutes after it has gone.
// It is only a hint, so a server that will not say counts as having workers.
func (c *Client) unattended(ctx context.Context) bool {
	queue, err := c.sdk.DescribeTaskQueue(ctx, c.settings.TaskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	return err == nil && len(queue.GetPollers()) == 0
}

// Show describes the schedule and its latest runs.
func (c *Client) Show(ctx context.Context) (Schedule, error) {
	described, err := c.schedule(ctx).Describe(ctx)
	if err != nil {
		return Schedule{}, c.explain(err)
	}
	action, ok := described.Schedule.Action.(*client.ScheduleWorkflowAction)
	if !ok || action.Workflow != workflowName || len(action.Args) != 1 {
		return Schedule{}, fault.Input("the schedule %q is another program's; set TEMPORAL_TASK_QUEUE to a name of our own",
			c.settings.TaskQueue)
	}
	var input scheduled
	payload, _ := action.Args[0].(*commonpb.Payload)
	if err := converter.GetDefaultDataConverter().FromPayload(payload, &input); err != nil {
		return Schedule{}, fmt.Errorf("read the schedule's job: %w", err)
	}
	info := described.Info
	s := Schedule{
		ID:      c.settings.TaskQueue,
		Cron:    input.Cron,
		Zone:    described.Schedule.Spec.TimeZoneName,
		Job:     input.Job,
		Paused:  described.Schedule.State.Paused,
		Skipped: info.NumActionsSkippedOverlap,
		Next:    info.NextActionTimes,
		Recent:  []Execution{},
	}
	for _, recent := range slices.Backward(info.RecentActions) {
		if recent.StartWorkflowResult == nil {
			continue
		}
		e := Execution{Workflow: recent.StartWorkflowResult.WorkflowID, Started: recent.ActualTime}
		state, err := c.sdk.DescribeWorkflow(ctx, e.Workflow, "")
		if isNotFound(err) { // past the namespace's retention
			continue
		}
		if err != nil {
			return s, c.explain(err)
		}
		e.Running = state.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING
		if !e.Running {
			e.Outcome, err = c.Wait(ctx, e.Workflow)
			if err != nil {
				return s, err
			}
		} else if c.unattended(ctx) {
			e.Outcome.Why = noWorker
		}
		s.Recent = append(s.Recent, e)
	}
	return s, nil
}

// Pause keeps the schedule from starting runs. One that is going on is left to end.
func (c *Client) Pause(ctx context.Context) error {
	return c.explain(c.schedule(ctx).Pause(ctx, client.SchedulePauseOptions{Note: "dreamer schedule pause"}))
}

// Unpause undoes [Client.Pause].
func (c *Client) Unpause(ctx context.Context) error {
	return c.explain(c.schedule(ctx).Unpause(ctx, client.ScheduleUnpauseOptions{Note: "dreamer schedule unpause"}))
}

// Delete removes the schedule. A run that is going on is left to end.
func (c *Client) Delete(ctx context.Context) error { return c.explain(c.schedule(ctx).Delete(ctx)) }

// Trigger starts a run now, paused or not, and returns its workflow's id. If one is going on, the error is [fault.ErrPartial].
func (c *Client) Trigger(ctx context.Context) (workflow string, err error) {
	ctx, cancel := context.WithTimeout(ctx, triggerLimit)
	defer cancel()
	handle := c.schedule(ctx)
	before, err := handle.Describe(ctx)
	if err != nil {
		return "", c.explain(err)
	}
	if err := handle.Trigger(ctx, client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP}); err != nil {
		return "", c.explain(err)
	}
	ticks := time.Tick(triggerPoll)
	for {
		after, err := handle.Describe(ctx)
		if err != nil {
			return "", c.explain(err)
		}
		recent := after.Info.RecentActions
		if after.Info.NumActions > before.Info.NumActions && len(recent) > 0 {
			if c.unattended(ctx) {
				c.log.Warn(noWorker, "task_queue", c.settings.TaskQueue)
			}
			return recent[len(recent)-1].StartWorkflowResult.WorkflowID, nil
		}
		if after.Info.NumActionsSkippedOverlap > before.Info.NumActionsSkippedOverlap {
			return "", fault.Partial("skipped: a run is going on, or is waiting for a worker; see schedule show")
		}
		<-ticks
	}
}

// Wait returns how a workflow ended, once it has. A run that failed is an outcome, not an error.
func (c *Client) Wait(ctx context.Context, workflow string) (outcome Outcome, err error) {
	err = c.sdk.GetWorkflow(ctx, workflow, "").Get(ctx, &outcome)
	if _, ended := errors.AsType[*sdk.WorkflowExecutionError](err); !ended {
		return outcome, c.explain(err)
	}
	outcome.Ending = runs.Failed
	outcome.Why = "its workers stopped answering"
	if failure, ok := errors.AsType[*sdk.ApplicationError](err); ok {
		_ = failure.Details(&outcome) // there are none unless the run was closed
		outcome.Ending = runs.Failed
		outcome.Why = failure.Message()
	} else if sdk.IsCanceledError(err) || sdk.IsTerminatedError(err) {
		outcome.Ending = runs.Partial
		outcome.Why = sentences[interrupted]
	}
	return outcome, nil
}

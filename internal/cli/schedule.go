package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/temporal"
)

func (a *app) scheduleCommand() *cobra.Command {
	return parentOf(&cobra.Command{
		Use:     "schedule",
		Short:   "Have Temporal start runs, for workers to share",
		Long:    "Have Temporal start runs, for workers to share. TEMPORAL_TASK_QUEUE names the schedule.",
		Example: "  dreamer schedule create --cron '30 1 * * *'\n  dreamer schedule trigger --wait",
	},
		a.createScheduleCommand(),
		&cobra.Command{
			Use:     "show",
			Short:   "Show the schedule and its latest runs",
			Example: "  dreamer schedule show",
			Args:    takes(),
			RunE:    a.withTemporal(a.showSchedule),
		},
		a.changeScheduleCommand("pause", "Start no more runs; one that is going on is left to end", "paused",
			(*temporal.Client).Pause),
		a.changeScheduleCommand("unpause", "Start runs again", "unpaused", (*temporal.Client).Unpause),
		a.triggerCommand(),
		a.changeScheduleCommand("delete", "Remove the schedule; a run that is going on is left to end", "deleted",
			(*temporal.Client).Delete),
	)
}

// withTemporal is [app.action] for work that needs Temporal, and no store.
func (a *app) withTemporal(work func(context.Context, *temporal.Client, *config.Settings) error) func(*cobra.Command,
	[]string) error {
	return a.action(func(ctx context.Context, _ []string) error {
		settings, err := a.settings()
		if err != nil {
			return err
		}
		client, err := temporal.Dial(ctx, settings.Temporal, a.logger())
		if err != nil {
			return err
		}
		defer client.Close()
		return work(ctx, client, settings)
	})
}

func (a *app) sayOfSchedule(settings *config.Settings, state string) error {
	if a.json {
		return printJSON(a.stdout, map[string]string{"id": settings.Temporal.TaskQueue, "result": state})
	}
	a.say("The schedule %q is %s.", settings.Temporal.TaskQueue, state)
	return nil
}

func (a *app) changeScheduleCommand(name, short, state string,
	change func(*temporal.Client, context.Context) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: "  dreamer schedule " + name, Args: takes(),
		RunE: a.withTemporal(func(ctx context.Context, client *temporal.Client, settings *config.Settings) error {
			if err := change(client, ctx); err != nil {
				return err
			}
			return a.sayOfSchedule(settings, state)
		}),
	}
}

func (a *app) createScheduleCommand() *cobra.Command {
	var (
		job     temporal.Job
		who     proposerFlags
		cron    string
		replace bool
	)
	command := &cobra.Command{
		Use:     "create",
		Short:   "Make the schedule",
		Example: "  dreamer schedule create --cron '30 1 * * *' --concurrency 16 --max-duration 4h",
		Args:    takes(),
		RunE: a.withTemporal(func(ctx context.Context, client *temporal.Client, settings *config.Settings) error {
			job.Proposer = who.proposer()
			job.InFlight = cmp.Or(job.InFlight, settings.Model.Concurrency)
			if err := client.Create(ctx, cron, settings.Zone, job, replace); err != nil {
				return err
			}
			return a.sayOfSchedule(settings, "saved")
		}),
	}
	who.addTo(command)
	flags := command.Flags()
	flags.StringVar(&cron, "cron", "30 1 * * *", "when to run, in MEMORY_TIMEZONE: five `FIELDS`, or @every 6h")
	flags.Var((*countFlag)(&job.InFlight), "concurrency",
		"the most model requests in flight, on all workers together (default DREAMER_CONCURRENCY)")
	flags.Var((*countFlag)(&job.BatchSize), "batch-size", "the most turns in a batch (default 10)")
	flags.Var((*countFlag)(&job.MaxCalls), "max-calls", "begin no farmer after this many model calls")
	flags.DurationVar(&job.MaxDuration, "max-duration", 0, "begin no farmer after this long, such as 4h")
	flags.BoolVar(&job.Force, "force", false, "let --extractive write to Qdrant")
	flags.BoolVar(&replace, "replace", false, "change the schedule if there is one")
	return command
}

func (a *app) showSchedule(ctx context.Context, client *temporal.Client, settings *config.Settings) error {
	s, err := client.Show(ctx)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, s)
	}
	local := func(t time.Time) string { return t.In(settings.Zone).Format("2006-01-02 15:04 MST") }
	next := "none"
	if s.Paused {
		next = "none while it is paused"
	} else if len(s.Next) > 0 {
		next = local(s.Next[0])
	}
	a.say("%s: %q in %s; %s, %s at once.", s.ID, s.Cron, s.Zone, s.Job.Proposer, text.Count(s.Job.InFlight, "farmer"))
	if s.Job.MaxCalls > 0 {
		a.say("A run begins no farmer after %s.", text.Count(s.Job.MaxCalls, "model call"))
	}
	if s.Job.MaxDuration > 0 {
		a.say("A run begins no farmer after %s.", s.Job.MaxDuration)
	}
	a.say("Next run: %s. Skipped because one was going on: %d.", next, s.Skipped)
	var rows [][]string
	for _, e := range s.Recent {
		o := e.Outcome
		rows = append(rows, []string{local(e.Started), cmp.Or(string(o.Ending), "running"), cmp.Or(o.ID, "-"),
			strconv.Itoa(o.TurnsNew), strconv.Itoa(o.TurnsLeft), o.Why})
	}
	if len(rows) > 0 {
		a.table([]string{"started", "ended", "run", "new", "left", "why"}, rows)
	}
	return nil
}

func (a *app) triggerCommand() *cobra.Command {
	var wait bool
	command := &cobra.Command{
		Use:     "trigger",
		Short:   "Start a run now, unless one is going on",
		Example: "  dreamer schedule trigger --wait",
		Args:    takes(),
		RunE: a.withTemporal(func(ctx context.Context, client *temporal.Client, _ *config.Settings) error {
			workflow, err := client.Trigger(ctx)
			switch {
			case err != nil:
				return err
			case wait:
				a.hint("Started workflow %s. Waiting for the workers; an interrupt leaves it running.", workflow)
				return a.awaitRun(ctx, client, workflow)
			case a.json:
				return printJSON(a.stdout, map[string]string{"workflow": workflow})
			}
			a.say("Started workflow %s.", workflow)
			return nil
		}),
	}
	command.Flags().BoolVar(&wait, "wait", false, "wait for the run to end, and exit as run would")
	return command
}

func (a *app) awaitRun(ctx context.Context, client *temporal.Client, workflow string) error {
	o, err := client.Wait(ctx, workflow)
	switch {
	case err != nil:
		return err
	case a.json:
		err = printJSON(a.stdout, o)
	case o.Ending == runs.Done && o.TurnsNew == 0:
		a.say("Run %s: there was nothing new to learn.", o.ID)
	case o.ID != "":
		a.say("Run %s: %s, %d left; %d accepted, %d rejected, %d held, %d blocked; %s.", o.ID, text.Count(o.TurnsNew, "new turn"),
			o.TurnsLeft, o.Accepted, o.Rejected, o.Held, o.Blocked, text.Count(o.ModelCalls, "model call"))
	}
	switch o.Ending {
	case runs.Partial:
		return errors.Join(err, fault.Partial("%s; the next run goes on", o.Why))
	case runs.Failed:
		return errors.Join(err, fmt.Errorf("the run failed: %s", o.Why))
	}
	return err
}

package temporal

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// activities do a run's work. Each can be repeated, from any point and on any worker.
type activities struct {
	services *wire.Services
	dreamer  *dreamer.Dreamer
	langfuse *source.Langfuse
	metrics  *telemetry.Metrics
	log      *slog.Logger
}

func (j Job) options() dreamer.Options {
	return dreamer.Options{Proposer: j.Proposer, BatchSize: j.BatchSize, Force: j.Force}
}

// divide reads Langfuse from the watermark, and lists the farmers who have work.
func (a *activities) divide(ctx context.Context, job Job) (found list, err error) {
	// A run of no turns refuses what every share would.
	check := job.options()
	check.Turns, check.DryRun = []schema.Turn{}, true
	if _, err := a.dreamer.Run(ctx, check); err != nil {
		return found, err
	}
	started := a.services.Now().UTC()
	in, err := intake.Read(ctx, a.services.Intake(), intake.Request{})
	if err != nil {
		return found, err
	}
	defer in.Close()
	unfinished, err := a.dreamer.Writer().Unfinished(ctx)
	if err != nil {
		return found, err
	}
	id, turns := intake.NewRunID(started), in.Turns()
	shares, err := in.Divide(ctx, intake.ListOf(a.services.Intake(), id), unfinished, a.pending)
	if err != nil {
		return found, err
	}
	a.log.Info("read "+turns.Tally().String(), "farmers_with_work", shares, "turns_waiting", in.Waiting())
	if advice := turns.Tally().Advice(); advice != "" {
		a.log.Info(advice)
	}
	if shares == 0 {
		return found, nil
	}
	return list{id, shares}, runs.Save(ctx, a.services.Store, runs.Run{
		ID: id, Job: string(cmp.Or(job.Proposer, dreamer.Agent)), Started: started, Ending: runs.Unfinished, Farmers: len(turns.Farmers()), TurnsRead: turns.Len(),
	})
}

// pending is an [intake.Pending]. All the turns of a farmer whose records cannot be read are pending, so that he fails alone.
func (a *activities) pending(ctx context.Context, farmer string, turns []schema.Turn) ([]schema.Turn, error) {
	session, err := a.dreamer.Writer().Begin(ctx, farmer, turns, writer.Options{DryRun: true})
	if err == nil {
		return slices.Concat(session.Pending()), session.Close()
	}
	if causeOf(ctx, err) == failed {
		return turns, nil
	}
	return nil, err
}

// learn runs one farmer's share. Blocked turns and an outage are results: the next run reads those turns again.
func (a *activities) learn(ctx context.Context, t task) (result learned, err error) {
	work := intake.ListOf(a.services.Intake(), t.RunID)
	share, err := work.Share(ctx, t.Share)
	if share == nil {
		return result, err
	}
	turns, err := share.Fetch(ctx, a.langfuse)
	if err == nil {
		err = a.attempt(ctx, t, share, turns)
	}
	// The service's own client has tried again already.
	if result.Outage = errors.Is(err, retry.ErrUnavailable); result.Outage {
		a.log.Warn("a service is down", "run", t.RunID, "error", err)
		err = nil
	}
	result.Calls = share.Work.ModelCalls
	return result, err
}

// attempt learns the turns, and saves in the share what it did and what it left.
func (a *activities) attempt(ctx context.Context, t task, share *intake.Share, turns []schema.Turn) error {
	options, did := t.Job.options(), runs.Run{Reasons: map[string]int{}}
	options.Farmers, options.Turns, options.Log = []string{share.Farmer}, turns, a.log.With("run", t.RunID)
	options.Part = &intake.Part{RunID: t.RunID, Blocked: map[string]bool{}}
	if activity.GetInfo(ctx).Attempt > 1 {
		stuck, err := a.dreamer.Writer().Backlog(ctx, share.Farmer)
		if err != nil {
			return err
		}
		for _, turn := range stuck {
			options.Part.Blocked[turn.Turn] = turn.RunID == t.RunID
		}
	}
	options.Report = func(report dreamer.FarmerReport) {
		for _, result := range report.Results {
			if result.Outcome != schema.Accepted {
				did.Reasons[string(result.Code)]++
			}
		}
	}
	if !share.Oldest.IsZero() {
		did.LagSeconds = a.services.Now().Sub(share.Oldest).Round(time.Second).Seconds()
	}
	s, err := a.dreamer.Run(ctx, options)
	if s.FarmersInUse > 0 {
		return writer.ErrInUse
	}
	if errors.Is(err, fault.ErrPartial) && !errors.Is(err, retry.ErrUnavailable) && ctx.Err() == nil {
		err = nil // some turns were blocked
	}
	did.Accepted, did.Rejected, did.Held, did.Blocked = s.Accepted, s.Rejected, s.Held, s.Blocked
	did.ModelCalls, did.PromptTokens, did.CompletionTokens = s.ModelCalls, s.PromptTokens, s.CompletionTokens
	add(&share.Work, did)
	did.Farmers, did.TurnsNew, did.TurnsLeft = 1, s.TurnsNew, s.TurnsLeft
	a.metrics.Worked(did)

	ctx = context.WithoutCancel(ctx)
	var left []schema.Turn
	var unsaved error
	if err != nil || s.TurnsLeft > 0 {
		left, unsaved = a.pending(ctx, share.Farmer, turns)
	}
	if unsaved == nil {
		share.Leave(left, turns)
		unsaved = intake.ListOf(a.services.Intake(), t.RunID).Save(ctx, share)
	}
	return cmp.Or(err, unsaved)
}

// close notes what is left as due, moves the watermark, completes the run's record and drops its list, in that order.
func (a *activities) close(ctx context.Context, p progress) (Outcome, error) {
	work := intake.ListOf(a.services.Intake(), p.RunID)
	run, found, err := runs.Find(ctx, a.services.Store, p.RunID)
	if err != nil {
		return Outcome{}, err
	}
	if !found {
		return Outcome{}, intake.ErrNoList
	}
	if run.Ending == runs.Unfinished {
		if err := work.Settle(ctx, p.Begun, func(share *intake.Share) { add(&run, share.Work) }); err != nil {
			return Outcome{}, err
		}
		switch run.Ended = a.services.Now().UTC(); {
		case p.Failed != "":
			run.Ending = runs.Failed
		case p.Begun < p.Shares || run.TurnsLeft > 0:
			run.Ending = runs.Partial
		default:
			run.Ending = runs.Done
		}
		if err := runs.Save(ctx, a.services.Store, run); err != nil {
			return Outcome{}, err
		}
		a.log.Info("run ended", "run", run.ID, "ending", run.Ending, "turns_new", run.TurnsNew, "turns_left", run.TurnsLeft, "model_calls", run.ModelCalls)
	}
	outcome := Outcome{Run: run}
	outcome.Reasons = nil // a judge words some of them
	if p.Outages > 0 {
		p.Stopped = cmp.Or(p.Stopped, unavailable)
	}
	if run.Ending != runs.Done {
		outcome.Why = sentences[cmp.Or(p.Failed, p.Stopped, turnsLeft)]
	}
	return outcome, work.Drop(ctx)
}

func add(total *runs.Run, part runs.Run) {
	total.TurnsNew += part.TurnsNew
	total.TurnsLeft += part.TurnsLeft
	total.Accepted += part.Accepted
	total.Rejected += part.Rejected
	total.Held += part.Held
	total.Blocked += part.Blocked
	total.ModelCalls += part.ModelCalls
	total.PromptTokens += part.PromptTokens
	total.CompletionTokens += part.CompletionTokens
	total.LagSeconds = max(total.LagSeconds, part.LagSeconds)
	for reason, count := range part.Reasons {
		if total.Reasons == nil {
			total.Reasons = map[string]int{}
		}
		total.Reasons[reason] += count
	}
}

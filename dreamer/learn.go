package dreamer

import (
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// proposer suggests memories for a batch.
type proposer interface {
	// propose hands the draft its proposals. An error blocks the batch.
	propose(ctx context.Context, draft *writer.Draft) error
	// fitting returns how many of the first turns fit into one batch: one at least.
	fitting(turns []schema.Turn) int
}

func (d *Dreamer) proposer(o Options) proposer {
	switch o.Proposer {
	case Extractive:
		return extractive{d.services.Settings.Limits}
	case Pipeline:
		return pipeline{d.newBriefer(o, pipelineTask, []llm.Tool{proposeTool})}
	}
	return agent{d.newBriefer(o, agentTask, agentTools)}
}

func (r *run) begin(ctx context.Context, farmer string, turns []schema.Turn) (*writer.Session, error) {
	o := r.options
	return r.writer.Begin(ctx, farmer, turns, writer.Options{
		RunID: r.summary.RunID, DryRun: o.DryRun, Plan: o.Plan, RetryRejected: o.RetryRejected, NoModel: o.Proposer == Extractive,
	})
}

// learn reads one farmer's pending turns, batch by batch in time order, and returns those that it
// leaves. A blocked batch does not hold up the later ones: statements find their place by date.
func (r *run) learn(ctx context.Context, turns []schema.Turn, report *FarmerReport) (left []schema.Turn, err error) {
	session, err := r.begin(ctx, report.Farmer, turns)
	if err != nil {
		return turns, err
	}
	retried, fresh := session.Pending()
	report.TurnsNew = len(retried) + len(fresh)
	done := map[string]bool{}
	if report.TurnsNew > 0 {
		err = r.start(ctx, slices.MinFunc(slices.Concat(retried, fresh), func(a, b schema.Turn) int { return a.Time.Compare(b.Time) }).Time)
	}
	// What was blocked before goes in smaller batches: the answer may have been too long, or one turn at fault.
	sizes := []int{(r.options.BatchSize + 1) / 2, r.options.BatchSize}
	for i, pending := range [][]schema.Turn{retried, fresh} {
		if part := r.options.Part; part != nil {
			pending = slices.DeleteFunc(slices.Clone(pending), func(turn schema.Turn) bool { return part.Blocked[turn.ID] })
		}
		for size, goOn := sizes[i], true; err == nil && goOn && len(pending) > 0 && !r.halted(ctx); {
			batch := pending[:r.proposer.fitting(pending[:min(size, len(pending))])]
			draft := session.Draft(batch)
			problem := r.fill(ctx, draft)
			if errors.Is(problem, llm.ErrOverflow) && len(batch) > 1 {
				size = (len(batch) + 1) / 2
				continue
			}
			goOn, err = r.settle(ctx, draft, problem, report)
			for _, turn := range batch {
				done[turn.ID] = problem == nil && err == nil
			}
			pending = pending[len(batch):]
		}
	}
	left = slices.DeleteFunc(slices.Concat(retried, fresh), func(turn schema.Turn) bool { return done[turn.ID] })
	report.TurnsLeft = len(left)
	return left, errors.Join(err, session.Close())
}

// fill does all of a batch that may fail without harm: proposing, judging and embedding.
func (r *run) fill(ctx context.Context, draft *writer.Draft) error {
	if draft.IsSmallTalk() {
		return draft.Finish(ctx)
	}
	return r.withinBudget(ctx, draft, r.proposer.propose)
}

// withinBudget proposes and finishes a draft, if the run can afford to.
func (r *run) withinBudget(ctx context.Context, draft *writer.Draft, propose func(context.Context, *writer.Draft) error) error {
	leave, err := r.budget.enter()
	if err != nil {
		return err
	}
	defer leave()
	if err := propose(ctx, draft); err != nil {
		return err
	}
	if err := draft.Finish(ctx); err != nil {
		return err
	}
	r.noteBatch(nil)
	return nil
}

// settle commits a draft, or blocks it if it met a problem, and reports whether the farmer's next batch is worth trying.
func (r *run) settle(ctx context.Context, draft *writer.Draft, problem error, report *FarmerReport) (goOn bool, err error) {
	if problem == nil {
		results, err := draft.Commit(ctx)
		report.Results = append(report.Results, results...)
		return true, err
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	if r.noteBatch(problem); errors.Is(problem, llm.ErrBudgetSpent) || errors.Is(problem, errTimeSpent) {
		return false, nil
	}
	outage := errors.Is(problem, retry.ErrUnavailable) || errors.Is(problem, llm.ErrRefused) || errors.Is(problem, fault.ErrInput)
	r.options.Log.Warn("batch blocked", "farmer", r.services.Settings.Pseudonym(report.Farmer), "turns", len(draft.Turns()), "reason", problem)
	results, err := draft.Block(ctx, problem, outage)
	report.Results = append(report.Results, results...)
	return !outage, err
}

package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func (r *run) begin(ctx context.Context, farmer string, turns []schema.Turn) (*writer.Session, error) {
	return r.parts.Writer.Begin(ctx, farmer, turns, r.writerOptions())
}

func (r *run) writerOptions() writer.Options {
	return writer.Options{
		RunID:         r.result.ID,
		Model:         r.result.Model,
		PromptHash:    r.result.PromptHash,
		DryRun:        r.job.DryRun,
		Plan:          r.job.Plan,
		RetryRejected: r.job.RetryRejected,
		NoModel:       !r.job.usesModel(),
	}
}

// learn learns the pending ones among a share's turns, and narrows the share to those that it leaves.
func (r *run) learn(ctx context.Context, share *intake.Share, turns []schema.Turn, report *FarmerReport) error {
	session, err := r.begin(ctx, share.Farmer, turns)
	if err != nil {
		return err
	}
	pending := slices.Concat(session.Pending())
	report.TurnsNew = len(pending)
	l := &learner{run: r, session: session, report: report, done: map[string]bool{}}
	err = l.learnPending(ctx)
	left := slices.DeleteFunc(pending, func(turn schema.Turn) bool { return l.done[turn.ID] })
	report.TurnsLeft = len(left)
	share.Leave(left, turns)
	return errors.Join(err, session.Close())
}

// learner is a run's work on one farmer.
type learner struct {
	*run
	session *writer.Session
	report  *FarmerReport
	// done holds the ids of the turns that are committed.
	done map[string]bool
}

func (l *learner) learnPending(ctx context.Context) error {
	retried, fresh := l.session.Pending()
	if len(retried)+len(fresh) == 0 {
		return nil
	}
	oldest := slices.MinFunc(slices.Concat(retried, fresh), func(a, b schema.Turn) int { return a.Time.Compare(b.Time) })
	if err := l.start(ctx, oldest.Time); err != nil {
		return err
	}
	goOn, err := l.inBatches(ctx, retried, l.job.retryBatchSize())
	if err != nil || !goOn {
		return err
	}
	_, err = l.inBatches(ctx, fresh, l.job.BatchSize)
	return err
}

// inBatches learns turns in time order, and reports whether more of the farmer's are worth trying.
// A blocked batch does not hold up the later ones: statements find their place by date.
func (l *learner) inBatches(ctx context.Context, turns []schema.Turn, size int) (goOn bool, err error) {
	turns = slices.DeleteFunc(slices.Clone(turns), func(turn schema.Turn) bool { return l.alreadyBlocked[turn.ID] })
	for len(turns) > 0 {
		if l.halted(ctx) {
			return false, nil
		}
		batch := l.nextBatch(turns, size)
		draft := l.session.Draft(batch)
		problem := l.fill(ctx, draft)
		if errors.Is(problem, llm.ErrOverflow) && len(batch) > 1 {
			size = (len(batch) + 1) / 2
			continue
		}
		goOn, err := l.commitOrBlock(ctx, draft, problem, l.report)
		if err != nil || !goOn {
			return false, err
		}
		for _, turn := range batch {
			l.done[turn.ID] = problem == nil
		}
		turns = turns[len(batch):]
	}
	return true, nil
}

func (r *run) nextBatch(turns []schema.Turn, size int) []schema.Turn {
	candidates := turns[:min(size, len(turns))]
	return candidates[:r.proposer.Fitting(candidates)]
}

// fill does all of a batch that may fail without harm: proposing, judging and embedding.
func (r *run) fill(ctx context.Context, draft *writer.Draft) error {
	if draft.IsSmallTalk() {
		return draft.Finish(ctx)
	}
	return r.withinBudget(ctx, draft, r.proposer.Propose)
}

// withinBudget proposes and finishes a draft, if the run can afford to.
func (r *run) withinBudget(ctx context.Context, draft *writer.Draft, suggest func(context.Context, *writer.Draft) error) error {
	release, err := r.budget.admit()
	if err != nil {
		return err
	}
	defer release()
	if err := suggest(ctx, draft); err != nil {
		return err
	}
	if err := draft.Finish(ctx); err != nil {
		return err
	}
	r.noteBatch(nil)
	return nil
}

// commitOrBlock blocks a draft that met a problem, and commits any other. It reports whether the
// farmer's next batch is worth trying.
func (r *run) commitOrBlock(ctx context.Context, draft *writer.Draft, problem error, report *FarmerReport) (bool, error) {
	if problem == nil {
		if r.job.DryRun {
			report.Unkept = append(report.Unkept, draft.Unkept()...)
		}
		results, err := draft.Commit(ctx)
		report.Results = append(report.Results, results...)
		return true, err
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	r.noteBatch(problem)
	if errors.Is(problem, llm.ErrBudgetSpent) || errors.Is(problem, errTimeSpent) {
		return false, nil
	}
	farmer := r.parts.Settings.Pseudonym(report.Farmer)
	r.job.Log.Warn("batch blocked", "farmer", farmer, "turns", len(draft.Turns()), "reason", problem)
	serviceAtFault := errors.Is(problem, retry.ErrUnavailable) || isRefusal(problem)
	if serviceAtFault || r.job.DryRun || r.relearns() {
		results, err := draft.Block(ctx, problem, serviceAtFault)
		report.Results = append(report.Results, results...)
		return !serviceAtFault && !r.relearns(), err
	}
	return true, r.blockOrPark(ctx, draft, problem, report)
}

// blockOrPark blocks a batch for a fault of its own, and counts the turns that this parks.
func (r *run) blockOrPark(ctx context.Context, draft *writer.Draft, problem error, report *FarmerReport) error {
	var turns []runs.BlockedTurn
	for _, turn := range draft.Turns() {
		turns = append(turns, runs.BlockedTurn{Farmer: report.Farmer, ID: turn.ID})
	}
	if err := runs.NoteBlocked(ctx, r.parts.Store, turns); err != nil {
		return err
	}
	results, err := draft.Block(ctx, problem, false)
	report.Results = append(report.Results, results...)
	if err != nil {
		return err
	}
	parked, err := runs.CountParked(ctx, r.parts.Store, turns)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Parked += parked
	return err
}

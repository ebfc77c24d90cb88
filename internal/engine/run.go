package engine

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/observe/tracing"
	"github.com/amulmemory/amul-memory/internal/runs"
)

// Run divides, learns and closes in this process. The result is valid whatever the error, which is
// [fault.ErrPartial] if turns are left for the next run. When ctx ends, the writes in hand are finished.
func (e *Engine) Run(ctx context.Context, job Job) (Result, error) {
	r, err := e.newRun(ctx, job)
	if err != nil {
		return Result{}, err
	}
	err = r.end(ctx, r.learnAll(ctx))
	return r.result, err
}

func (r *run) learnAll(ctx context.Context) error {
	work, err := r.divide(ctx)
	if err != nil {
		return interruptedOr(ctx, err)
	}
	defer work.turns.Close()
	err = r.forEach(ctx, work.farmers, func(ctx context.Context, report *FarmerReport) error {
		share, ready, err := work.turns.ShareOf(report.Farmer)
		if err != nil {
			return err
		}
		defer work.turns.Settle(share)
		return r.learn(ctx, share, ready, report)
	})
	r.result.TurnsWaiting = work.turns.Waiting()
	if r.job.DryRun {
		return err
	}
	return worseError(err, work.turns.Commit(context.WithoutCancel(ctx), r.result.TurnsNew > 0))
}

// run is the state of one call of the engine.
type run struct {
	*Engine
	job      Job
	proposer propose.Proposer
	budget   *budget
	// alreadyBlocked holds the turns that an earlier attempt of this run blocked. They are left, so
	// that a retry brings none nearer to being parked.
	alreadyBlocked map[string]bool

	mu     sync.Mutex
	result Result
	// recorded is set once the store has a record of the run.
	recorded    bool
	farmersDone int
	// cutShort is set if an interrupt reached a farmer's work.
	cutShort   bool
	outages    Outages
	lastOutage error
	// stopped is why no more batches are begun.
	stopped error
	// failed is the first error that running again may not mend.
	failed error
}

func (e *Engine) newRun(ctx context.Context, job Job) (*run, error) {
	job = job.withDefaults()
	if err := e.check(job); err != nil {
		return nil, err
	}
	if err := e.parts.Fit.CheckEmbedder(ctx); err != nil {
		return nil, interruptedOr(ctx, err)
	}
	started := e.parts.Now().UTC()
	record := runs.Run{
		ID:      runs.NewID(started),
		Job:     string(job.Proposer),
		Started: started,
		Ending:  runs.Unfinished,
	}
	if job.usesModel() {
		record.Model = e.parts.Settings.Model.Name
		record.PromptHash = propose.PromptHash(job.Proposer, job.Instructions)
	}
	return &run{
		Engine:   e,
		job:      job,
		proposer: propose.New(e.proposerParts(), job.Proposer, job.Instructions),
		budget:   newBudget(job),
		result:   Result{Run: record},
	}, nil
}

// forEach works on the farmers side by side, and says how the run ended.
func (r *run) forEach(ctx context.Context, farmers []string, work func(context.Context, *FarmerReport) error) error {
	ctx, cancel := r.budget.bind(ctx)
	defer cancel()
	settings := r.parts.Settings
	var traces *tracing.Run
	if !r.job.DryRun {
		traces = tracing.Start(settings.Tracing, r.result.ID, r.job.Log)
	}
	var group errgroup.Group
	group.SetLimit(settings.Model.Concurrency)
	for i, farmer := range farmers {
		if r.halted(ctx) {
			break
		}
		group.Go(func() error {
			if r.halted(ctx) {
				return nil
			}
			report := FarmerReport{Farmer: farmer, Index: i, Total: len(farmers)}
			traced, endTrace := traces.Farmer(ctx, settings.Pseudonym(farmer))
			report.Err = work(traced, &report)
			endTrace(tracing.Outcome{
				TurnsNew:  report.TurnsNew,
				TurnsLeft: report.TurnsLeft,
				Results:   report.Results,
				Err:       report.Err,
			})
			r.noteFarmer(ctx, report)
			return nil
		})
	}
	_ = group.Wait() // each farmer's error is in his report
	traces.Close()
	usage := r.budget.meter.Usage()
	r.result.ModelCalls = usage.Calls
	r.result.PromptTokens = usage.PromptTokens
	r.result.CompletionTokens = usage.CompletionTokens
	r.result.PromptChars = usage.PromptChars
	return r.outcome(ctx, len(farmers))
}

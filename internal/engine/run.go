package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/observe/tracing"
	"github.com/amulmemory/amul-memory/internal/runs"
)

// Run divides, learns and closes in this process. The result is valid whatever the error, which is
// [fault.ErrPartial] if turns are left for the next run. When ctx ends, the writes in hand are finished.
func (e *Engine) Run(ctx context.Context, job Job) (Result, error) {
	r := e.runOf(job)
	err := r.open(ctx, e.check)
	if err == nil {
		err = r.learnAll(ctx)
	}
	err = r.end(ctx, err)
	return r.result, err
}

// choose reads the turns within the run's time, and decides whom to visit and in what order. Close the result's turns.
func (r *run) choose(ctx context.Context) (division, error) {
	ctx, cancel := r.budget.bind(ctx)
	defer cancel()
	work, err := r.divide(ctx)
	if err != nil {
		r.result.Cause = "the turns could not be read: " + runs.CauseOf(err)
		return division{}, interruptedOr(ctx, err)
	}
	if r.job.Sample > 0 {
		work.farmers = r.job.sample(work.farmers)
		r.result.Farmers = len(work.farmers)
	}
	r.publish()
	work.farmers, err = r.byUrgency(ctx, work)
	if err != nil {
		return division{}, errors.Join(interruptedOr(ctx, err), work.turns.Close())
	}
	r.result.ReadSeconds = r.elapsed().Seconds()
	return work, nil
}

func (r *run) elapsed() time.Duration {
	return r.parts.Now().Sub(r.result.Started).Round(time.Millisecond)
}

func (r *run) learnAll(ctx context.Context) error {
	work, err := r.choose(ctx)
	if err != nil {
		return err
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
	// A scheduled sample leaves the watermark alone, so the next run reads again all that it left.
	if r.job.DryRun || (r.job.Sample > 0 && r.job.IsScheduled()) {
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

	// recording guards recorded, which is set once the store has a record of the run, and stopPulse.
	recording sync.Mutex
	recorded  bool
	stopPulse func()
	published atomic.Pointer[runs.Run]

	mu          sync.Mutex
	result      Result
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

// newRun is runOf for a step of a run that workers share, which keeps its record itself.
func (e *Engine) newRun(ctx context.Context, job Job) (*run, error) {
	r := e.runOf(job)
	if err := e.check(r.job); err != nil {
		return nil, err
	}
	if err := e.parts.Fit.CheckEmbedder(ctx); err != nil {
		return nil, interruptedOr(ctx, err)
	}
	return r, nil
}

func (e *Engine) runOf(job Job) *run {
	job = job.withDefaults()
	started := e.parts.Now().UTC()
	record := runs.Run{
		ID:      runs.NewID(started),
		Job:     string(job.Proposer),
		Started: started,
		Ending:  runs.Unfinished,
	}
	if job.usesModel() {
		record.Model = e.parts.Settings.Model.Name
	}
	record.PromptHash = propose.PolicyHash(e.parts.Settings, job.Instructions)
	r := &run{
		Engine:   e,
		job:      job,
		proposer: propose.New(e.proposerParts(), job.Proposer, job.Instructions),
		budget:   newBudget(job),
		result:   Result{Run: record},
	}
	r.publish()
	return r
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
		planned := r.job.Plan.Reserve(farmer)
		group.Go(func() error {
			defer planned()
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

package dreamer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/observe/tracing"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source"
)

// Run learns from the turns that are not done yet. The summary is valid whatever the error, which
// is [ErrPartial] if turns are left for the next run. When ctx ends, the writes in hand are finished.
func (d *Dreamer) Run(ctx context.Context, options Options) (Summary, error) {
	r, err := d.newRun(ctx, options)
	if err != nil {
		return Summary{}, err
	}
	turns, err := r.readTurns(ctx)
	if err != nil {
		return r.summary, r.end(ctx, interruptedOr(ctx, err))
	}
	defer turns.Close()
	farmers, err := r.withUnfinished(ctx, turns.Farmers())
	if err != nil {
		return r.summary, r.end(ctx, interruptedOr(ctx, err))
	}
	err = r.forEach(ctx, farmers, func(ctx context.Context, report *FarmerReport) error {
		ready, waiting, err := turns.Of(report.Farmer)
		if err != nil {
			return err
		}
		left, err := r.learn(ctx, ready, report)
		return errors.Join(err, turns.Settle(report.Farmer, append(left, waiting...)))
	})
	if r.summary.TurnsWaiting = turns.Waiting(); !r.options.DryRun {
		err = graver(err, turns.Commit(context.WithoutCancel(ctx), r.summary.TurnsNew > 0))
	}
	return r.summary, r.end(ctx, err)
}

// run is one call of [Dreamer.Run] or [Dreamer.Consolidate].
type run struct {
	*Dreamer
	options  Options
	proposer proposer
	budget   *budget

	mu      sync.Mutex
	summary Summary
	// record is what the store keeps of the run, once recorded is set.
	record   runs.Run
	recorded bool
	done     int
	// cutShort is set if an interrupt reached a farmer's work.
	cutShort bool
	// outages counts the batches in a row that met one.
	outages int
	// stopped is why no more batches are begun, and failed the first error that running again may not mend.
	stopped, failed error
}

func (d *Dreamer) newRun(ctx context.Context, options Options) (*run, error) {
	options, err := d.complete(options)
	if err != nil {
		return nil, err
	}
	if err := d.services.Fit().CheckEmbedder(ctx); err != nil {
		return nil, interruptedOr(ctx, err)
	}
	started := d.services.Now().UTC()
	id := intake.NewRunID(started)
	if options.Part != nil {
		id = options.Part.RunID
	}
	return &run{
		Dreamer: d, options: options, proposer: d.proposer(options), budget: newBudget(options), summary: Summary{RunID: id},
		record: runs.Run{ID: id, Job: string(options.Proposer), Started: started, Ending: runs.Unfinished, Reasons: map[string]int{}},
	}, nil
}

func (r *run) readTurns(ctx context.Context) (*intake.Intake, error) {
	o := r.options
	request := intake.Request{Selection: source.Selection{Farmers: o.Farmers, Days: o.Days, Until: o.Until, File: o.TurnsFile, Stdin: o.Stdin}, Turns: o.Turns}
	if o.RetryRejected && o.Days == 0 && o.Until.IsZero() && o.TurnsFile == "" && o.Turns == nil {
		stuck, err := r.writer.Backlog(ctx, "")
		if err != nil {
			return nil, err
		}
		for _, turn := range stuck {
			if len(o.Farmers) == 0 || slices.Contains(o.Farmers, turn.Farmer) {
				request.Again = append(request.Again, turn.Turn)
			}
		}
	}
	read, err := intake.Read(ctx, r.services.Intake(), request)
	if err != nil {
		return nil, err
	}
	turns, tally := read.Turns(), read.Turns().Tally()
	r.summary.Farmers, r.summary.TurnsRead = len(turns.Farmers()), turns.Len()
	r.summary.Traces, r.summary.Skipped, r.summary.TurnsCut = tally.Traces, tally.Skipped, tally.Cut
	if len(tally.Skipped) > 0 || tally.Cut > 0 || turns.Len() == 0 {
		o.Log.Info(strings.TrimSuffix("read "+tally.String()+". "+tally.Advice(), ". "))
	}
	return read, nil
}

// withUnfinished adds the farmers whose last write was cut short, since they may have no new turn for a long time.
func (r *run) withUnfinished(ctx context.Context, farmers []string) ([]string, error) {
	if r.options.DryRun {
		return farmers, nil
	}
	unfinished, err := r.writer.Unfinished(ctx)
	unfinished = slices.DeleteFunc(unfinished, func(farmer string) bool {
		return slices.Contains(farmers, farmer) || (len(r.options.Farmers) > 0 && !slices.Contains(r.options.Farmers, farmer))
	})
	return slices.Concat(unfinished, farmers), err
}

// forEach works on the farmers side by side, and says how the run ended.
func (r *run) forEach(ctx context.Context, farmers []string, work func(context.Context, *FarmerReport) error) error {
	ctx, cancel := r.budget.bind(ctx)
	defer cancel()
	var traces *tracing.Run
	if !r.options.DryRun {
		traces = tracing.Start(r.services.Settings.Tracing, r.summary.RunID, r.options.Log)
	}
	var group errgroup.Group
	group.SetLimit(r.services.Settings.Model.Concurrency)
	for i, farmer := range farmers {
		if r.halted(ctx) {
			break
		}
		group.Go(func() error {
			if !r.halted(ctx) {
				report := FarmerReport{Farmer: farmer, Index: i, Total: len(farmers)}
				traced, endTrace := traces.Farmer(ctx, r.services.Settings.Pseudonym(farmer))
				report.Err = work(traced, &report)
				endTrace(tracing.Outcome{TurnsNew: report.TurnsNew, TurnsLeft: report.TurnsLeft, Results: report.Results, Err: report.Err})
				r.finish(ctx, report)
			}
			return nil
		})
	}
	_ = group.Wait() // each farmer's error is in his report
	traces.Close()
	usage := r.budget.meter.Usage()
	s := &r.summary
	s.ModelCalls, s.PromptTokens, s.CompletionTokens, s.PromptChars = usage.Calls, usage.PromptTokens, usage.CompletionTokens, usage.PromptChars
	return r.outcome(ctx, len(farmers))
}

package dreamer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

// outagesBeforeStopping is how many batches in a row may meet an outage before the run gives up on all farmers.
const outagesBeforeStopping = 3

// Run learns from the turns that are not done yet. The summary is valid whatever the error, which
// is [ErrPartial] if turns are left for the next run. When ctx ends, the writes in hand are finished.
func (d *Dreamer) Run(ctx context.Context, options Options) (Summary, error) {
	r, err := d.newRun(ctx, options)
	if err != nil {
		return Summary{}, err
	}
	turns, err := r.readTurns(ctx)
	if err != nil {
		return r.summary, interruptedOr(ctx, err)
	}
	defer turns.Close()
	farmers, err := r.withUnfinished(ctx, turns.Farmers())
	if err != nil {
		return r.summary, interruptedOr(ctx, err)
	}
	r.summary.Farmers = len(turns.Farmers())
	return r.forEach(ctx, farmers, func(ctx context.Context, report *FarmerReport) error {
		own, err := turns.Of(report.Farmer)
		if err != nil {
			return err
		}
		return r.learn(ctx, own, report)
	})
}

// run is one call of [Dreamer.Run] or [Dreamer.Consolidate].
type run struct {
	*Dreamer
	options  Options
	proposer proposer

	mu      sync.Mutex
	summary Summary
	done    int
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
	if err := d.services.CheckEmbedder(ctx); err != nil {
		return nil, interruptedOr(ctx, err)
	}
	id := d.services.Now().UTC().Format("20060102T150405Z") + "-" + strings.ToLower(rand.Text()[:6])
	return &run{Dreamer: d, options: options, proposer: d.proposer(options.Proposer), summary: Summary{RunID: id}}, nil
}

func (r *run) readTurns(ctx context.Context) (turns *source.Turns, err error) {
	o := r.options
	selection := wire.Selection{Farmers: o.Farmers, Days: o.Days, Until: o.Until, File: o.TurnsFile, Stdin: o.Stdin}
	if o.Turns != nil {
		turns, err = source.Collect(ctx, source.FromSlice(o.Turns), selection.Query(r.services.Now(), 0))
	} else {
		turns, err = wire.ReadTurns(ctx, r.services.Settings, selection, r.services.Now())
	}
	if err != nil {
		return nil, err
	}
	tally := turns.Tally()
	r.summary.TurnsRead, r.summary.Traces, r.summary.Skipped, r.summary.TurnsCut = turns.Len(), tally.Traces, tally.Skipped, tally.Cut
	if len(tally.Skipped) > 0 || tally.Cut > 0 || turns.Len() == 0 {
		o.Log.Info(strings.TrimSuffix("read "+tally.String()+". "+tally.Advice(), ". "))
	}
	return turns, nil
}

// withUnfinished adds the farmers whose last write was cut short, since they may have no new turn for a long time.
func (r *run) withUnfinished(ctx context.Context, farmers []string) ([]string, error) {
	if r.options.DryRun {
		return farmers, nil
	}
	unfinished, err := r.writer.Unfinished(ctx)
	if len(r.options.Farmers) > 0 {
		unfinished = slices.DeleteFunc(unfinished, func(farmer string) bool { return !slices.Contains(r.options.Farmers, farmer) })
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(farmers, unfinished)))), err
}

// forEach works on the farmers side by side, and says how the run ended.
func (r *run) forEach(ctx context.Context, farmers []string, work func(context.Context, *FarmerReport) error) (Summary, error) {
	var meter llm.Meter
	ctx = llm.WithMeter(ctx, &meter)
	var group errgroup.Group
	group.SetLimit(r.services.Settings.Model.Concurrency)
	for i, farmer := range farmers {
		if r.halted(ctx) {
			break
		}
		group.Go(func() error {
			if !r.halted(ctx) {
				report := FarmerReport{Farmer: farmer, Index: i, Total: len(farmers)}
				report.Err = work(ctx, &report)
				r.finish(ctx, report)
			}
			return nil
		})
	}
	_ = group.Wait() // each farmer's error is in his report
	usage := meter.Usage()
	s := &r.summary
	s.ModelCalls, s.PromptTokens, s.CompletionTokens, s.PromptChars = usage.Calls, usage.PromptTokens, usage.CompletionTokens, usage.PromptChars
	return r.summary, r.outcome(ctx, len(farmers))
}

func (r *run) halted(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stopped != nil || ctx.Err() != nil
}

// noteBatch keeps count of outages, so that a service that is down stops the run instead of failing each farmer in turn.
func (r *run) noteBatch(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.stopped != nil:
	case errors.Is(err, llm.ErrBudgetSpent):
		r.stopped = fault.Partial("%v; run again to go on", llm.ErrBudgetSpent)
	case errors.Is(err, llm.ErrRefused), errors.Is(err, fault.ErrInput):
		r.stopped = fault.Input("%v", err)
	case errors.Is(err, retry.ErrUnavailable):
		if r.outages++; r.outages >= outagesBeforeStopping {
			r.stopped = fault.Partial("stopped early: %v; run again when it is back", err)
		}
	default:
		r.outages = 0
	}
}

func (r *run) finish(ctx context.Context, report FarmerReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	r.summary.add(report)
	log := r.options.Log.With("farmer", r.services.Pseudonym(report.Farmer))
	switch err := report.Err; {
	case err != nil && ctx.Err() != nil:
		r.cutShort = true
	case err == nil:
		log.Debug("done", "turns_new", report.TurnsNew, "turns_left", report.TurnsLeft, "proposals", len(report.Results))
	case errors.Is(err, writer.ErrInUse):
		r.summary.FarmersInUse++
		log.Warn("skipped: the farmer is in use by another run or command")
	case errors.Is(err, retry.ErrUnavailable), errors.Is(err, fault.ErrInput): // it would be the same for every farmer
		r.stopped = err
	default:
		log.Error("failed", "error", err)
		if r.failed == nil {
			r.failed = err
		}
	}
	if r.options.Report != nil {
		r.options.Report(report)
	}
}

func (r *run) outcome(ctx context.Context, farmers int) error {
	s := r.summary
	switch {
	case r.stopped != nil && (r.failed == nil || !errors.Is(r.stopped, fault.ErrPartial)):
		return r.stopped
	case r.failed != nil:
		return r.failed
	case ctx.Err() != nil && (r.done < farmers || s.TurnsLeft > 0 || r.cutShort):
		return interruptedOr(ctx, nil)
	case s.Blocked > 0:
		return fault.Partial("%s could not be checked, and will be read again by the next run", plural(s.TurnsLeft, "turn"))
	case s.FarmersInUse > 0:
		return fault.Partial("%s skipped: in use by another run or command; run again when it has finished", plural(s.FarmersInUse, "farmer"))
	}
	return nil
}

func interruptedOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fault.Partial("interrupted; nothing is lost, run again to go on")
	}
	return err
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// Package dreamer is Sarlaben's memory as a library. [Open] or [OpenWith] connects. [Dreamer.Run] reads
// chat turns, has a proposer suggest memories batch by batch, and hands them to package writer, which
// decides. [Dreamer.Search], [Dreamer.List] and [Dreamer.Context] read what is stored.
package dreamer

import (
	"context"
	"sync/atomic"

	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer"
)

// Errors of this package and of package writer can be told apart with [errors.Is].
var (
	// ErrInput marks bad options, settings or input. The message names the cause and the next step.
	ErrInput = fault.ErrInput
	// ErrPartial marks work that is partly done. Running again goes on from there.
	ErrPartial = fault.ErrPartial
)

// Dreamer learns into one store, and reads it. It is safe for concurrent use.
type Dreamer struct {
	engine *engine.Engine
	recall *recall.Engine
	store  store.Store
	fit    *fit.Checker
	closed atomic.Bool
}

func (d *Dreamer) isMade() bool { return d != nil && d.engine != nil }

func (d *Dreamer) checkOpen() error {
	if !d.isMade() || d.closed.Load() {
		return fault.Input("the Dreamer is not open; get one from Open or OpenWith, and use it before Close")
	}
	return nil
}

// Run learns from the turns that are not done yet. The summary is valid whatever the error, which
// is [ErrPartial] if turns are left for the next run. When ctx ends, the writes in hand are finished.
func (d *Dreamer) Run(ctx context.Context, options Options) (Summary, error) {
	if err := d.checkOpen(); err != nil {
		return Summary{}, err
	}
	result, err := d.engine.Run(ctx, options.job())
	return summaryOf(result), err
}

// Consolidate finds memories that may be fragments of one matter, has the model propose merges, and
// sends those through the writer. It skips farmers who have not changed since it last looked. Of the
// options it heeds Farmers, DryRun, Plan, the budgets, MetricsFile, Report and Log.
func (d *Dreamer) Consolidate(ctx context.Context, options Options) (Summary, error) {
	if err := d.checkOpen(); err != nil {
		return Summary{}, err
	}
	result, err := d.engine.Consolidate(ctx, options.job())
	return summaryOf(result), err
}

// Revert undoes a run, for one farmer or with "" for all: see [writer.Writer.Revert]. The next run
// reads its turns again, wherever the watermark stands. It can be run again after an error.
// A run that is still going, or of which nothing can be undone, is [ErrInput].
func (d *Dreamer) Revert(ctx context.Context, runID, farmer string, dryRun bool) ([]writer.Reverted, error) {
	if err := d.checkOpen(); err != nil {
		return nil, err
	}
	return d.engine.Revert(ctx, runID, farmer, dryRun)
}

// Writer returns the writer of the same store, for plans and for a person's decisions.
// It is nil for a Dreamer that was never opened.
func (d *Dreamer) Writer() *writer.Writer {
	if !d.isMade() {
		return nil
	}
	return d.engine.Writer()
}

// Close releases the store. Closing again does nothing.
func (d *Dreamer) Close() error {
	if !d.isMade() || d.closed.Swap(true) {
		return nil
	}
	return d.store.Close()
}

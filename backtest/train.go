package backtest

import (
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/snapshot"
	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/engine/propose"
)

func trainedFile(side pairs.Side) string  { return "trained-" + string(side) + ".json" }
func snapshotFile(side pairs.Side) string { return "snapshot-" + string(side) + ".json" }

// trained is frozen when an arm has no turn left to learn from.
type trained struct {
	// Parked counts the turns that the model kept failing on.
	Parked int `json:"parked"`
}

// sidesWithMemory is the memory arm alone, unless the experiment compares two ways.
func (e *experiment) sidesWithMemory() []pairs.Side {
	if _, both := e.config.Ways[pairs.Baseline]; both {
		return []pairs.Side{pairs.Memory, pairs.Baseline}
	}
	return []pairs.Side{pairs.Memory}
}

// lacks reports whether an arm with memory is without its file.
func (e *experiment) lacks(file func(pairs.Side) string) bool {
	return slices.ContainsFunc(e.sidesWithMemory(), func(side pairs.Side) bool { return !e.dir.Has(file(side)) })
}

func (e *experiment) train(ctx context.Context) error {
	if _, err := cohort.Training(e.farmers); err != nil {
		return err
	}
	if !e.config.Stores[pairs.Memory].Made {
		return tooEarly(Train, Start)
	}
	if !e.lacks(trainedFile) {
		return nil
	}
	if err := e.recheck(ctx); err != nil {
		return err
	}
	if e.config.Ways == nil {
		if err := e.freezeWays(); err != nil {
			return err
		}
	}
	for _, side := range e.sidesWithMemory() {
		if !e.dir.Has(trainedFile(side)) {
			if err := e.trainSide(ctx, side); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *experiment) trainSide(ctx context.Context, side pairs.Side) (err error) {
	// The other arm's training may have taken hours.
	if side == pairs.Baseline {
		if err := e.recheck(ctx); err != nil {
			return err
		}
	}
	turns, err := cohort.Training(e.present)
	if err != nil {
		return err
	}
	way := e.config.Ways[side]
	log := e.options.Log.With("arm", side)
	options := way.runOptions()
	if way.Proposer != dreamer.Extractive {
		if err := e.pinPrompt(string(side)+" training", propose.PolicyHash(e.settings, options.Instructions)); err != nil {
			return err
		}
	}
	services, err := e.openStore(ctx, side, way.Model)
	if err != nil {
		return err
	}
	d := dreamer.New(services)
	defer func() { err = errors.Join(err, d.Close()) }()
	options.Turns = turns
	options.Log = log
	options.Report = func(r dreamer.FarmerReport) {
		if r.TurnsNew > r.TurnsLeft {
			log.Info("trained", "farmer", r.Index+1, "of", r.Total, "turns", r.TurnsNew-r.TurnsLeft, "proposals", len(r.Results))
		}
	}
	err = e.dir.Resumable(ctx, "calls/training-"+string(side), func(ctx context.Context) error {
		_, err := d.Run(ctx, options)
		return err
	})
	if err != nil {
		return err
	}
	stuck, err := d.Writer().Backlog(ctx, "")
	if err != nil {
		return err
	}
	var result trained
	for _, turn := range stuck {
		if turn.State == "parked" {
			result.Parked++
		}
	}
	return e.dir.Freeze(trainedFile(side), result)
}

func (e *experiment) snapshot(ctx context.Context) error {
	if e.lacks(trainedFile) {
		return tooEarly(Snapshot, Train)
	}
	for _, side := range e.sidesWithMemory() {
		if e.dir.Has(snapshotFile(side)) {
			continue
		}
		services, err := e.openStore(ctx, side, "")
		if err != nil {
			return err
		}
		taken, err := snapshot.Take(ctx, services.Store, e.present)
		if err := errors.Join(err, services.Close()); err != nil {
			return err
		}
		if err := e.dir.Freeze(snapshotFile(side), taken); err != nil {
			return err
		}
		e.options.Log.Info("snapshot taken", "arm", side, "memories", taken.Memories)
	}
	return nil
}

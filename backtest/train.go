package backtest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/cohort"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/replay"
	"github.com/amulmemory/amul-memory/schema"
)

func trainedFile(side pairs.Side) string  { return "trained-" + string(side) + ".json" }
func snapshotFile(side pairs.Side) string { return "snapshot-" + string(side) + ".json" }

// trained is frozen when an arm has no turn left to learn from.
type trained struct {
	// Parked counts the turns that the model kept failing on.
	Parked int `json:"parked"`
}

// completed fills in the default proposer, and leaves out a model that is the default too.
func (w Way) completed(s *config.Settings) Way {
	if w.Proposer = cmp.Or(w.Proposer, dreamer.Agent); w.Model == s.Model.Name {
		w.Model = ""
	}
	return w
}

func (w Way) runOptions() dreamer.Options {
	return dreamer.Options{Proposer: w.Proposer, Instructions: w.Instructions, Force: true}
}

func (w Way) label() string {
	label := string(w.Proposer) + " memory"
	if w.Model != "" {
		label += " by " + w.Model
	}
	if w.Instructions != "" {
		label += " with prompt " + w.runOptions().PromptHash()[:8]
	}
	return label
}

func checkWays(o Options, s *config.Settings) error {
	for _, way := range []Way{o.Memory.completed(s), o.Against.completed(s)} {
		switch {
		case !slices.Contains([]dreamer.Proposer{dreamer.Agent, dreamer.Pipeline, dreamer.Extractive}, way.Proposer):
			return fault.Input("there is no proposer %q; choose agent, pipeline or extractive", way.Proposer)
		case way.Proposer == dreamer.Extractive && (way.Model != "" || way.Instructions != ""):
			return fault.Input("the extractive proposer uses no model and no prompt; leave them out")
		}
	}
	return nil
}

// sameWays refuses options that contradict the frozen ways.
func (e *experiment) sameWays() error {
	for side, given := range map[pairs.Side]Way{pairs.Memory: e.options.Memory, pairs.Baseline: e.options.Against} {
		was, has := e.config.Ways[side]
		now := Way{cmp.Or(given.Proposer, was.Proposer), cmp.Or(given.Model, was.Model), cmp.Or(given.Instructions, was.Instructions)}
		if e.config.Ways != nil && given != (Way{}) && (!has || now.completed(e.settings) != was) {
			return contradicts("the choice of proposer, model or prompt", e.config.Experiment.MemoryArm+" against "+e.config.Experiment.BaselineArm)
		}
	}
	return nil
}

func (e *experiment) freezeWays() error {
	memory := e.options.Memory.completed(e.settings)
	ways, labels := map[pairs.Side]Way{pairs.Memory: memory}, e.config.Experiment
	labels.MemoryArm = memory.label()
	if against := e.options.Against; against != (Way{}) {
		against.Proposer = cmp.Or(against.Proposer, memory.Proposer)
		if against = against.completed(e.settings); against == memory {
			return fault.Input("both arms would have %s; let the proposer, the model or the prompt differ", memory.label())
		}
		if err := checkWays(Options{Against: against}, e.settings); err != nil {
			return err
		}
		ways[pairs.Baseline], labels.BaselineArm = against, against.label()
	}
	for _, way := range ways {
		if way.Proposer != dreamer.Extractive && !e.settings.Model.IsSet() {
			return fault.Input("no model is set: set DREAMER_BASE_URL and DREAMER_MODEL, or add --extractive to train without one")
		}
	}
	e.config.Ways, e.config.Experiment = ways, labels
	return e.saveConfig()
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
	turns, err := cohort.Training(e.farmers)
	if err != nil {
		return err
	}
	if !e.config.Stores[pairs.Memory].Made {
		return tooEarly(Train, Start)
	}
	if e.config.Ways == nil {
		if err := e.freezeWays(); err != nil {
			return err
		}
	}
	for _, side := range e.sidesWithMemory() {
		if !e.dir.Has(trainedFile(side)) {
			if err := e.trainSide(ctx, side, turns); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *experiment) trainSide(ctx context.Context, side pairs.Side, turns []schema.Turn) (err error) {
	way, log := e.config.Ways[side], e.options.Log.With("arm", side)
	options := way.runOptions()
	if way.Proposer != dreamer.Extractive {
		if err := e.pinPrompt(string(side)+" training", options.PromptHash()); err != nil {
			return err
		}
	}
	services, err := e.openStore(ctx, side, way.Model)
	if err != nil {
		return err
	}
	d := dreamer.New(services)
	defer func() { err = errors.Join(err, d.Close()) }()
	options.Turns, options.Log = turns, log
	options.Report = func(r dreamer.FarmerReport) {
		if r.TurnsNew > r.TurnsLeft {
			log.Info("trained", "farmer", r.Index+1, "of", r.Total, "turns", r.TurnsNew-r.TurnsLeft, "proposals", len(r.Results))
		}
	}
	// The answers outlive only a run that is cut short. After any other, a blocked batch is asked about afresh.
	answers := "calls/training-" + string(side)
	if _, err = d.Run(llm.WithArchive(ctx, e.dir, answers), options); ctx.Err() == nil {
		err = errors.Join(err, os.RemoveAll(e.dir.Path(answers)))
	}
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
		taken, err := replay.Take(ctx, services.Store, e.farmers)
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

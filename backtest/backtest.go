// Package backtest measures whether memory makes replies better.
//
// An experiment lives in one folder. It freezes a cohort of farmers, learns from their turns up to a
// cutoff into a store of its own, and answers their later questions twice, with memory and without.
// Every [Step] goes on from where it was stopped. Nothing said after a cutoff reaches either arm,
// other than the question and its own recorded history, and no other store is ever opened.
//
// [Run], [RunPreset] and [Eval] take internal settings, and so are for this module alone. Other programs
// run the command `dreamer backtest`, and follow it with [ReadStatus].
package backtest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/cohort"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/pairs"
)

// Step names a part of an experiment.
type Step string

// The steps. All is the first six, in order.
const (
	Select          Step = "select"
	Start           Step = "start"
	Train           Step = "train"
	Prepare         Step = "prepare"
	Snapshot        Step = "snapshot"
	Reply           Step = "reply"
	All             Step = "all"
	FollowupPrepare Step = "followup-prepare"
)

// Options shapes an experiment. A field left at zero means what the folder has frozen, or else the
// default. One that contradicts the folder is an error.
type Options struct {
	// Work is the experiment's folder.
	Work string

	// TurnsFile is read instead of Langfuse; "-" reads Stdin. Days and Until bound either.
	TurnsFile string
	Stdin     io.Reader
	Days      int
	Until     time.Time
	// Farmers is 20 by default, and Seed 1.
	Farmers int
	Seed    *int64

	// Memory builds the memory arm's memories. Against, unless zero, gives the other arm memories too.
	Memory, Against Way
	// Recall is "dense", the default, for what the live bot gets, or "hybrid" for our own context and search.
	Recall string

	// Log, if set, gets progress, and no chat text.
	Log *slog.Logger
}

// Way is a way of building memory.
type Way struct {
	Proposer dreamer.Proposer `json:"proposer"`
	// Model is another that DREAMER_BASE_URL serves, in place of DREAMER_MODEL.
	Model string `json:"model,omitempty"`
	// Instructions are those of [dreamer.Options].
	Instructions string `json:"instructions,omitempty"`
}

// experiment is an open folder.
type experiment struct {
	dir      *frozen.Dir
	config   experimentConfig
	farmers  []cohort.Farmer
	settings *config.Settings
	options  Options
}

const cohortFile = "cohort.json"

// Run carries out a step, for the packages of this module, which alone can build settings. It returns
// where the experiment then stands, also with an error that is [dreamer.ErrPartial].
func Run(ctx context.Context, settings *config.Settings, step Step, o Options) (Status, error) {
	type work = func(*experiment, context.Context) error
	start, train, prepare := (*experiment).start, (*experiment).train, (*experiment).prepare
	snapshot, reply := (*experiment).snapshot, (*experiment).reply
	todo, known := map[Step][]work{
		Select: {}, Start: {start}, Train: {train}, Prepare: {prepare}, Snapshot: {snapshot}, Reply: {reply},
		All: {start, train, prepare, snapshot, reply}, FollowupPrepare: {(*experiment).prepareFollowups},
	}[step]
	if !known {
		return Status{}, fault.Input("there is no step %q", step)
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if err := errors.Join(checkRecall(o.Recall), checkWays(o, settings), checkCollection(settings)); err != nil {
		return Status{}, err
	}
	e := &experiment{settings: settings, options: o}
	defer e.close()
	err := e.enter(ctx, step == Select || step == All)
	if err != nil {
		return Status{}, err
	}
	for i := 0; i < len(todo) && err == nil; i++ {
		err = todo[i](e, ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = fault.Partial("interrupted; nothing is lost, run again to go on")
	}
	status, unread := e.status()
	return status, cmp.Or(err, unread)
}

// enter takes the folder, and checks the settings and options against it.
func (e *experiment) enter(ctx context.Context, maySelect bool) error {
	if err := frozen.Available(e.options.Work); err != nil {
		return err
	}
	// The cohort comes before the folder, so that bad input leaves nothing behind.
	var chosen []cohort.Farmer
	_, err := openExperiment(e.options.Work)
	if errors.Is(err, frozen.ErrNoExperiment) && maySelect {
		chosen, err = e.choose(ctx, selectionOf(e.options, selection{Farmers: defaultFarmers, Seed: defaultSeed}))
	}
	if err != nil {
		return err
	}
	if e.dir, err = frozen.Own(e.options.Work); err != nil {
		return err
	}
	if chosen != nil && !e.dir.Has(cohortFile) {
		return e.begin(chosen)
	}
	if err := e.load(); err != nil {
		return err
	}
	e.settings = e.config.withFrozenDefaults(e.settings)
	if err := errors.Join(e.sameWays(), e.sameRecall(), e.sameCohort(ctx)); err != nil {
		return err
	}
	return e.pin()
}

// openExperiment reads a folder without taking it.
func openExperiment(work string) (*experiment, error) {
	dir, err := frozen.Open(work)
	if err != nil {
		return nil, err
	}
	e := &experiment{dir: dir, options: Options{Work: work}}
	return e, e.load()
}

func (e *experiment) load() error {
	if found, err := e.dir.Thaw(cohortFile, &e.farmers); err != nil {
		return err
	} else if !found {
		return fault.Input("%s %w yet; begin one with `dreamer backtest select`", e.options.Work, frozen.ErrNoExperiment)
	}
	found, err := e.dir.Read(pairs.ConfigFile, &e.config)
	if err == nil && !found {
		return fault.Input("%s is missing; restore it from a copy, or begin again in a new folder", e.dir.Path(pairs.ConfigFile))
	}
	return err
}

func (e *experiment) close() {
	if e.dir != nil {
		_ = e.dir.Close() // the lock ends with the process in any case
	}
}

func tooEarly(step, needed Step) error {
	return fault.Input("%s comes after %s; run `dreamer backtest %[2]s` first, or `dreamer backtest all`", step, needed)
}

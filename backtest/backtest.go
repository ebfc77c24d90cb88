// Package backtest measures whether memory makes replies better.
//
// An experiment lives in one folder. It freezes a cohort of farmers, learns from their turns up to a
// cutoff into a store of its own, and answers their later questions twice, with memory and without.
// Every [Step] goes on from where it was stopped. Nothing said after a cutoff reaches either arm,
// other than the question and its own recorded history, and no other store is ever written.
// The production store is read, to leave out erased and opted-out farmers and forgotten turns.
//
// Settings are given by their documented names, such as DREAMER_MODEL; the environment is not read.
// Package review compares the answers blind, and package eval scores memories against labels.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/policy"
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
	// Named, unless empty, holds the ids of the farmers to take, in place of a draw.
	Named []string

	// Memory builds the memory arm's memories. Against, unless zero, gives the other arm memories too.
	Memory, Against Way
	// Recall is "dense", the default, for what the live bot gets, or "hybrid" for our own context and search.
	Recall string

	// Log, if set, gets progress, and no chat text.
	Log *slog.Logger
}

// experiment is an open folder.
type experiment struct {
	dir     *frozen.Dir
	config  experimentConfig
	farmers []cohort.Farmer
	// present lacks the farmers who have left the cohort.
	present  []cohort.Farmer
	settings *config.Settings
	options  Options
	// againstPolicy is the one that the options name, and againstFolder where it was read from.
	againstPolicy policy.Policy
	againstFolder string
}

const cohortFile = cohort.File

// Run carries out a step. It returns where the experiment then stands, also with an error that is [dreamer.ErrPartial].
func Run(ctx context.Context, settings map[string]string, step Step, o Options) (Status, error) {
	parsed, err := config.From(settings)
	if err != nil {
		return Status{}, err
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	e := &experiment{settings: parsed, options: o}
	tasks, known := e.tasksOf(step)
	if !known {
		return Status{}, fault.Input("there is no step %q", step)
	}
	if err := errors.Join(checkWork(o.Work), checkRecall(o.Recall), checkWays(o, parsed), checkCollection(parsed)); err != nil {
		return Status{}, err
	}
	if err := e.readAgainstPolicy(); err != nil {
		return Status{}, err
	}
	defer e.close()
	if err := e.enter(ctx, step == Select || step == All); err != nil {
		return Status{}, err
	}
	stopped := runTasks(ctx, tasks)
	status, err := e.status()
	return status, cmp.Or(stopped, err)
}

func checkWork(work string) error {
	if work == "" {
		return fault.Input("name the experiment's folder in Options.Work")
	}
	return nil
}

type task func(context.Context) error

// tasksOf has none for Select, which entering a new folder does.
func (e *experiment) tasksOf(step Step) (tasks []task, known bool) {
	tasks, known = map[Step][]task{
		Select:          {},
		Start:           {e.start},
		Train:           {e.train},
		Prepare:         {e.prepare},
		Snapshot:        {e.snapshot},
		Reply:           {e.reply},
		All:             {e.start, e.train, e.prepare, e.snapshot, e.reply},
		FollowupPrepare: {e.prepareFollowups},
	}[step]
	return tasks, known
}

func runTasks(ctx context.Context, tasks []task) error {
	for _, run := range tasks {
		err := run(ctx)
		if err != nil && ctx.Err() != nil {
			return fault.Partial("interrupted; nothing is lost, run again to go on")
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	e.dir, err = frozen.Own(e.options.Work)
	if err != nil {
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
	if err := e.loadCohort(); err != nil {
		return err
	}
	if len(e.farmers) == 0 {
		return fault.Input("%s %w yet; begin one with `dreamer backtest select`", e.options.Work, frozen.ErrNoExperiment)
	}
	found, err := e.dir.Read(pairs.ConfigFile, &e.config)
	if err == nil && !found {
		return fault.Input("%s is missing; restore it from a copy, or begin again in a new folder", e.dir.Path(pairs.ConfigFile))
	}
	return err
}

func (e *experiment) loadCohort() (err error) {
	e.farmers, err = cohort.Load(e.dir)
	if err != nil {
		return err
	}
	e.present, err = cohort.Present(e.dir, e.farmers)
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

package backtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/choose"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	defaultFarmers = 20
	defaultSeed    = 1
	standardInput  = "-"
)

// selection is what a cohort was chosen from, and how.
type selection struct {
	// TurnsFile is absolute, and empty for Langfuse.
	TurnsFile string    `json:"turns_file,omitempty"`
	Days      int       `json:"days,omitempty"`
	Until     time.Time `json:"until,omitzero"`
	Farmers   int       `json:"farmers"`
	Seed      int64     `json:"seed"`
	Named     []string  `json:"named,omitempty"`
}

// selectionOf lays the options that were given over s.
func selectionOf(o Options, s selection) selection {
	if o.TurnsFile != "" {
		s.TurnsFile = absolutePath(o.TurnsFile)
	}
	if o.Seed != nil {
		s.Seed = *o.Seed
	}
	s.Days = cmp.Or(o.Days, s.Days)
	s.Until = cmp.Or(o.Until, s.Until)
	if len(o.Named) > 0 {
		s.Named = farmerIDs(o.Named)
	}
	s.Farmers = cmp.Or(o.Farmers, len(s.Named), s.Farmers)
	return s
}

// farmerIDs returns each farmer once, in order, however his number was written.
func farmerIDs(named []string) (ids []string) {
	for _, name := range named {
		ids = append(ids, schema.FarmerID(name))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func absolutePath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && path != standardInput {
		return absolute
	}
	return path
}

func (e *experiment) choose(ctx context.Context, s selection) ([]cohort.Farmer, error) {
	if s.Farmers < 1 || s.Days < 0 {
		return nil, fault.Input("--farmers and --days must be 1 or more")
	}
	if len(s.Named) > 0 && s.Farmers != len(s.Named) {
		return nil, fault.Input("--farmer names the whole cohort; leave --farmers out")
	}
	if e.options.TurnsFile == standardInput && e.options.Stdin == nil {
		return nil, fault.Input("TurnsFile is -, so set Options.Stdin")
	}
	from := source.Selection{File: e.options.TurnsFile, Stdin: e.options.Stdin, Days: s.Days, Until: s.Until}
	turns, err := choose.ReadTurns(ctx, e.settings, from, time.Now())
	if err != nil {
		return nil, err
	}
	defer turns.Close()
	if tally := turns.Tally(); len(tally.Skipped) > 0 || turns.Len() == 0 {
		e.options.Log.Info(strings.TrimSuffix("read "+tally.String()+". "+tally.Advice(), ". "))
	}
	return e.draw(ctx, turns, s)
}

// begin freezes the cohort last: until then the folder holds no experiment.
func (e *experiment) begin(farmers []cohort.Farmer) error {
	s := selectionOf(e.options, selection{Farmers: defaultFarmers, Seed: defaultSeed})
	e.farmers = farmers
	e.present = farmers
	e.config = experimentConfig{
		Experiment: pairs.Experiment{
			Name:        filepath.Base(absolutePath(e.options.Work)),
			Seed:        s.Seed,
			MemoryArm:   "memory",
			BaselineArm: "no memory",
			Rule:        pairs.StandardRule(),
		},
		ID:        strings.ToLower(rand.Text()[:12]),
		Selection: s,
		Settings:  map[settingsGroup]variables{},
		Prompts:   map[string]string{},
		Stores:    map[pairs.Side]claimedStore{},
	}
	if err := e.pin(); err != nil {
		return err
	}
	e.options.Log.Info("selected", "farmers", len(farmers), "seed", s.Seed)
	return e.dir.Freeze(cohortFile, farmers)
}

// sameCohort refuses options that ask for another cohort. A file may have moved, if it gives the same one.
func (e *experiment) sameCohort(ctx context.Context) error {
	was := e.config.Selection
	switch now := selectionOf(e.options, was); {
	case !slices.Equal(now.Named, was.Named):
		return contradicts("--farmer", "other farmers")
	case now.Farmers != was.Farmers:
		return contradicts("--farmers", fmt.Sprint(was.Farmers, " farmers"))
	case now.Seed != was.Seed:
		return contradicts("--seed", fmt.Sprint("seed ", was.Seed))
	case now.Days != was.Days:
		return contradicts("--days", "another period")
	case !now.Until.Equal(was.Until):
		return contradicts("--until", "another period")
	case e.options.TurnsFile == "":
		return nil
	}
	again, err := e.choose(ctx, was)
	switch {
	case err == nil && reflect.DeepEqual(again, e.farmers):
		return nil
	case was.TurnsFile == absolutePath(e.options.TurnsFile) && was.TurnsFile != standardInput:
		e.options.Log.Warn("the turns file has changed or is gone, or turns were removed; going on with the frozen cohort")
		return nil
	}
	return contradicts("--turns-file", "other turns, from "+cmp.Or(was.TurnsFile, "Langfuse"))
}

// Package eval scores what the dreamer remembers against labels, in a scratch store.
//
// [Run] takes the turns and the labels from files. The presets of [RunPreset] bring their own, and are
// learned and scored by the same code. Settings are given by their documented names, such as
// DREAMER_MODEL; the environment is not read, and the configured store is never opened.
package eval

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/choose"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// Options names what [Run] learns from and scores against.
type Options struct {
	// TurnsFile holds the turns; "-" reads Stdin.
	TurnsFile string
	Stdin     io.Reader
	// ExpectFile holds the labels.
	ExpectFile string
	// Farmers, unless empty, chooses among the labelled farmers.
	Farmers  []string
	Proposer dreamer.Proposer
	// BySession makes one run for each round of sessions, instead of one for all the turns.
	BySession bool
	// LearnedFile, if set, is an export to score instead of learning.
	LearnedFile string
	// ExportFile, if set, is replaced with an export of what was learned.
	ExportFile string
	// BaselineFile, if set, holds the JSON lines of an earlier report to compare with.
	BaselineFile string
	Log          *slog.Logger
}

// Run learns the labelled farmers' turns into a scratch store and scores what it then holds. If some
// turns could not be learned, the error is [dreamer.ErrPartial] and the report says how many. A report
// that is worse than the baseline comes with an error too.
func Run(ctx context.Context, variables map[string]string, o Options) (Report, error) {
	settings, err := config.From(variables)
	if err != nil {
		return Report{}, err
	}
	if o.LearnedFile != "" && (o.BySession || cmp.Or(o.Proposer, dreamer.Agent) != dreamer.Agent) {
		return Report{}, fault.Input("--learned learns nothing; leave out --by-session, --pipeline and --extractive")
	}
	labels, err := o.chosenLabels(ctx, settings)
	if err != nil {
		return Report{}, err
	}
	var earlier *baseline
	if o.BaselineFile != "" {
		earlier, err = readBaseline(o.BaselineFile, labels)
		if err != nil {
			return Report{}, err
		}
	}
	if err := o.checkExport(settings.Store.Path); err != nil {
		return Report{}, err
	}
	report := reportOn(labels)
	err = inScratchStore(ctx, settings, func(services *wire.Services) error {
		if err := report.fillStore(ctx, services, labels, o); err != nil {
			return err
		}
		return report.score(ctx, services, labels)
	})
	if err != nil {
		return Report{}, err
	}
	if earlier != nil {
		report.Changes = earlier.changes(report)
	}
	if report.TurnsLeft > 0 {
		return report, fault.Partial("%d of %d turns could not be learned, and count as missed; the log says why",
			report.TurnsLeft, report.Turns)
	}
	return report, worseError(report.Changes)
}

// reportOn counts the labels, with none of them met yet.
func reportOn(all []farmerLabels) Report {
	r := Report{Farmers: len(all)}
	var digests []string
	for _, labels := range all {
		digests = append(digests, labels.digest())
		r.Turns += len(labels.turns)
		r.LabelledFacts += len(labels.facts)
		r.Facts += len(labels.keep)
		r.Matters += len(labels.matters)
		r.Secrets += len(labels.never)
		r.RoutineTurns += len(labels.routine)
		r.UsefulTurns += len(labels.useful)
		r.Questions += len(labels.questions)
	}
	r.LabelsDigest = text.Digest(digests...)
	return r
}

// fillStore learns or loads the memories, and saves them before scoring can fail.
func (r *Report) fillStore(ctx context.Context, services *wire.Services, labels []farmerLabels, o Options) (err error) {
	if o.LearnedFile != "" {
		err = loadExport(ctx, services, o.LearnedFile, labels)
	} else {
		r.Proposer = cmp.Or(o.Proposer, dreamer.Agent)
		r.BySession = o.BySession
		_, err = r.learn(ctx, services, labels, dreamer.Options{Proposer: o.Proposer, Log: o.Log})
	}
	if err != nil || o.ExportFile == "" {
		return err
	}
	return saveExport(ctx, services, o.ExportFile)
}

// chosenLabels checks all the labels, whichever farmers are chosen.
func (o Options) chosenLabels(ctx context.Context, settings *config.Settings) ([]farmerLabels, error) {
	if o.TurnsFile == "" || o.ExpectFile == "" {
		return nil, fault.Input("eval needs both --turns-file and --expect")
	}
	if o.TurnsFile == "-" && o.Stdin == nil {
		return nil, fault.Input("TurnsFile is -, so set Options.Stdin")
	}
	turns, err := choose.ReadTurns(ctx, settings, source.Selection{File: o.TurnsFile, Stdin: o.Stdin}, time.Time{})
	if err != nil {
		return nil, err
	}
	defer turns.Close()
	labels, err := readLabels(o.ExpectFile, turns)
	if err != nil {
		return nil, err
	}
	chosen := map[string]bool{}
	for i, farmer := range o.Farmers {
		farmer = schema.FarmerID(farmer)
		if !slices.ContainsFunc(labels, func(l farmerLabels) bool { return l.farmer == farmer }) {
			return nil, fault.Input("--farmer number %d has no labels in %s; check the id", i+1, o.ExpectFile)
		}
		chosen[farmer] = true
	}
	labels = slices.DeleteFunc(labels, func(l farmerLabels) bool { return len(chosen) > 0 && !chosen[l.farmer] })
	slices.SortFunc(labels, func(a, b farmerLabels) int { return cmp.Compare(a.farmer, b.farmer) })
	return labels, nil
}

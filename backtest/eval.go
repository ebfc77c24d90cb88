package backtest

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
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// EvalOptions names what [Eval] learns from and scores against.
type EvalOptions struct {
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

// Eval learns the labelled farmers' turns into a scratch store and scores what it then holds. If some
// turns could not be learned, the error is [dreamer.ErrPartial] and the report says how many. A report
// that is worse than the baseline comes with an error too. It is for this module alone, which can build settings.
func Eval(ctx context.Context, settings *config.Settings, o EvalOptions) (EvalReport, error) {
	if o.LearnedFile != "" && (o.BySession || cmp.Or(o.Proposer, dreamer.Agent) != dreamer.Agent) {
		return EvalReport{}, fault.Input("--learned learns nothing; leave out --by-session, --pipeline and --extractive")
	}
	labels, err := o.chosenLabels(ctx, settings)
	if err != nil {
		return EvalReport{}, err
	}
	var earlier *baseline
	if o.BaselineFile != "" {
		earlier, err = readBaseline(o.BaselineFile, labels)
		if err != nil {
			return EvalReport{}, err
		}
	}
	if err := o.checkExport(settings.Store.Path); err != nil {
		return EvalReport{}, err
	}
	report := reportOn(labels)
	err = inScratchStore(ctx, settings, func(services *wire.Services) error {
		if err := report.fillStore(ctx, services, labels, o); err != nil {
			return err
		}
		return report.score(ctx, services, labels)
	})
	if err != nil {
		return EvalReport{}, err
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
func reportOn(all []farmerLabels) EvalReport {
	r := EvalReport{Farmers: len(all)}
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
func (r *EvalReport) fillStore(ctx context.Context, services *wire.Services, labels []farmerLabels, o EvalOptions) (err error) {
	if o.LearnedFile != "" {
		err = loadExport(ctx, services, o.LearnedFile, labels)
	} else {
		r.Proposer = cmp.Or(o.Proposer, dreamer.Agent)
		r.BySession = o.BySession
		err = r.learn(ctx, services, labels, o)
	}
	if err != nil || o.ExportFile == "" {
		return err
	}
	return saveExport(ctx, services, o.ExportFile)
}

// chosenLabels checks all the labels, whichever farmers are chosen.
func (o EvalOptions) chosenLabels(ctx context.Context, settings *config.Settings) ([]farmerLabels, error) {
	if o.TurnsFile == "" || o.ExpectFile == "" {
		return nil, fault.Input("eval needs both --turns-file and --expect")
	}
	turns, err := source.ReadTurns(ctx, settings, source.Selection{File: o.TurnsFile, Stdin: o.Stdin}, time.Time{})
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

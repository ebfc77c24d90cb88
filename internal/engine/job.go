package engine

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	defaultBatchSize = 10
	maxBatchSize     = 100
)

// Job says what a run reads and how it learns. The fields are those that dreamer.Options documents.
type Job struct {
	intake.Request

	Proposer      propose.Kind
	Instructions  string
	BatchSize     int
	RetryRejected bool
	Force         bool
	Sample        int
	Seed          int64

	MaxCalls    int
	MaxDuration time.Duration
	MetricsFile string

	DryRun bool
	Plan   *writer.Plan

	Report func(FarmerReport)
	Log    *slog.Logger
}

// FarmerReport is what a run did for one farmer. The fields are those that dreamer.FarmerReport documents.
type FarmerReport struct {
	Farmer    string
	Results   []schema.Result
	TurnsNew  int
	TurnsLeft int
	Err       error
	Index     int
	Total     int
	Unkept    []writer.Explanation
}

// Result is a run's record, and what its caller is told besides.
type Result struct {
	runs.Run
	Read         source.Tally
	TurnsWaiting int
	FarmersInUse int
	PromptChars  int
}

func (j Job) withDefaults() Job {
	j.Proposer = cmp.Or(j.Proposer, propose.Agent)
	j.BatchSize = cmp.Or(j.BatchSize, defaultBatchSize)
	j.Log = cmp.Or(j.Log, slog.New(slog.DiscardHandler))
	var farmers []string
	for _, farmer := range j.Farmers {
		farmers = append(farmers, schema.FarmerID(farmer))
	}
	j.Farmers = farmers
	return j
}

func (j Job) usesModel() bool { return j.Proposer != propose.Extractive }

func (j Job) covers(farmer string) bool {
	return len(j.Farmers) == 0 || slices.Contains(j.Farmers, farmer)
}

// retryBatchSize is smaller: the answer that blocked a batch may have been too long, or one turn at fault.
func (j Job) retryBatchSize() int { return (j.BatchSize + 1) / 2 }

// checkOptions refuses what cannot work whatever the settings.
func checkOptions(job Job) error {
	switch {
	case slices.Contains(job.Farmers, ""):
		return fault.Input("--farmer is empty; give a phone number or id, or leave it out to run for every farmer")
	case !slices.Contains([]propose.Kind{propose.Agent, propose.Pipeline, propose.Extractive}, job.Proposer):
		return fault.Input("there is no proposer %q; choose agent, pipeline or extractive", job.Proposer)
	case job.BatchSize < 1 || job.BatchSize > maxBatchSize:
		return fault.Input("--batch-size must be from 1 to %d", maxBatchSize)
	case job.Days < 0:
		return fault.Input("--days must be 1 or more")
	case job.Sample < 0:
		return fault.Input("--sample must be 1 or more")
	case job.MaxCalls < 0 || job.MaxDuration < 0:
		return fault.Input("--max-calls and --max-duration cannot be negative")
	case job.Plan != nil && !job.DryRun:
		return fault.Input("--plan saves a dry run; add --dry-run")
	case job.File == "-" && job.Stdin == nil && job.Turns == nil:
		return fault.Input(`TurnsFile is "-", but Stdin is nil; give a reader, or the name of a file`)
	}
	return nil
}

// check refuses what cannot work, before anything is read.
func (e *Engine) check(job Job) error {
	if err := checkOptions(job); err != nil {
		return err
	}
	switch {
	case job.usesModel() && e.parts.Model == nil:
		return fault.Input("no model is set: set DREAMER_BASE_URL and DREAMER_MODEL, " +
			"or add --extractive to keep the farmers' own sentences without one")
	case !job.usesModel() && e.parts.Settings.Store.IsQdrant() && !job.Force && !job.DryRun:
		return fault.Input("--extractive keeps untranslated sentences, which the reply bot searches poorly, " +
			"and marks their turns done; add --force to write them to Qdrant anyway, or unset QDRANT_URL to use a SQLite file")
	case job.usesModel():
		return propose.CheckWindow(e.proposerParts(), job.Proposer, job.Instructions)
	}
	return nil
}

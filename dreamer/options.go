package dreamer

import (
	"io"
	"log/slog"
	"time"

	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// Proposer names a way of proposing memories.
type Proposer string

// The proposers.
const (
	// Agent may search and read the farmer's memories before it proposes, and may mend a rejection once.
	Agent Proposer = "agent"
	// Pipeline is the baseline: one structured call a batch, with no tools.
	Pipeline Proposer = "pipeline"
	// Extractive uses no model. It keeps the farmer's own sentences, untranslated.
	Extractive Proposer = "extractive"
)

// Options shapes a run. The zero value has the agent learn from Langfuse, for every farmer.
type Options struct {
	// Farmers limits the run to those named, in any spelling.
	Farmers []string
	// Days counts back from Until, or from now. Without it a file is read whole, and Langfuse from its watermark.
	Days int
	// Until, unless zero, is the time of the last turn to read. A later one in a file is an error.
	Until time.Time
	// TurnsFile is read instead of Langfuse; "-" reads Stdin.
	TurnsFile string
	Stdin     io.Reader
	// Turns, unless nil, are read instead of either, and checked like the lines of a file.
	Turns []schema.Turn

	Proposer Proposer
	// Instructions, unless empty, replace what a model is told about proposing, other than how to
	// hand in its answer. {{rule}}, {{examples}}, {{headline}} and {{fields}} are filled in.
	Instructions string
	// BatchSize is the most turns in a batch; zero is 10.
	BatchSize int
	// RetryRejected reads rejected and parked turns again.
	RetryRejected bool
	// Force lets the extractive proposer write to Qdrant.
	Force bool
	// Sample, unless zero, limits the run to that many of the farmers who have turns, drawn by Seed. The watermark stays.
	Sample int
	Seed   int64

	// MaxCalls and MaxDuration, unless zero, end the run early with [ErrPartial]. The next one goes on.
	// If they may not cover every farmer, those with an open matter go first.
	MaxCalls    int
	MaxDuration time.Duration
	// MetricsFile, if set, is replaced with the run's Prometheus metrics, however it ends. A dry run leaves it alone.
	MetricsFile string

	// DryRun writes nothing. Plan, if set, receives what it would have written.
	DryRun bool
	Plan   *writer.Plan

	// Report, if set, is called as each farmer is finished, never twice at once.
	Report func(FarmerReport)
	// Log, if set, gets counts and reasons under a pseudonym, and no chat text.
	Log *slog.Logger
}

// PromptHash returns a SHA-256, in hex, of the instructions and tools that a run with these options
// gives a model, under the built-in policy. It is empty for [Extractive].
func (o Options) PromptHash() string {
	return propose.PromptHash(propose.Kind(o.Proposer), o.Instructions)
}

func (o Options) job() engine.Job {
	selection := source.Selection{
		Farmers: o.Farmers,
		Days:    o.Days,
		Until:   o.Until,
		File:    o.TurnsFile,
		Stdin:   o.Stdin,
	}
	job := engine.Job{
		Request:       intake.Request{Selection: selection, Turns: o.Turns},
		Proposer:      propose.Kind(o.Proposer),
		Instructions:  o.Instructions,
		BatchSize:     o.BatchSize,
		RetryRejected: o.RetryRejected,
		Sample:        o.Sample,
		Seed:          o.Seed,
		Force:         o.Force,
		MaxCalls:      o.MaxCalls,
		MaxDuration:   o.MaxDuration,
		MetricsFile:   o.MetricsFile,
		DryRun:        o.DryRun,
		Plan:          o.Plan,
		Log:           o.Log,
	}
	if o.Report != nil {
		job.Report = func(report engine.FarmerReport) { o.Report(FarmerReport(report)) }
	}
	return job
}

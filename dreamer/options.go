package dreamer

import (
	"cmp"
	"io"
	"log/slog"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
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

const (
	defaultBatchSize = 10
	maxBatchSize     = 100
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
	// Turns, unless nil, are read instead of either.
	Turns []schema.Turn

	Proposer Proposer
	// Instructions, unless empty, replace what a model is told about proposing, other than how to
	// hand in its answer. {{rule}}, {{examples}}, {{headline}} and {{fields}} are filled in, as in prompts/propose.txt.
	Instructions string
	// BatchSize is the most turns in a batch; zero is 10.
	BatchSize int
	// RetryRejected reads rejected and parked turns again.
	RetryRejected bool
	// Force lets the extractive proposer write to Qdrant.
	Force bool

	// MaxCalls and MaxDuration, unless zero, end the run early with [ErrPartial]. The next one goes on.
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

	// Part is for this module's workers, which alone can build one. Programs leave it nil.
	Part *intake.Part
}

// complete fills in the defaults, and refuses what cannot work before anything is read.
func (d *Dreamer) complete(o Options) (Options, error) {
	o.Proposer, o.BatchSize = cmp.Or(o.Proposer, Agent), cmp.Or(o.BatchSize, defaultBatchSize)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	farmers := make([]string, len(o.Farmers))
	for i, farmer := range o.Farmers {
		if farmers[i] = schema.FarmerID(farmer); farmers[i] == "" {
			return o, fault.Input("--farmer is empty; give a phone number or id, or leave it out to run for every farmer")
		}
	}
	o.Farmers = farmers
	switch {
	case o.Proposer != Agent && o.Proposer != Pipeline && o.Proposer != Extractive:
		return o, fault.Input("there is no proposer %q; choose agent, pipeline or extractive", o.Proposer)
	case o.BatchSize < 1 || o.BatchSize > maxBatchSize:
		return o, fault.Input("--batch-size must be from 1 to %d", maxBatchSize)
	case o.Days < 0:
		return o, fault.Input("--days must be 1 or more")
	case o.MaxCalls < 0 || o.MaxDuration < 0:
		return o, fault.Input("--max-calls and --max-duration cannot be negative")
	case o.Plan != nil && !o.DryRun:
		return o, fault.Input("--plan saves a dry run; add --dry-run")
	case o.Proposer != Extractive && d.services.Model == nil:
		return o, fault.Input("no model is set: set DREAMER_BASE_URL and DREAMER_MODEL, or add --extractive to keep the farmers' own sentences without one")
	case o.Proposer == Extractive && d.services.Settings.Store.IsQdrant() && !o.Force && !o.DryRun:
		return o, fault.Input("--extractive keeps untranslated sentences, which the reply bot searches poorly, and marks their turns done; " +
			"add --force to write them to Qdrant anyway, or unset QDRANT_URL to use a SQLite file")
	}
	return o, nil
}

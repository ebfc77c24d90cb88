package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

// reading says whose memories a command reads, and how.
type reading struct {
	farmer  farmerFlag
	asOf    string
	knownAt string
	// searches needs the vectors, and so the store's own embedder.
	searches bool
	// forReply heeds the reply-use flag.
	forReply bool
	// lineage is loaded for --json alone.
	lineage *memory.Lineage
	// pruned is what retain has taken of him.
	pruned writer.Pruned
}

// identified returns a copy of entry with its matter id. That of a memory stored in format 1 comes from its lineage.
func (r *reading) identified(entry *store.Entry) *store.Entry {
	completed := *entry
	if known := r.lineage.Find(entry.ID); known != nil {
		completed.MatterID = known.MatterID
	}
	return &completed
}

// operatorFields is what --json adds to the bot's row of a memory.
type operatorFields struct {
	MatterID     string    `json:"matter_id,omitempty"`
	StaffWroteAt time.Time `json:"staff_ts,omitzero"`
}

func (r *reading) operatorFields(entry *store.Entry) operatorFields {
	return operatorFields{MatterID: r.identified(entry).MatterID, StaffWroteAt: entry.StaffWroteAt}
}

// readFunc is the work of a command that reads one farmer.
type readFunc func(ctx context.Context, memories *recall.Recall, args []string) error

// reads completes a command that reads one farmer.
func (a *app) reads(command *cobra.Command, how *reading, work readFunc) *cobra.Command {
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
		asOf, err := parseTime("--as-of", how.asOf, services.Settings.Zone)
		if err != nil {
			return err
		}
		knownAt, err := parseTime("--known-at", how.knownAt, services.Settings.Zone)
		if err != nil {
			return err
		}
		known, err := services.Writer().KnownAt(ctx, string(how.farmer), knownAt)
		if err != nil {
			return err
		}
		if known != nil {
			for _, gap := range known.Gaps {
				a.hint("%s", gap)
			}
		}
		if how.searches {
			if err := services.Fit().CheckEmbedder(ctx); err != nil {
				return err
			}
		}
		engine := recallEngine(services)
		load := engine.ForOperator
		if how.forReply {
			load = engine.ForReply
		}
		memories, err := load(ctx, services.Store, string(how.farmer), recall.Options{AsOf: asOf, Known: known, NoVectors: !how.searches})
		if err != nil {
			return err
		}
		if a.json {
			how.lineage, err = memory.LoadLineage(ctx, services.Store, string(how.farmer))
			if err != nil {
				return err
			}
		}
		how.pruned, err = services.Writer().Pruned(ctx, string(how.farmer))
		if err != nil {
			return err
		}
		a.noteGaps(how.pruned, asOf, services.Settings.Zone)
		a.noteMissingStore(ctx, services)
		return work(ctx, memories, args)
	})
	command.Flags().StringVar(&how.asOf, "as-of", "", "what was current at this `TIME`, by the time of the turns")
	command.Flags().StringVar(&how.knownAt, "known-at", "", "what the store held at this `TIME`, by the time of writing")
	return requireFarmer(command, &how.farmer)
}

// noteMissingStore keeps a wrong folder or collection name from passing for an empty store.
func (a *app) noteMissingStore(ctx context.Context, services *wire.Services) {
	if described, err := services.Store.Describe(ctx); err == nil && !described.Exists {
		a.hint("There is no store at %s yet; run makes it. "+
			"If you meant another, check MEMORY_DB, or QDRANT_URL and QDRANT_COLLECTION.", described.Location)
	}
}

func statusOf(memories *recall.Recall, entry *store.Entry) string {
	if memories.Overdue(entry) {
		return string(entry.Status) + ", overdue"
	}
	return string(entry.Status)
}

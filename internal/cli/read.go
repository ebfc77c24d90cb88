package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// reading says whose memories a command reads, and how.
type reading struct {
	farmer farmerFlag
	asOf   string
	// searches needs the vectors, and so the store's own embedder. forReply heeds the reply-use flag.
	searches, forReply bool
}

// reads completes a command that reads one farmer.
func (a *app) reads(command *cobra.Command, how *reading, work func(ctx context.Context, memories *recall.Recall, args []string) error) *cobra.Command {
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
		asOf, err := parseTime("--as-of", how.asOf, services.Settings.Zone)
		if err == nil && how.searches {
			err = services.Fit().CheckEmbedder(ctx)
		}
		if err != nil {
			return err
		}
		engine := recall.New(services.Embedder, services.Settings.Limits, services.Settings.Zone)
		load := engine.ForOperator
		if how.forReply {
			load = engine.ForReply
		}
		memories, err := load(ctx, services.Store, string(how.farmer), recall.Options{AsOf: asOf, NoVectors: !how.searches})
		if err != nil {
			return err
		}
		a.noteMissingStore(ctx, services)
		return work(ctx, memories, args)
	})
	command.Flags().StringVar(&how.asOf, "as-of", "", "what was current at this `TIME`, by the time of the turns")
	return requireFarmer(command, &how.farmer)
}

// noteMissingStore keeps a wrong folder or collection name from passing for an empty store.
func (a *app) noteMissingStore(ctx context.Context, services *wire.Services) {
	if described, err := services.Store.Describe(ctx); err == nil && !described.Exists {
		a.hint("There is no store at %s yet; run makes it. If you meant another, check MEMORY_DB, or QDRANT_URL and QDRANT_COLLECTION.", described.Location)
	}
}

// memoryLine is a memory in JSON: the bot's row, and the stored fields that an operator may also see.
type memoryLine struct {
	recall.Row
	Farmer   string          `json:"farmer_id"`
	Account  string          `json:"expanded"`
	Metadata schema.Metadata `json:"metadata"`
}

func lineOf(entry *store.Entry) memoryLine {
	return memoryLine{recall.RowOf(entry), entry.Farmer, entry.Account, entry.Metadata}
}

func (a *app) listCommand() *cobra.Command {
	var statuses []string
	var filters map[string]string
	command := a.reads(&cobra.Command{
		Use:     "list",
		Short:   "List a farmer's current memories, newest first",
		Example: "  dreamer list --farmer 9000000001 --status open --filter animal=Gauri",
		Args:    takes(),
	}, new(reading), func(ctx context.Context, memories *recall.Recall, _ []string) error {
		listing := recall.Listing{Filters: schema.Metadata{}, Limit: max(len(memories.Current()), 1)}
		for _, status := range statuses {
			listing.Statuses = append(listing.Statuses, schema.Status(status))
		}
		for key, value := range filters {
			listing.Filters[key], _ = json.Marshal(value) // a string cannot fail
		}
		page, err := memories.List(ctx, listing)
		if err != nil {
			return err
		}
		var lines []memoryLine
		var rows [][]string
		for _, entry := range page.Entries {
			lines = append(lines, lineOf(entry))
			rows = append(rows, []string{entry.ID, statusOf(memories, entry), day(entry.LastSaid, memories.Zone()), strconv.Itoa(max(entry.TimesRaised, 1)),
				strings.Join(strings.Fields(entry.Headline), " ")})
		}
		switch {
		case a.json:
			return printJSON(a.stdout, lines...)
		case len(rows) == 0:
			a.hint("No memories.")
		default:
			a.table([]string{"ref", "status", "said", "raised", "headline"}, rows)
		}
		return nil
	})
	command.Flags().StringSliceVar(&statuses, "status", nil, "only these: open, pending, resolved or n/a")
	command.Flags().StringToStringVar(&filters, "filter", nil, "only where this metadata `KEY=VALUE` holds")
	return command
}

func statusOf(memories *recall.Recall, entry *store.Entry) string {
	if memories.Overdue(entry) {
		return string(entry.Status) + ", overdue"
	}
	return string(entry.Status)
}

func (a *app) searchCommand() *cobra.Command {
	var query recall.Query
	var limit countFlag
	command := a.reads(&cobra.Command{
		Use:     "search QUERY",
		Short:   "Find the passages of a farmer's memories that answer a question",
		Example: "  dreamer search --farmer 9000000001 'the short payment in August'",
		Args:    takesQuery,
	}, &reading{searches: true}, func(ctx context.Context, memories *recall.Recall, args []string) error {
		if query.Text, query.Limit = strings.Join(args, " "), int(limit); !slices.Contains([]recall.Mode{recall.Hybrid, recall.Dense, recall.Keywords}, query.Mode) {
			return fault.Input("--mode must be hybrid, dense or keywords")
		}
		hits, err := memories.SearchPassages(ctx, query)
		if err != nil {
			return err
		}
		rows := recall.HitRows(hits)
		if a.json {
			return printJSON(a.stdout, rows...)
		}
		for i, row := range rows {
			a.sayIndented("", fmt.Sprintf("%d. ", i+1), row.Headline)
			a.say("   %s, %s, chunk %d of %d", row.ID, row.Status, row.ChunkNumber, row.ChunkCount)
			a.sayIndented("   ", "  ", row.Passage)
			a.say("")
		}
		if len(rows) == 0 {
			a.hint("Nothing found.")
		}
		return nil
	})
	command.Flags().Var(&limit, "limit", "the most passages to give (default 3)")
	command.Flags().StringVar(&query.MemoryRef, "memory", "", "search only the memory with this `REF`")
	command.Flags().StringVar((*string)(&query.Mode), "mode", string(recall.Hybrid), "hybrid, dense (as the live bot searches) or keywords")
	return command
}

func (a *app) profileCommand() *cobra.Command {
	return a.reads(&cobra.Command{
		Use:     "profile",
		Short:   "Print a farmer's standing record, with the quotes behind it",
		Example: "  dreamer profile --farmer 9000000001",
		Args:    takes(),
	}, new(reading), func(_ context.Context, memories *recall.Recall, _ []string) error {
		profile := memories.Profile()
		if a.json {
			shown := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
			maps.Copy(shown.Values, profile.Values)
			maps.Copy(shown.Evidence, profile.Evidence)
			return printJSON(a.stdout, shown)
		}
		for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
			a.sayIndented("", field+": ", profile.Values[field])
			a.sayQuotes("  ", profile.Evidence[field], memories.Zone())
		}
		if len(profile.Values) == 0 {
			a.hint("No standing record.")
		}
		return nil
	})
}

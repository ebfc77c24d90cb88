package cli

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// memoryLine is a memory in JSON: the bot's row, and the stored fields that an operator may also see.
type memoryLine struct {
	recall.Row
	operatorFields
	Farmer   string          `json:"farmer_id"`
	Account  string          `json:"expanded"`
	Metadata schema.Metadata `json:"metadata"`
}

func lineOf(how *reading, entry *store.Entry) memoryLine {
	return memoryLine{
		Row:            recall.RowOf(entry),
		operatorFields: how.operatorFields(entry),
		Farmer:         entry.Farmer,
		Account:        entry.Account,
		Metadata:       entry.Metadata,
	}
}

func (a *app) listCommand() *cobra.Command {
	var statuses []string
	var filters map[string]string
	how := new(reading)
	command := a.reads(&cobra.Command{
		Use:     "list",
		Short:   "List a farmer's current memories, newest first",
		Example: "  dreamer list --farmer 9000000001 --status open --filter animal=Gauri",
		Args:    takes(),
	}, how, func(ctx context.Context, memories *recall.Recall, _ []string) error {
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
		if a.json {
			var lines []memoryLine
			for _, entry := range page.Entries {
				lines = append(lines, lineOf(how, entry))
			}
			return printJSON(a.stdout, lines...)
		}
		if len(page.Entries) == 0 {
			a.hint("No memories.")
			return nil
		}
		var rows [][]string
		for _, entry := range page.Entries {
			rows = append(rows, []string{
				entry.ID,
				statusOf(memories, entry),
				day(entry.LastSaid, memories.Zone()),
				strconv.Itoa(entry.SessionCount()),
				oneLine(entry.Headline),
			})
		}
		a.table([]string{"ref", "status", "said", "raised", "headline"}, rows)
		return nil
	})
	command.Flags().StringSliceVar(&statuses, "status", nil, "only these: open, pending, resolved or n/a")
	command.Flags().StringToStringVar(&filters, "filter", nil, "only where this metadata `KEY=VALUE` holds")
	return command
}

package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
)

type hitLine struct {
	recall.HitRow
	operatorFields
}

func (a *app) searchCommand() *cobra.Command {
	var query recall.Query
	var limit countFlag
	how := &reading{searches: true}
	command := a.reads(&cobra.Command{
		Use:     "search QUERY",
		Short:   "Find the passages of a farmer's memories that answer a question",
		Example: "  dreamer search --farmer 9000000001 'the short payment in August'",
		Args:    takesQuery,
	}, how, func(ctx context.Context, memories *recall.Recall, args []string) error {
		query.Text = strings.Join(args, " ")
		query.Limit = int(limit)
		if !slices.Contains([]recall.Mode{recall.Hybrid, recall.Dense, recall.Keywords}, query.Mode) {
			return fault.Input("--mode must be hybrid, dense or keywords")
		}
		hits, err := memories.SearchPassages(ctx, query)
		if err != nil {
			return err
		}
		rows := recall.HitRows(hits)
		if a.json {
			lines := make([]hitLine, len(rows))
			for i, row := range rows {
				lines[i] = hitLine{HitRow: row, operatorFields: how.operatorFields(hits[i].Entry)}
			}
			return printJSON(a.stdout, lines...)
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
	command.Flags().StringVar((*string)(&query.Mode), "mode", string(recall.Hybrid),
		"hybrid, dense (as the live bot searches) or keywords")
	return command
}

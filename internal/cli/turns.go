package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/choose"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) turnsCommand() *cobra.Command {
	var from sourceFlags
	command := &cobra.Command{
		Use:     "turns",
		Short:   "Print the turns that a source yields, unmasked, as a turns file",
		Example: "  dreamer turns --farmer 9000000001 --days 7 > turns.jsonl",
		Args:    takes(),
		RunE:    a.action(func(ctx context.Context, _ []string) error { return a.printTurns(ctx, from) }),
	}
	from.addTo(command)
	command.Flag("days").Usage = fmt.Sprintf("read this many days back (default: a file whole, %d of Langfuse)",
		source.DefaultDays)
	return command
}

func (a *app) printTurns(ctx context.Context, from sourceFlags) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	selection, err := a.selection(from, settings)
	if err != nil {
		return err
	}
	turns, err := choose.ReadTurns(ctx, settings, selection, time.Now())
	if err != nil {
		return err
	}
	defer turns.Close()
	out := bufio.NewWriter(a.stdout)
	for turn, err := range turns.All() {
		if err != nil {
			return err
		}
		if err := printJSON(out, turn); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	a.hint("%s", turns.Tally())
	if advice := turns.Tally().Advice(); advice != "" {
		a.hint("%s", advice)
	} else if from.file == "" && turns.Tally().Turns == 0 {
		days := cmp.Or(selection.Days, source.DefaultDays)
		a.hint("Langfuse was read %s back; choose a longer period with --days", text.Count(days, "day"))
	}
	return nil
}

func (a *app) backlogCommand() *cobra.Command {
	var farmer farmerFlag
	return allowFarmer(&cobra.Command{
		Use:     "backlog",
		Short:   "List the turns that are pending, parked or had a proposal rejected",
		Example: "  dreamer backlog\n  dreamer run --retry-rejected",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			a.noteMissingStore(ctx, services)
			stuck, err := services.Writer().Backlog(ctx, string(farmer))
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(a.stdout, stuck...)
			case len(stuck) == 0:
				a.hint("No turn is pending, parked or rejected.")
				return nil
			}
			var rows [][]string
			for _, turn := range stuck {
				rows = append(rows, []string{turn.Farmer, turn.Turn, day(turn.Time, services.Settings.Zone), turn.State, turn.Reason})
			}
			a.table([]string{"farmer", "turn", "said", "state", "reason"}, rows)
			a.hint("The next run reads the pending turns; run --retry-rejected reads the others too.")
			return nil
		}),
	}, &farmer)
}

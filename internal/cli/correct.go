package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) correctCommand() *cobra.Command {
	var farmer farmerFlag
	var correction writer.Correction
	command := requireFarmer(&cobra.Command{
		Use:   "correct REF",
		Short: "Write a new version of a memory from your own text",
		Example: "  dreamer correct 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 \\\n" +
			"    --text 'The shortfall was Rs 4,560.' --corrects 'Rs 4,650'\n" +
			"  dreamer correct 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 --deadline none --set animal=Gauri",
		Args: takes("a memory's REF"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			if correction.Text == "" && correction.Headline == "" && correction.Deadline == "" && len(correction.Metadata) == 0 {
				return fault.Input("correct needs --text, to add to the account, or --headline, --deadline or --set")
			}
			result, err := services.Writer().Correct(ctx, string(farmer), args[0], correction)
			if err != nil {
				return err
			}
			return a.wrote(repair{Action: "correct", Ref: args[0], DryRun: correction.DryRun}, result, services.Settings.Zone)
		}),
	}, &farmer)
	flags := command.Flags()
	flags.StringVar(&correction.Text, "text", "", "what is right; it is added to the account, dated today")
	flags.StringVar(&correction.Headline, "headline", "",
		"where the matter stands now (default: the old headline put right, or else followed by the text)")
	flags.StringArrayVar(&correction.Corrects, "corrects", nil,
		"the wrong `WORDS` of the account; they stay, marked with the text")
	flags.StringVar((*string)(&correction.Status), "status", "", "open, pending, resolved or n/a (default: unchanged)")
	flags.StringVar(&correction.Deadline, "deadline", "", "the `DAY` by which it is due, as 2026-10-31, or none")
	flags.Var((*metadataFlag)(&correction.Metadata), "set", "a key of the metadata, or KEY=none to clear one; can be repeated")
	flags.BoolVar(&correction.DryRun, "dry-run", false, "show the new version, and write nothing")
	return command
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) forgetCommand() *cobra.Command {
	var farmer farmerFlag
	var words string
	var yes bool
	command := &cobra.Command{
		Use:   "forget REF",
		Short: "Remove a memory for good, or one statement from every version of it",
		Example: "  dreamer forget 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 --yes\n" +
			"  dreamer forget 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 --text 'owes the shop' --yes",
		Args: takes("a memory's REF"),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
		if !yes {
			return fault.Input("forget cannot be undone; add --yes to go ahead")
		}
		w := services.Writer()
		if command.Flags().Changed("text") {
			versions, err := w.ForgetText(ctx, string(farmer), args[0], words)
			if err != nil {
				return err
			}
			message := "Removed the statement, and the quotes behind it, from " + text.Count(versions, "version") + "."
			return a.decided("forget", args[0], message)
		}
		versions, err := w.Forget(ctx, string(farmer), args[0])
		if err != nil {
			return err
		}
		return a.decided("forget", args[0], "Forgot the memory: "+text.Count(versions, "version")+", with chunks and quotes.")
	})
	command.Flags().StringVar(&words, "text", "", "remove only the sentences that hold these `WORDS`")
	command.Flags().BoolVar(&yes, "yes", false, "confirm that it cannot be undone")
	return requireFarmer(command, &farmer)
}

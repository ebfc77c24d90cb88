package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) exportCommand() *cobra.Command {
	var farmer farmerFlag
	return allowFarmer(&cobra.Command{
		Use:     "export",
		Short:   "Print every version and the bookkeeping, one point a line",
		Example: "  dreamer export > memories.jsonl",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			if described, err := services.Store.Describe(ctx); err == nil && !described.Exists {
				a.hint("There is no store at %s, so the export is empty.", described.Location)
			}
			return services.Writer().Export(ctx, a.stdout, string(farmer))
		}),
	}, &farmer)
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "import FILE",
		Short:   "Store an export, keeping its text and ids; - is standard input",
		Example: "  dreamer import memories.jsonl",
		Args:    takes("an export FILE"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			in := a.stdin
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return fault.Input("%w", err)
				}
				defer file.Close()
				in = file
			}
			imported, err := services.Writer().Import(ctx, in)
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", args[0], err)
			case a.json:
				return printJSON(a.stdout, imported)
			}
			a.say("Imported %s of %s.", text.Count(imported.Versions, "version"), text.Count(imported.Farmers, "farmer"))
			if imported.Kept > 0 {
				a.say("Left out %s, because the store has them retired, opted out or recorded already.",
					text.Count(imported.Kept, "line"))
			}
			return nil
		}),
	}
}

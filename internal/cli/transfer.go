package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) exportCommand() *cobra.Command {
	var farmer farmerFlag
	var ledger, readable bool
	command := allowFarmer(&cobra.Command{
		Use:   "export",
		Short: "Print every version and the bookkeeping, one point a line",
		Example: "  dreamer export > memories.jsonl\n  dreamer export --ledger > ledger.jsonl\n" +
			"  dreamer export --farmer 9000000001 --readable > page.html",
		Args: takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			switch {
			case readable && (ledger || a.json):
				return fault.Input("--readable prints an HTML page, so it goes with neither --ledger nor --json")
			case readable && farmer == "":
				return fault.Input("--readable prints one farmer's page; add --farmer")
			case readable:
				return services.Writer().ExportReadable(ctx, a.stdout, string(farmer))
			}
			if described, err := services.Store.Describe(ctx); err == nil && !described.Exists {
				a.hint("There is no store at %s, so the export is empty.", described.Location)
			}
			if ledger {
				return services.Writer().ExportLedger(ctx, a.stdout, string(farmer))
			}
			return services.Writer().Export(ctx, a.stdout, string(farmer))
		}),
	}, &farmer)
	command.Flags().BoolVar(&ledger, "ledger", false, "print only the removals, erasures and opt-outs, with no text")
	command.Flags().BoolVar(&readable, "readable", false, "print one HTML page that can be handed to the farmer")
	return command
}

func (a *app) importCommand() *cobra.Command {
	var ledger string
	command := &cobra.Command{
		Use:     "import FILE",
		Short:   "Store an export, keeping its text and ids; - is standard input",
		Example: "  dreamer import memories.jsonl\n  dreamer import memories.jsonl --ledger ledger.jsonl",
		Args: func(command *cobra.Command, args []string) error {
			if ledger != "" && len(args) == 0 {
				return nil
			}
			return takes("an export FILE")(command, args)
		},
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, files []string) error {
		if command.Flags().Changed("ledger") {
			files = append([]string{ledger}, files...) // first, so that removed text is never stored
		}
		if len(files) == 2 && files[0] == files[1] {
			return fault.Input("the ledger and the export are two files; export --ledger prints the first")
		}
		if info, err := os.Stat(ledger); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			a.logger().Warn("the ledger is empty, so it removes nothing; if its export failed, make another and import that")
		}
		var imported writer.Imported
		removed := 0
		for _, name := range files {
			var err error
			imported, err = a.importFile(ctx, services.Writer(), name)
			if err != nil {
				return err
			}
			removed += imported.Removed
		}
		imported.Removed = removed
		if a.json {
			return printJSON(a.stdout, imported)
		}
		a.say("Imported %s of %s.", text.Count(imported.Versions, "version"), text.Count(imported.Farmers, "farmer"))
		if imported.Kept > 0 {
			a.say("Left out %s: removed since, or the store has the same or newer.", text.Count(imported.Kept, "line"))
		}
		if removed > 0 {
			a.say("Its removals deleted or rewrote %s in the store.", text.Count(removed, "version"))
		}
		return nil
	})
	command.Flags().StringVar(&ledger, "ledger", "", "first apply the removals in this `FILE`, from export --ledger")
	return command
}

func (a *app) importFile(ctx context.Context, w *writer.Writer, name string) (writer.Imported, error) {
	in := a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return writer.Imported{}, fault.Input("%w", err)
		}
		defer file.Close()
		in = file
	}
	imported, err := w.Import(ctx, in)
	if err != nil {
		return imported, fmt.Errorf("%s: %w", name, err)
	}
	return imported, nil
}

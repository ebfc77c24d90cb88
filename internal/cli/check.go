package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) checkCommand() *cobra.Command {
	var farmer farmerFlag
	var repair bool
	command := allowFarmer(&cobra.Command{
		Use:     "check",
		Short:   "Verify the invariants and the chunk layout; exit 1 if a problem remains",
		Example: "  dreamer check\n  dreamer check --repair",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			a.noteMissingStore(ctx, services)
			var mended, mendable, left int
			var printErr error
			farmers, err := services.Writer().Verify(ctx, string(farmer), repair, func(p writer.Problem) {
				state := "problem"
				if p.Mended {
					state = "mended"
					mended++
				} else {
					left++
				}
				if p.Mendable && !p.Mended {
					mendable++
				}
				if a.json {
					printErr = cmp.Or(printErr, printJSON(a.stdout, p))
				} else {
					a.say("%s: farmer %s, %s: %s", state, cmp.Or(p.Farmer, "-"), cmp.Or(p.Ref, "journal"), p.What)
				}
			})
			if err := cmp.Or(err, printErr); err != nil {
				return err
			}
			tell := a.say
			if a.json {
				tell = a.hint
			}
			tell("Checked %s: %d mended, %s left.", text.Count(farmers, "farmer"), mended, text.Count(left, "problem"))
			switch {
			case mendable > 0 && !repair:
				return fmt.Errorf("the store has %s; check --repair can mend %d", text.Count(left, "problem"), mendable)
			case left > 0:
				return fmt.Errorf("the store has %s that a person must look at", text.Count(left, "problem"))
			}
			return nil
		}),
	}, &farmer)
	command.Flags().BoolVar(&repair, "repair", false, "mend what can be derived")
	return command
}

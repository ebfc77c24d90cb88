package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) profileSetCommand() *cobra.Command {
	var farmer farmerFlag
	var edit writer.ProfileEdit
	command := requireFarmer(&cobra.Command{
		Use:     "set FIELD VALUE",
		Short:   "Set a field of the standing record; older turns never overwrite it",
		Example: "  dreamer profile set name_used Ashaben --farmer 9000000001",
		Args:    takes("a FIELD and its VALUE", "a VALUE"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			change, err := services.Writer().SetProfile(ctx, string(farmer), args[0], args[1], edit)
			if err != nil {
				return err
			}
			return a.fieldChanged("profile set", change, edit.DryRun)
		}),
	}, &farmer)
	command.Flags().BoolVar(&edit.DryRun, "dry-run", false, "show the change, and write nothing")
	return command
}

func (a *app) profileClearCommand() *cobra.Command {
	var farmer farmerFlag
	var edit writer.ProfileEdit
	command := requireFarmer(&cobra.Command{
		Use:     "clear FIELD",
		Short:   "Empty a field of the standing record; older turns never fill it again",
		Example: "  dreamer profile clear name_used --farmer 9000000001",
		Args:    takes("a FIELD"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			change, err := services.Writer().ClearProfile(ctx, string(farmer), args[0], edit)
			if err != nil {
				return err
			}
			return a.fieldChanged("profile clear", change, edit.DryRun)
		}),
	}, &farmer)
	command.Flags().BoolVar(&edit.DryRun, "dry-run", false, "show the change, and write nothing")
	return command
}

func (a *app) fieldChanged(action string, change writer.FieldChange, dryRun bool) error {
	shown := func(value string) string {
		if value == "" {
			return "empty"
		}
		return "“" + value + "”"
	}
	format := "%s is now %s; it was %s."
	if dryRun {
		format = "%s would be %s; it is %s."
	}
	message := fmt.Sprintf(format, change.Field, shown(change.After), shown(change.Before))
	return a.repaired(repair{Action: action, Ref: change.Field, Message: message, DryRun: dryRun, Change: &change})
}

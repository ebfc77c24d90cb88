package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) settingsCommand() *cobra.Command {
	var farmer farmerFlag
	var replyUse string
	command := &cobra.Command{
		Use:     "settings",
		Short:   "Show or set whether replies may use a farmer's memories",
		Example: "  dreamer settings --farmer 9000000001 --reply-use off",
		Args:    takes(),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		a.noteMissingStore(ctx, services)
		if command.Flags().Changed("reply-use") {
			if replyUse != "on" && replyUse != "off" {
				return fault.Input("--reply-use must be on or off")
			}
			if err := services.Writer().SetReplyUse(ctx, string(farmer), replyUse == "on"); err != nil {
				return err
			}
		}
		on, err := store.ReplyUse(ctx, services.Store, string(farmer))
		switch {
		case err != nil:
			return err
		case a.json:
			return printJSON(a.stdout, map[string]bool{"memory_enabled": on})
		case on:
			a.say("Reply use is on.")
		default:
			a.say("Reply use is off. Learning goes on; erase --stop-learning stops that too.")
		}
		return nil
	})
	command.Flags().StringVar(&replyUse, "reply-use", "", "on or off")
	return requireFarmer(command, &farmer)
}

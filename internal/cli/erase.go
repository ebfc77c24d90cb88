package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) eraseCommand() *cobra.Command {
	var farmer farmerFlag
	var yes, stopLearning bool
	command := requireFarmer(&cobra.Command{
		Use:     "erase",
		Short:   "Remove everything of a farmer",
		Example: "  dreamer erase --farmer 9000000001 --stop-learning --yes",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			if !yes {
				return fault.Input("erase cannot be undone; add --yes to go ahead")
			}
			a.noteMissingStore(ctx, services)
			versions, err := services.Writer().Erase(ctx, string(farmer), stopLearning)
			if err != nil {
				return err
			}
			return a.decided("erase", "", erasedMessage(versions, stopLearning, services.Settings.Store.IsQdrant()))
		}),
	}, &farmer)
	command.Flags().BoolVar(&stopLearning, "stop-learning", false, "also skip the farmer's future turns")
	command.Flags().BoolVar(&yes, "yes", false, "confirm that it cannot be undone")
	return command
}

func erasedMessage(versions int, stopLearning, onQdrant bool) string {
	erased := "Erased the farmer: " + text.Count(versions, "version") + ", the standing record and the bookkeeping."
	if versions == 0 {
		erased = "The store had no memory of this farmer; if you expected some, check the id. " +
			"Any standing record and bookkeeping are erased."
	}
	turns := "earlier turns"
	if stopLearning {
		turns = "earlier and future turns"
	}
	copies := "backups of the store"
	if onQdrant {
		copies = "Qdrant's snapshots, and its log and segments until it compacts them"
	}
	return fmt.Sprintf("%s The farmer's %s will not be learned.\n"+
		"Copies that this cannot reach: the chats and any traces of our runs in Langfuse, "+
		"turns files, saved plans, exports, backtest folders, and %s.", erased, turns, copies)
}

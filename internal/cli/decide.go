package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

// decided reports a person's decision.
func (a *app) decided(action, ref, message string) error {
	if a.json {
		return printJSON(a.stdout, map[string]string{"kind": "decision", "action": action, "ref": ref, "message": message})
	}
	a.say("%s", message)
	return nil
}

func (a *app) correctCommand() *cobra.Command {
	var farmer farmerFlag
	var correction writer.Correction
	command := requireFarmer(&cobra.Command{
		Use:   "correct REF",
		Short: "Write a new version of a memory from your own text",
		Example: "  dreamer correct 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 \\\n" +
			"    --text 'The shortfall was Rs 4,560.' --corrects 'Rs 4,650'",
		Args: takes("a memory's REF"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			if correction.Text == "" && correction.Headline == "" {
				return fault.Input("correct needs --text, to add to the account, or --headline")
			}
			result, err := services.Writer().Correct(ctx, string(farmer), args[0], correction)
			if err != nil {
				return err
			}
			return a.decided("correct", result.Ref, "Wrote version "+result.Ref+": "+result.Headline)
		}),
	}, &farmer)
	flags := command.Flags()
	flags.StringVar(&correction.Text, "text", "", "what is right; it is added to the account, dated today")
	flags.StringVar(&correction.Headline, "headline", "", "where the matter stands now (default: the old headline put right, or else the text)")
	flags.StringArrayVar(&correction.Corrects, "corrects", nil, "the wrong `WORDS` of the account; they stay, marked with the text")
	flags.StringVar((*string)(&correction.Status), "status", "", "open, pending, resolved or n/a (default: unchanged)")
	return command
}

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
			return a.decided("forget", args[0], "Removed the statement, and the quotes behind it, from "+text.Count(versions, "version")+".")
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
			turns, copies := "earlier turns", "backups of the store"
			if stopLearning {
				turns = "earlier and future turns"
			}
			if services.Settings.Store.IsQdrant() {
				copies = "Qdrant's snapshots, and its log and segments until it compacts them"
			}
			erased := "Erased the farmer: " + text.Count(versions, "version") + ", the standing record and the bookkeeping."
			if versions == 0 {
				erased = "The store had no memory of this farmer; if you expected some, check the id. Any standing record and bookkeeping are erased."
			}
			return a.decided("erase", "", fmt.Sprintf("%s The farmer's %s will not be learned.\n"+
				"Copies that this cannot reach: the chats and any traces of our runs in Langfuse, turns files, saved plans, exports, backtest folders, and %s.",
				erased, turns, copies))
		}),
	}, &farmer)
	command.Flags().BoolVar(&stopLearning, "stop-learning", false, "also skip the farmer's future turns")
	command.Flags().BoolVar(&yes, "yes", false, "confirm that it cannot be undone")
	return command
}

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

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) forgetCommand() *cobra.Command {
	var farmer farmerFlag
	var what writer.Forgetting
	var yes bool
	command := &cobra.Command{
		Use:   "forget REF",
		Short: "Remove a memory for good, or one statement from every version of it",
		Example: "  dreamer forget 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 --yes\n" +
			"  dreamer forget 6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10 --farmer 9000000001 --text 'owes the shop' --yes",
		Args: takes("a memory's REF"),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
		if command.Flags().Changed("text") && what.Words == "" {
			return fault.Input("--text needs some words of the statement to forget, as show prints them")
		}
		unconfirmed := !yes && !what.DryRun
		what.DryRun = what.DryRun || unconfirmed
		forgotten, err := services.Writer().Remove(ctx, string(farmer), args[0], what)
		if err != nil {
			return err
		}
		if !a.json {
			a.listForgotten(forgotten)
		}
		if unconfirmed {
			return fault.Input("forget cannot be undone; add --yes to go ahead")
		}
		message := forgetMessage(what, forgotten)
		if !a.json {
			a.say("%s", message)
			return nil
		}
		return printJSON(a.stdout, struct {
			Kind    string           `json:"kind"`
			Action  string           `json:"action"`
			Ref     string           `json:"ref"`
			Message string           `json:"message"`
			DryRun  bool             `json:"dry_run"`
			Removed writer.Forgotten `json:"removed"`
		}{"decision", "forget", args[0], message, what.DryRun, forgotten})
	})
	command.Flags().StringVar(&what.Words, "text", "", "remove only the sentences that hold these `WORDS`")
	command.Flags().BoolVar(&what.DryRun, "dry-run", false, "show what would go, and remove nothing")
	command.Flags().BoolVar(&yes, "yes", false, "confirm that it cannot be undone")
	return requireFarmer(command, &farmer)
}

func forgetMessage(what writer.Forgetting, forgotten writer.Forgotten) string {
	versions := text.Count(forgotten.Versions, "version")
	switch {
	case what.DryRun:
		return "That would go from " + versions + ". Dry run: nothing removed."
	case what.Words != "":
		return "Removed that from " + versions + "."
	}
	return "Forgot the memory: " + versions + ", with chunks and quotes."
}

func (a *app) listForgotten(forgotten writer.Forgotten) {
	list := func(label string, items []string) {
		for _, item := range items {
			a.say("  %s: %s", label, item)
		}
	}
	list("memory", forgotten.Headlines)
	list("statement", forgotten.Sentences)
	list("quote", forgotten.Quotes)
	list("metadata", forgotten.Metadata)
	list("standing record", forgotten.Fields)
	if forgotten.Held > 0 {
		a.say("  held: %s", text.Count(forgotten.Held, "proposal"))
	}
	if forgotten.After != nil {
		a.say("What is left (%s): %s", forgotten.After.Status, forgotten.After.Headline)
	}
}

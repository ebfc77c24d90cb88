package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/recall"
)

func (a *app) contextCommand() *cobra.Command {
	var asBot bool
	command := a.reads(&cobra.Command{
		Use:   "context QUERY",
		Short: "Print the block of memory that a reply to a question would get",
		Example: "  dreamer context --farmer 9000000001 'has my payment come?'\n" +
			"  dreamer context --farmer 9000000001 --as-bot 'has my payment come?'",
		Args: takesQuery,
	}, &reading{searches: true, forReply: true}, func(ctx context.Context, memories *recall.Recall, args []string) error {
		question := strings.Join(args, " ")
		var block recall.Block
		var err error
		if asBot {
			block, err = memories.AsBot(ctx, question)
		} else {
			block, err = memories.Context(ctx, recall.Query{Text: question})
		}
		if err != nil {
			return err
		}
		if asBot && len(block.Memories) > 0 {
			a.noteForeignEmbedder(block.Memories[0].EmbedModel)
		}
		return a.sayContext(block, memories.Enabled())
	})
	command.Flags().BoolVar(&asBot, "as-bot", false, "print what the live bot gets: the three nearest headlines, and no account")
	return command
}

// noteForeignEmbedder keeps a trial store from passing for one that the live bot can search.
func (a *app) noteForeignEmbedder(name string) {
	if name != "" && !strings.HasPrefix(name, "marqo:") {
		a.hint("These memories were embedded by %q. "+
			"The live bot embeds with Marqo, and would get none of them from this store.", name)
	}
}

func (a *app) sayContext(block recall.Block, enabled bool) error {
	if a.json {
		return printJSON(a.stdout, struct {
			Enabled bool   `json:"memory_enabled"`
			Context string `json:"context"`
			Failure string `json:"failure,omitempty"`
		}{enabled, block.Text, block.Failure})
	}
	if block.Text != "" {
		a.say("%s", block.Text)
	}
	switch {
	case !enabled:
		a.hint("Reply use is off for this farmer, so a reply gets nothing.")
	case block.Failure != "":
		a.hint("The live bot's search fails silently and gives it no memory, because %s.", block.Failure)
	case block.Text == "":
		a.hint("There is no standing record and no memory to give, so a reply gets nothing.")
	}
	return nil
}

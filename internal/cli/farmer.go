package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

const moveExample = "  dreamer farmer move 9000000001 9000000002 --dry-run"

func (a *app) farmerCommand() *cobra.Command {
	return parentOf(&cobra.Command{Use: "farmer", Short: "Move a farmer to a new phone number", Example: moveExample}, a.moveCommand())
}

func (a *app) moveCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:     "move OLD NEW",
		Short:   "Move all that is kept of a farmer to his new number, and join it to what is there",
		Example: moveExample,
		Args:    takes("the OLD number", "the NEW number"),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
		var from, to farmerFlag
		if err := from.Set(args[0]); err != nil {
			return fault.Input("the old number: %w", err)
		}
		if err := to.Set(args[1]); err != nil {
			return fault.Input("the new number: %w", err)
		}
		a.noteMissingStore(ctx, services)
		moved, err := services.Writer().MoveFarmer(ctx, string(from), string(to), dryRun)
		if err != nil {
			return err
		}
		if !a.json {
			a.sayMoved(moved)
			return nil
		}
		return printJSON(a.stdout, struct {
			Kind    string `json:"kind"`
			Action  string `json:"action"`
			Ref     string `json:"ref"`
			Message string `json:"message"`
			writer.Moved
		}{Kind: "decision", Action: "farmer move", Message: movedMessage(moved), Moved: moved})
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show what would move, and write nothing")
	return command
}

func movedMessage(m writer.Moved) string {
	what := text.Count(m.Moved.Memories, "memory") + " in " + text.Count(m.Moved.Versions, "version") + ", " +
		text.Count(m.Moved.Fields, "field") + " of the standing record, " + text.Count(m.Moved.Held, "held item") + " and " +
		text.Count(m.Moved.TurnMarks, "turn mark") + " from " + m.From + " to " + m.To + "."
	switch {
	case m.Already:
		return "The farmer has moved to " + m.To + " already."
	case m.DryRun:
		return "Dry run: nothing written. This would move " + what
	}
	return "Moved " + what
}

func (a *app) sayMoved(m writer.Moved) {
	a.say("%s", movedMessage(m))
	if m.Already {
		return
	}
	if m.Joined.Memories > 0 {
		a.say("They join %s of the new number. Moving back does not part them again.", text.Count(m.Joined.Memories, "memory"))
	}
	if len(m.FieldsLeft) > 0 {
		a.say("Left behind, as the new number has a later value or no room: %s.", strings.Join(m.FieldsLeft, ", "))
	}
	if !m.ReplyUse {
		a.say("Reply use is off for both numbers, since it was off for one.")
	}
	if !m.Learning {
		a.say("Learning is off for both numbers, since it was off for one.")
	}
	a.hint("If an allowlist or a key's --farmers names the old number, add the new one.")
}

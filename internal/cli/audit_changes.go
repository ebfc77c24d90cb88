package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/store/audit"
)

// changingCommands take --reason. The writer or package keys records what they do.
var changingCommands = []string{
	"add", "farmer move", "merge", "profile clear", "profile set", "split",
	"apply", "check", "consolidate", "correct", "erase", "forget", "held approve", "held reject",
	"import", "keys add", "keys revoke", "reindex", "relearn", "retain", "runs revert", "settings",
}

// audited makes a command, and all under it, act in the name of the operating system's user.
func (a *app) audited(command *cobra.Command) *cobra.Command {
	for _, child := range command.Commands() {
		a.audited(child)
	}
	work := command.RunE
	if work == nil {
		return command
	}
	var reason string
	if slices.Contains(changingCommands, strings.TrimPrefix(command.CommandPath(), "dreamer ")) {
		command.Flags().StringVar(&reason, "reason", "", "say `WHY`, for the audit trail")
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, err := audit.As(command.Context(), audit.SystemUser(), reason)
		if err != nil {
			return err
		}
		command.SetContext(ctx)
		return work(command, args)
	}
	return command
}

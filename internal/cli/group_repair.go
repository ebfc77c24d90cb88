package cli

import "github.com/spf13/cobra"

// repairCommands let staff put a memory right.
func (a *app) repairCommands() []*cobra.Command {
	return []*cobra.Command{
		a.heldCommand(),
		a.correctCommand(),
		a.splitCommand(),
		a.mergeCommand(),
		a.addCommand(),
	}
}

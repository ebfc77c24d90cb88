package cli

import "github.com/spf13/cobra"

// learningCommands turn chats into memories.
func (a *app) learningCommands() []*cobra.Command {
	return []*cobra.Command{
		a.demoCommand(),
		a.runCommand(),
		a.applyCommand(),
		a.turnsCommand(),
		a.backlogCommand(),
		a.consolidateCommand(),
		a.relearnCommand(),
		a.policyCommand(),
	}
}

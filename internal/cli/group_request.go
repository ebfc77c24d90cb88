package cli

import "github.com/spf13/cobra"

// requestCommands do what a farmer may ask for.
func (a *app) requestCommands() []*cobra.Command {
	return []*cobra.Command{
		a.forgetCommand(),
		a.eraseCommand(),
		a.settingsCommand(),
		a.farmerCommand(),
	}
}

package cli

import "github.com/spf13/cobra"

// measuringCommands tell how well memory works.
func (a *app) measuringCommands() []*cobra.Command {
	return []*cobra.Command{
		a.backtestCommand(),
		a.reviewCommand(),
		a.evalCommand(),
	}
}

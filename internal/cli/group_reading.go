package cli

import "github.com/spf13/cobra"

// readingCommands show memories, or serve them.
func (a *app) readingCommands() []*cobra.Command {
	return []*cobra.Command{
		a.listCommand(),
		a.showCommand(),
		a.searchCommand(),
		a.contextCommand(),
		a.profileCommand(),
		a.mattersCommand(),
		a.explainCommand(),
		a.serveCommand(),
		a.mcpCommand(),
	}
}

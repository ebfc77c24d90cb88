package cli

import "github.com/spf13/cobra"

// operatingCommands look after the store and the runs.
func (a *app) operatingCommands() []*cobra.Command {
	return []*cobra.Command{
		a.exportCommand(),
		a.importCommand(),
		a.checkCommand(),
		a.reindexCommand(),
		a.retainCommand(),
		a.keysCommand(),
		a.auditCommand(),
		a.doctorCommand(),
		a.runsCommand(),
		a.metricsCommand(),
		a.scheduleCommand(),
		a.workerCommand(),
	}
}

package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/cli/doctor"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
)

func (a *app) doctorCommand() *cobra.Command {
	var wait time.Duration
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Test the settings and each service, and say what to do next; writes nothing",
		Example: "  dreamer doctor\n  dreamer doctor --timeout 2m --json",
		Args:    takes(),
		RunE: a.action(func(ctx context.Context, _ []string) error {
			if wait <= 0 {
				return fault.Input("--timeout must be more than zero, such as 30s")
			}
			vars, unread := a.withPolicy(config.Variables())
			findings := doctor.Examine(ctx, vars, unread, wait)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if !a.json {
				a.findingsTable(findings)
			} else if err := printJSON(a.stdout, findings...); err != nil {
				return err
			}
			return doctor.Verdict(findings)
		}),
	}
	command.Flags().DurationVar(&wait, "timeout", doctor.DefaultWait, "how long the services get to answer")
	return command
}

func (a *app) findingsTable(findings []doctor.Finding) {
	rows := make([][]string, len(findings))
	for i, f := range findings {
		if f.Next != "" {
			f.Detail += "\nNext: " + f.Next
		}
		rows[i] = []string{f.Group, f.Check, string(f.Status), f.Detail}
	}
	a.table([]string{"Group", "Check", "Status", "Detail"}, rows)
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) metricsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "metrics",
		Short:   "Print Prometheus metrics of the last run, and of what waits for a person",
		Example: "  dreamer metrics",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			if a.json {
				return fault.Input("metrics prints only Prometheus's text format; for JSON, see runs, backlog and held list")
			}
			health, err := runs.ReadHealth(ctx, services.Store)
			if err != nil {
				return err
			}
			return telemetry.Write(a.stdout, health)
		}),
	}
}

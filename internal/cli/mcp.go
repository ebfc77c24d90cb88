package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/serve/mcp"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) mcpCommand() *cobra.Command {
	var farmer farmerFlag
	return requireFarmer(&cobra.Command{
		Use:     "mcp",
		Short:   "Offer one farmer's memories to an agent, over MCP on stdin and stdout",
		Example: "  dreamer mcp --farmer 9000000001",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			if err := a.readyToServe(ctx, services); err != nil {
				return err
			}
			offered := mcp.Services{
				Store:  services.Store,
				Recall: recallEngine(services),
				Fit:    services.Fit(),
				Now:    services.Now,
			}
			return mcp.Serve(ctx, offered, string(farmer), a.stdin, a.stdout)
		}),
	}, &farmer)
}

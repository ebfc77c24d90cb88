package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// unusedSettings returns the groups of settings whose faults must not stop a command. One that is not listed here heeds all,
// so that a new command can never learn from everyone because its allowlist was misspelt.
func unusedSettings(command *cobra.Command) []string {
	onlyForLearning := []string{"schedule", "temporal", "backtest", "review"}
	outside := append(onlyForLearning, "source", "tracing", "model")
	name, _, _ := strings.Cut(strings.TrimPrefix(command.CommandPath(), "dreamer "), " ")
	switch name {
	case "erase":
		return append(outside, "embedder", "memory")
	case "list", "show", "search", "context", "profile", "matters", "backlog", "runs", "metrics", "mcp",
		"forget", "settings", "export", "import", "check", "reindex", "retain", "keys", "audit", "farmer":
		return outside
	case "serve", "correct", "held", "add", "split", "merge":
		return onlyForLearning
	}
	return nil
}

// open connects, past any fault in the settings that the command has no use for.
func (a *app) open(ctx context.Context, unused []string) (*wire.Services, error) {
	variables, unread := a.variables()
	settings, ignored, err := config.Ignoring(variables, unread, unused...)
	if err != nil {
		return nil, err
	}
	services, err := wire.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	// A new store takes its vector size and its assistant from these two.
	if needed := cmp.Or(ignored["embedder"], ignored["memory"]); needed != nil {
		described, err := services.Store.Describe(ctx)
		if err != nil || !described.Exists {
			return nil, errors.Join(cmp.Or(err, needed), services.Close())
		}
	}
	for _, group := range slices.Sorted(maps.Keys(ignored)) {
		a.logger().Warn("a setting is wrong, but this command does not use it", "fault", ignored[group].Error())
	}
	return services, nil
}

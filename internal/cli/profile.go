package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/schema"
)

func (a *app) profileCommand() *cobra.Command {
	return a.reads(&cobra.Command{
		Use:     "profile",
		Short:   "Print a farmer's standing record, with the quotes behind it",
		Example: "  dreamer profile --farmer 9000000001",
		Args:    takes(),
	}, new(reading), func(_ context.Context, memories *recall.Recall, _ []string) error {
		profile := memories.Profile()
		if a.json {
			shown := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
			maps.Copy(shown.Values, profile.Values)
			maps.Copy(shown.Evidence, profile.Evidence)
			return printJSON(a.stdout, shown)
		}
		for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
			a.sayIndented("", field+": ", profile.Values[field])
			a.sayQuotes("  ", profile.Evidence[field], memories.Zone())
		}
		if len(profile.Values) == 0 {
			a.hint("No standing record.")
		}
		return nil
	})
}

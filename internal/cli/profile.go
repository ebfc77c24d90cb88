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
	command := a.reads(&cobra.Command{
		Use:     "profile",
		Short:   "Print a farmer's standing record, with the quotes behind it",
		Example: "  dreamer profile --farmer 9000000001",
		Args:    takes(),
	}, new(reading), func(_ context.Context, memories *recall.Recall, _ []string) error {
		profile := memories.Profile()
		if a.json {
			shown := schema.Profile{Values: map[string]string{}, Evidence: map[string][]schema.Evidence{}}
			shown.StaffSet = profile.StaffSet
			maps.Copy(shown.Values, profile.Values)
			maps.Copy(shown.Evidence, profile.Evidence)
			return printJSON(a.stdout, shown)
		}
		for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
			a.sayIndented("", field+": ", profile.Values[field])
			if at, fromStaff := profile.FromStaff(field); fromStaff {
				a.say("  from staff, %s", day(at, memories.Zone()))
			}
			a.sayQuotes("  ", profile.Evidence[field], memories.Zone())
		}
		if len(profile.Values) == 0 {
			a.hint("No standing record.")
		}
		return nil
	})
	command.AddCommand(a.profileSetCommand(), a.profileClearCommand())
	return command
}

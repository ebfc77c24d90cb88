package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) mattersCommand() *cobra.Command {
	var farmer farmerFlag
	var asCSV, showDormant bool
	command := &cobra.Command{
		Use:   "matters",
		Short: "List the open matters of all farmers, overdue and most often raised first",
		Long: "List the open and pending matters of all farmers, overdue and most often raised first.\n\n" +
			"The table shows only the end of a phone number; --csv and --json give it whole.\n" +
			"A matter that has gone quiet, for 180 days unless the policy says otherwise, is dormant and is not listed.",
		Example: "  dreamer matters\n  dreamer matters --csv > matters.csv",
		Args:    takes(),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		if asCSV && a.json {
			return fault.Input("--csv and --json are two formats; choose one")
		}
		farmers, err := matters.Survey(ctx, services.Store, string(farmer))
		if err != nil {
			return err
		}
		zone := services.Settings.Zone
		options := matters.Options{Now: services.Now(), Zone: zone, Policy: services.Settings.Policy, ShowDormant: showDormant}
		open, dormant := matters.List(farmers, options)
		if dormant > 0 && !showDormant {
			defer a.hint("Hidden: %s, not raised for %d days. --dormant lists all.",
				text.Count(dormant, "dormant matter"), options.Policy.Retention().DormantAfter)
		}
		switch {
		case asCSV:
			return matters.WriteCSV(a.stdout, open, zone)
		case a.json:
			if err := matters.Identify(ctx, services.Store, open); err != nil {
				return err
			}
			return printJSON(a.stdout, open...)
		case len(farmers) == 0:
			a.hint("No memory was found. Learn some with: dreamer run")
		case len(open) == 0 && dormant > 0:
			a.hint("Every open matter is dormant.")
		case len(open) == 0:
			a.hint("No matter is open.")
		default:
			var rows [][]string
			for _, m := range open {
				status := string(m.Status)
				if m.Overdue {
					status = "overdue"
				}
				if m.Dormant {
					status = "dormant"
				}
				rows = append(rows, []string{
					matters.Label(m.Farmer),
					status,
					day(m.Deadline, zone),
					strconv.Itoa(m.TimesRaised),
					day(m.LastSaid, zone),
					m.Headline,
				})
			}
			a.table([]string{"farmer", "status", "deadline", "raised", "last", "matter"}, rows)
		}
		return nil
	})
	command.Flags().BoolVar(&asCSV, "csv", false, "print CSV for a spreadsheet")
	command.Flags().BoolVar(&showDormant, "dormant", false, "list the dormant matters too, last")
	return allowFarmer(command, &farmer)
}

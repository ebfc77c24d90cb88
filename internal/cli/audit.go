package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/timestamp"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) auditCommand() *cobra.Command {
	var farmer farmerFlag
	var actor, since string
	command := allowFarmer(&cobra.Command{
		Use:     "audit",
		Short:   "Show who changed or downloaded what, oldest first",
		Example: "  dreamer audit --farmer 9000000001 --since 2026-09-01",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			from, err := parseSince(since, services.Settings.Zone)
			if err != nil {
				return err
			}
			a.noteMissingStore(ctx, services)
			entries, err := audit.List(ctx, services.Store, audit.Filter{Farmer: string(farmer), Actor: actor, Since: from})
			if err != nil {
				return err
			}
			known, err := audit.Known(ctx, services.Store, entries, string(farmer))
			if err != nil {
				return err
			}
			for i, entry := range entries {
				entries[i].Farmer = cmp.Or(known[entry.Farmer], entry.Farmer)
			}
			return a.showAudit(entries, services.Settings.Zone)
		}),
	}, &farmer)
	command.Flags().StringVar(&actor, "actor", "", "only what this key or user did, by `NAME`")
	command.Flags().StringVar(&since, "since", "", "only from this `TIME`, or the start of this day")
	return command
}

// parseSince is [parseTime], but a day means its start.
func parseSince(value string, zone *time.Location) (time.Time, error) {
	if at, _, err := timestamp.ParseISO(value, zone); err == nil {
		return at, nil
	}
	return parseTime("--since", value, zone)
}

func (a *app) showAudit(entries []audit.Entry, zone *time.Location) error {
	if a.json {
		return printJSON(a.stdout, entries...)
	}
	if len(entries) == 0 {
		a.hint("The audit trail has no such entry.")
		return nil
	}
	var rows [][]string
	for _, entry := range entries {
		at := entry.At.In(zone).Format(time.DateTime)
		rows = append(rows, []string{at, entry.Actor, entry.Action, entry.Farmer, entry.Ref, entry.Reason})
	}
	a.table([]string{"at", "actor", "action", "farmer", "ref", "reason"}, rows)
	return nil
}

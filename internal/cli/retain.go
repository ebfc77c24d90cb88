package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) retainCommand() *cobra.Command {
	var farmer farmerFlag
	var dryRun bool
	command := allowFarmer(&cobra.Command{
		Use:   "retain",
		Short: "Delete old matters, and prune old versions, turn marks and runs, by the policy's rules",
		Long: "Delete old matters, and prune old versions, turn marks and runs, by the rules in the policy's retention.json:\n\n" +
			`  {"delete_after_days": {"resolved": 730}, "prune_after_days": {"versions": 365, "turn_marks": 365, "runs": 90}}` + "\n\n" +
			"The built-in policy has no such rule. What goes cannot be brought back, so try --dry-run first.",
		Example: "  dreamer retain --policy my-policy --dry-run\n  dreamer retain --policy my-policy",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			return a.retain(ctx, services, writer.RetainOptions{Farmer: string(farmer), DryRun: dryRun})
		}),
	}, &farmer)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what would go, with the headlines; write nothing")
	return command
}

func (a *app) retain(ctx context.Context, services *wire.Services, options writer.RetainOptions) error {
	if services.Settings.Policy.Retention().KeepsAll() {
		tell := a.say
		if a.json {
			tell = a.hint
		}
		tell("The policy has no rule that deletes or prunes, so nothing is deleted. "+
			"To add one, edit %s in a folder from dreamer policy init DIR, and give --policy DIR.", policy.RetentionFile)
		if !a.json {
			return nil
		}
	}
	a.noteMissingStore(ctx, services)
	var printErr error
	options.Report = func(taken writer.Taken) { printErr = cmp.Or(printErr, a.sayTaken(services, taken, options.DryRun)) }
	done, err := services.Writer().Retain(ctx, options)
	return cmp.Or(err, printErr, a.sayRetained(done, err))
}

// sayTaken gives headlines only in a dry run: the log of a nightly job would keep what was to be deleted.
func (a *app) sayTaken(services *wire.Services, taken writer.Taken, dryRun bool) error {
	if !dryRun {
		for i := range taken.Deleted {
			taken.Deleted[i].Headline = ""
		}
	}
	if a.json {
		return printJSON(a.stdout, struct {
			Kind string `json:"kind"`
			writer.Taken
		}{"farmer", taken})
	}
	a.say("Farmer %s: %s, %s and %s.", matters.Label(taken.Farmer),
		text.Count(len(taken.Deleted), "matter"), text.Count(taken.Versions, "old version"), text.Count(taken.TurnMarks, "turn mark"))
	for _, matter := range taken.Deleted {
		lead := fmt.Sprintf("%s, last raised %s: ", matter.Status, day(matter.LastRaised, services.Settings.Zone))
		a.sayIndented("  ", lead, cmp.Or(matter.Headline, matter.Ref))
	}
	return nil
}

func (a *app) sayRetained(done writer.Retained, failure error) error {
	switch {
	case failure != nil && done.Farmers == 0:
		return nil
	case a.json:
		return printJSON(a.stdout, struct {
			Kind string `json:"kind"`
			writer.Retained
		}{"summary", done})
	}
	line := "Looked at %s: deleted %s, and pruned %s, %s and %s."
	if done.DryRun {
		line = "Looked at %s: would delete %s, and prune %s, %s and %s. Dry run: nothing was written."
	}
	a.say(line, text.Count(done.Farmers, "farmer"), text.Count(done.Matters, "matter"),
		text.Count(done.Versions, "old version"), text.Count(done.TurnMarks, "turn mark"), text.Count(done.Runs, "run"))
	if done.Waiting > 0 {
		a.say("Kept until what is held, pending or parked is settled: %s. See held list and backlog.", text.Count(done.Waiting, "matter"))
	}
	return nil
}

package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

func (a *app) applyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "apply FILE",
		Short:   "Write exactly what a saved dry run planned, with no model call",
		Example: "  dreamer run --dry-run --plan plan.json\n  dreamer apply plan.json",
		Args:    takes("a plan FILE"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			plan, err := readPlan(args[0])
			if err != nil {
				return err
			}
			results, err := services.Writer().Apply(ctx, plan)
			if err != nil && len(results) == 0 {
				return err
			}
			return errors.Join(err, a.showApplied(services, results))
		}),
	}
}

func (a *app) showApplied(services *wire.Services, results []schema.Result) error {
	view := &runView{app: a, zone: services.Settings.Zone}
	var summary dreamer.Summary
	counts := map[schema.Outcome]int{}
	start := 0
	for i, result := range results {
		counts[result.Outcome]++
		if i+1 == len(results) || results[i+1].Farmer != result.Farmer {
			view.farmer(result.Farmer, results[start:i+1])
			summary.Farmers++
			start = i + 1
		}
	}
	summary.Accepted = counts[schema.Accepted]
	summary.Rejected = counts[schema.Rejected]
	summary.Held = counts[schema.Held]
	switch {
	case a.json:
		return view.summary(summary)
	case len(results) == 0:
		a.say("The plan has no proposal that is not written already.")
	default:
		a.say("Applied the plan for %s: %d accepted, %d rejected, %d held.",
			text.Count(summary.Farmers, "farmer"), summary.Accepted, summary.Rejected, summary.Held)
	}
	return nil
}

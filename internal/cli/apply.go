package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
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
			plan, err := openPlan(args[0])
			if err != nil {
				return err
			}
			defer plan.Close()
			view := &runView{app: a, zone: services.Settings.Zone}
			var applied runs.Run
			applied.ID, err = services.Writer().ApplyFrom(ctx, plan, func(results []schema.Result) {
				view.farmer(results[0].Farmer, results)
				applied.Farmers++
				applied.Count(results)
			})
			if errors.Is(err, dreamer.ErrInput) {
				err = fmt.Errorf("%s: %w", args[0], err)
			}
			if err != nil && applied.Farmers == 0 {
				return err
			}
			return errors.Join(err, view.applied(applied))
		}),
	}
}

func (v *runView) applied(run runs.Run) error {
	switch {
	case v.json:
		return v.summary(dreamer.Summary{
			RunID: run.ID, Farmers: run.Farmers, Accepted: run.Accepted, Rejected: run.Rejected, Held: run.Held,
		})
	case run.Farmers == 0:
		v.say("The plan has no proposal that is not written already.")
	default:
		v.say("Applied the plan for %s: %d accepted, %d rejected, %d held.",
			text.Count(run.Farmers, "farmer"), run.Accepted, run.Rejected, run.Held)
		if run.ID != "" {
			v.hint("Undo it with: dreamer runs revert %s", run.ID)
		}
	}
	return nil
}

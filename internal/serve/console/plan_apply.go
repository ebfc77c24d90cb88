package console

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// application is what the store says of a plan.
type application struct {
	// Run is nil if nobody has begun to apply the plan.
	Run *runs.Run
}

func (a application) Undone() bool { return a.Run != nil && !a.Run.Reverted.IsZero() }

func (a application) Whole() bool { return a.Run != nil && !a.Undone() && a.Run.Ending == runs.Done }

func (a application) Partly() bool { return a.Run != nil && !a.Undone() && !a.Whole() }

func (a application) Tally() tally {
	return tally{Farmers: a.Run.Farmers, Accepted: a.Run.Accepted, Held: a.Run.Held, Rejected: a.Run.Rejected}
}

func (a application) Version() version {
	if a.Whole() {
		return version{"The plan has been applied."}
	}
	return version{"The plan is not wholly applied."}
}

func (c *console) applicationOf(ctx context.Context, plan *writer.Plan) (application, error) {
	run, found, err := runs.Find(ctx, c.services.State, plan.RunID())
	if err != nil || !found || run.ID == "" {
		return application{}, err
	}
	return application{&run}, nil
}

type checkPage struct {
	*upload
	application
	Key   string
	Tally tally
	// Drops are what a new reading takes away.
	Drops []proposalRow
	// Hopeless is set if applying it again can do no more.
	Hopeless bool
}

// check works out what unticking comes to, and keeps that as a plan of its own.
func (c *console) check(v *visit, whole *upload, unticked map[int]bool) (answer, error) {
	if err := c.promptly(v.Context(), c.services.Fit.CheckEmbedder); err != nil {
		return nil, err
	}
	plan, err := c.writer.Untick(v.Context(), whole.plan, slices.Collect(maps.Keys(unticked)))
	if err != nil {
		return nil, err
	}
	rest := &upload{plan: plan, Proposals: v.Address()}
	left := plan.Results()
	for _, row := range rowsOf(whole.plan, unticked) {
		if left[row.Index].Outcome != row.Outcome {
			headline := row.Headline // a wish that is left out no longer names its memory
			row.Result = left[row.Index]
			row.Headline = headline
			rest.LeftOut = append(rest.LeftOut, row)
		}
	}
	return redirect(v, "/plans/"+c.plans.put(rest)+"/check"), nil
}

func (c *console) checkedPlan(v *visit) (answer, error) {
	return c.withPlan(v, func(rest *upload, state application) (answer, error) {
		page := checkPage{upload: rest, application: state, Key: v.PathValue("key"), Tally: tallyOf(rest.plan.Results())}
		page.Drops = slices.DeleteFunc(rowsOf(rest.plan, nil), func(row proposalRow) bool {
			return row.Action != schema.ActionDrop || row.Outcome != schema.Accepted
		})
		page.Hopeless = errors.Is(v.failure, writer.ErrStale)
		return c.page(v, "check.html", page), nil
	})
}

// planSubject leaves it to the writer to refuse the farmers who have changed.
func (c *console) planSubject(v *visit) (subject, error) {
	rest, err := c.uploaded(v)
	read := func(ctx context.Context) (version, error) {
		state, err := c.applicationOf(ctx, rest.plan)
		return state.Version(), err
	}
	return subject{version: read}, err
}

func (c *console) applyPlan(v *visit, _ subject) (change, error) {
	rest, err := c.uploaded(v)
	if err != nil {
		return change{}, err
	}
	next := "/plans/" + v.PathValue("key")
	if rest.plan.RunID() == "" { // the store will have no record to show
		next = "/plans"
	}
	do := func(ctx context.Context) (outcome, error) {
		results, err := c.writer.Apply(ctx, rest.plan)
		saved := tallyOf(results)
		notice := fmt.Sprintf("Applied the plan: saved %s for %s.", count(saved.Accepted, "proposal"), count(saved.Farmers, "farmer"))
		return outcome{event: "plan applied", notice: notice, next: next, others: farmersOf(results)}, err
	}
	return change{slow: true, do: do}, nil
}

func farmersOf(results []schema.Result) (farmers []string) {
	for _, result := range results {
		farmers = append(farmers, result.Farmer)
	}
	return slices.Compact(farmers)
}

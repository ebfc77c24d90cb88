package console

import (
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/writer"
)

// A key may be limited to some farmers. Pages reach farmers only through this file, farmerOf, ownerOf
// and farmersNamed, which answer for a farmer outside the key as for one who does not exist.

// lists returns the listing of the caller's farmers.
func (c *console) lists(ctx context.Context) (*listing, error) {
	all, err := c.index.get(ctx)
	if err != nil || !web.CallerOf(ctx).Limited() {
		return all, err
	}
	return c.index.list(covered(ctx, all.byID), covered(ctx, all.stuckOf), all.At), nil
}

// survey reads the caller's farmers afresh.
func (c *console) survey(ctx context.Context) (map[string]*matters.Farmer, error) {
	farmers, err := matters.Survey(ctx, c.services.Store, "")
	return covered(ctx, farmers), err
}

// waiting returns what is held for one of the caller's farmers or, with "", for all of them.
func (c *console) waiting(ctx context.Context, farmer string) ([]writer.Held, error) {
	caller := web.CallerOf(ctx)
	held, err := c.writer.Held(ctx, farmer)
	return slices.DeleteFunc(held, func(h writer.Held) bool { return !caller.Covers(h.Farmer) }), err
}

func coversPlan(ctx context.Context, plan *writer.Plan) bool {
	caller := web.CallerOf(ctx)
	return !slices.ContainsFunc(plan.Farmers(), func(farmer string) bool { return !caller.Covers(farmer) })
}

func covered[T any](ctx context.Context, byFarmer map[string]T) map[string]T {
	caller := web.CallerOf(ctx)
	own := maps.Clone(byFarmer)
	maps.DeleteFunc(own, func(farmer string, _ T) bool { return !caller.Covers(farmer) })
	return own
}

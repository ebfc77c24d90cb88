package writer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
)

// ErrStale means that a farmer's memories changed after he was planned. Plan him again.
var ErrStale = errors.New("the plan is stale")

// Apply writes exactly what was planned, with no model call, and returns the decisions that it
// carried out. It first runs the checks in code again, and writes nothing if the plan fails them or
// is for another store. A farmer who is stale or in use is left out, and the error says so.
// Applying a plan again changes nothing.
func (w *Writer) Apply(ctx context.Context, plan *Plan) ([]schema.Result, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	if plan == nil {
		return nil, errNoPlan
	}
	file := plan.sorted()
	if len(file.Farmers) == 0 {
		return nil, nil
	}
	if err := w.checkTarget(ctx, file); err != nil {
		return nil, err
	}
	var due []farmerPlan
	var stale, inUse int
	for _, farmer := range file.Farmers {
		_, left, err := w.applyFarmer(ctx, farmer, file.Format, true)
		switch {
		case errors.Is(err, ErrStale):
			stale++
		case err != nil:
			return nil, err
		case left:
			due = append(due, farmer)
		}
	}
	var results []schema.Result
	for _, farmer := range due {
		if ctx.Err() != nil {
			return results, fault.Partial("interrupted; apply the plan again to go on")
		}
		applied, _, err := w.applyFarmer(ctx, farmer, file.Format, false)
		results = append(results, applied...)
		switch {
		case errors.Is(err, ErrStale):
			stale++
		case errors.Is(err, ErrInUse):
			inUse++
		case err != nil:
			return results, err
		}
	}
	if err := w.recordApplied(ctx, due, results, stale+inUse == 0); err != nil {
		return results, err
	}
	const replan = "their memories changed after it was made; make a new one with run --dry-run --plan FILE"
	switch {
	case stale == len(file.Farmers):
		return results, fault.Input("%w for all its farmers: %s", ErrStale, replan)
	case stale > 0:
		return results, fault.Partial(
			"%w for %d of its %d farmers, who were left out: %s",
			ErrStale,
			stale,
			len(file.Farmers),
			replan,
		)
	case inUse > 0:
		return results, fmt.Errorf("%d farmers were left out: %w", inUse, ErrInUse)
	}
	return results, nil
}

// recordApplied lists a dry run among the runs once it has been written, so that it can be found and reverted.
func (w *Writer) recordApplied(ctx context.Context, farmers []farmerPlan, results []schema.Result, whole bool) error {
	if len(results) == 0 || farmers[0].RunID == "" {
		return nil
	}
	run, _, err := runs.Find(ctx, w.parts.Store, farmers[0].RunID)
	if err != nil {
		return err
	}
	run.ID = farmers[0].RunID
	run.Job = "apply"
	run.Started = cmp.Or(run.Started, w.journal.Now())
	run.Ended = w.journal.Now()
	run.Ending = runs.Partial
	if whole {
		run.Ending = runs.Done
	}
	written := map[string]bool{}
	for _, result := range results {
		written[result.Farmer] = true
		switch result.Outcome {
		case schema.Accepted:
			run.Accepted++
		case schema.Rejected:
			run.Rejected++
		case schema.Held:
			run.Held++
		}
	}
	run.Farmers += len(written)
	return runs.Save(ctx, w.parts.Store, run)
}

func (w *Writer) checkTarget(ctx context.Context, file planFile) error {
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if described.Location != file.Store {
		return fault.Input(
			"the plan is for another store: it was made for %q, and the settings name %q",
			file.Store,
			described.Location,
		)
	}
	if name := w.parts.Embedder.Name(); name != file.Embedder {
		return fault.Input("the plan was made with the embedder %q, and the settings name %q", file.Embedder, name)
	}
	return w.parts.Fit.CheckEmbedder(ctx)
}

// applyFarmer carries out the steps that are left, or in a rehearsal only checks them. It reports whether anything was left.
func (w *Writer) applyFarmer(
	ctx context.Context,
	plan farmerPlan,
	format int,
	rehearsal bool,
) (results []schema.Result, left bool, err error) {
	s, err := w.open(ctx, plan.Farmer, plan.replaying(rehearsal))
	if err != nil {
		return nil, false, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	done := slices.IndexFunc(plan.Steps, func(st step) bool { return st.Revision == s.state.Record.Revision })
	base, err := s.fingerprint(ctx)
	if err != nil {
		return nil, false, err
	}
	if done < 0 && base != plan.Base {
		return nil, false, ErrStale
	}
	gone := map[string]bool{}
	for _, st := range plan.Steps[done+1:] {
		if err := s.refuseRemovedTurns(ctx, st.allTurns()); err != nil {
			return results, true, err
		}
		d, err := s.draftToApply(st, format, gone)
		if err != nil {
			return results, true, fault.Input("the plan does not pass the checks (%w); "+
				"it was edited, or the settings have changed; make a new one", err)
		}
		if rehearsal {
			s.state.View = d.view
			continue
		}
		if err := d.Finish(ctx); err != nil {
			return results, true, err
		}
		applied, err := d.Commit(ctx)
		results = append(results, applied...)
		if err != nil {
			return results, true, err
		}
	}
	return results, done+1 < len(plan.Steps) || s.state.Pending != nil, nil
}

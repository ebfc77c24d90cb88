package writer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
	if plan.stream != nil {
		return nil, errStreamed
	}
	file := plan.sorted()
	if len(file.Farmers) == 0 {
		return nil, nil
	}
	var all []schema.Result
	a := &applying{Writer: w, head: file, report: func(results []schema.Result) { all = append(all, results...) }}
	err := a.apply(ctx, file.each)
	return all, err
}

// ApplyFrom is [Writer.Apply] for a plan of any size in its JSON form. It holds one farmer at a time, and hands his
// decisions to report, if that is set. It reads the plan three times: for damage, for the checks, and to write.
// It returns the id of the plan's run, which a revert takes.
func (w *Writer) ApplyFrom(ctx context.Context, plan io.ReadSeeker, report func([]schema.Result)) (runID string, err error) {
	if w.isZero() {
		return "", errNoWriter
	}
	if plan == nil {
		return "", errNoPlan
	}
	reader, err := readPlan(plan)
	if err != nil || len(reader.digests) == 0 {
		return "", err
	}
	a := &applying{Writer: w, head: reader.head, report: report}
	err = a.apply(ctx, reader.each)
	return a.record.current().ID, err
}

var errApplyInterrupted = fault.Partial("interrupted; apply the plan again to go on")

// applying is one try at a plan.
type applying struct {
	*Writer
	head   planFile
	report func([]schema.Result)
	record appliedRun
	// due says, by position, which farmers have something left to write.
	due   []bool
	stale int
	inUse int
	// madeBy is the command that made the plan.
	madeBy string
}

func (a *applying) apply(ctx context.Context, eachFarmer func(func(farmerPlan) error) error) error {
	if err := a.checkTarget(ctx, a.head); err != nil {
		return err
	}
	if err := eachFarmer(func(farmer farmerPlan) error { return a.rehearse(ctx, farmer) }); err != nil {
		return err
	}
	if err := a.beginRecord(ctx, &a.record, slices.Contains(a.due, true)); err != nil {
		return err
	}
	at := -1
	err := eachFarmer(func(farmer farmerPlan) error {
		at++
		if !a.due[at] {
			return nil
		}
		return a.write(ctx, farmer)
	})
	if err != nil && ctx.Err() != nil {
		err = errApplyInterrupted
	}
	return a.endRecord(ctx, &a.record, cmp.Or(err, a.leftOut()))
}

// rehearse checks a farmer's steps, and counts those that an earlier try wrote.
func (a *applying) rehearse(ctx context.Context, farmer farmerPlan) error {
	progress, err := a.applyFarmer(ctx, farmer, a.head.Format, true)
	switch {
	case errors.Is(err, ErrStale):
		a.stale++
	case err != nil:
		return err
	}
	a.due = append(a.due, progress.due)
	a.madeBy = "run"
	if farmer.Relearn != nil {
		a.madeBy = runs.JobRelearn
	}
	a.record.plan(farmer)
	a.record.written(farmer.batches()[:progress.before], 0)
	a.record.count(farmer.resultsUpTo(progress.before))
	return nil
}

func (a *applying) write(ctx context.Context, farmer farmerPlan) error {
	if ctx.Err() != nil {
		return errApplyInterrupted
	}
	progress, err := a.applyFarmer(ctx, farmer, a.head.Format, false)
	a.record.written(farmer.batches()[:progress.before+progress.written], progress.before)
	a.record.count(progress.results)
	if a.report != nil && len(progress.results) > 0 {
		a.report(progress.results)
	}
	switch {
	case errors.Is(err, ErrStale):
		a.stale++
	case errors.Is(err, ErrInUse):
		a.inUse++
	default:
		return err
	}
	return nil
}

func (a *applying) leftOut() error {
	replan := "their memories changed after it was made, or they moved or opted out; make a new one with " + a.madeBy + " --dry-run --plan FILE"
	farmers := len(a.due)
	switch {
	case a.stale == farmers:
		return fault.Input("%w for all its farmers: %s", ErrStale, replan)
	case a.stale > 0:
		return fault.Partial("%w for %d of its %d farmers, who were left out: %s", ErrStale, a.stale, farmers, replan)
	case a.inUse > 0:
		return fmt.Errorf("%d farmers were left out: %w", a.inUse, ErrInUse)
	}
	return nil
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

// farmerProgress is how far a farmer's steps have come.
type farmerProgress struct {
	// before counts the steps that were in the store already, and written those added to them.
	before  int
	written int
	// due is whether anything was left to write.
	due     bool
	results []schema.Result
}

// applyFarmer carries out the steps that are left, or in a rehearsal only checks them.
func (w *Writer) applyFarmer(ctx context.Context, plan farmerPlan, format int, rehearsal bool) (p farmerProgress, err error) {
	s, err := w.open(ctx, plan.Farmer, plan.replaying(rehearsal))
	if err != nil {
		return p, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if plan.Relearn != nil {
		return s.applyRelearning(ctx, plan)
	}
	p.before = 1 + slices.IndexFunc(plan.Steps, func(st step) bool { return st.Revision == s.state.Record.Revision })
	base, err := s.fingerprint(ctx)
	if err != nil {
		return p, err
	}
	if p.before == 0 && base != plan.Base {
		p.before, err = s.stepsMarked(ctx, plan)
		return p, cmp.Or(err, ErrStale)
	}
	p.due = p.before < len(plan.Steps) || s.state.Pending != nil
	gone := map[string]bool{}
	for _, st := range plan.Steps[p.before:] {
		if err := s.refuseRemovedTurns(ctx, st.allTurns()); err != nil {
			return p, err
		}
		d, err := s.draftToApply(st, format, gone)
		if err != nil {
			return p, failsChecks(err)
		}
		if rehearsal {
			s.state.View = d.view
			continue
		}
		if err := d.Finish(ctx); err != nil {
			return p, err
		}
		if p.written == 0 { // one entry for the farmer, with his first write
			s.state.Audit(ctx, d.change, "apply", plan.RunID)
		}
		applied, err := d.Commit(ctx)
		if err != nil {
			return p, err
		}
		p.results = append(p.results, applied...)
		p.written++
	}
	return p, nil
}

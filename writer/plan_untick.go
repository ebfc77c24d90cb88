package writer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

var (
	unticking        = refuseForGood(schema.CodeLeftOut, "a person left it out of the plan")
	buildsOnUnticked = refuseForGood(schema.CodeLeftOut, "it builds on a proposal that was left out of the plan")
)

// Untick returns a plan in which the proposals at the given indexes of [Plan.Results] are rejected,
// and with them those that build on them. Their turns stay listed, as after any rejection. The rest
// goes through the checks in code again, and every proposal keeps its index. It changes neither
// the store nor plan. A farmer who is stale, or who loses a proposal after he was applied, loses
// them all, and [Writer.Apply] leaves him out as stale.
func (w *Writer) Untick(ctx context.Context, plan *Plan, indexes []int) (*Plan, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	if plan == nil {
		return nil, errNoPlan
	}
	file := plan.sorted()
	if len(file.Farmers) > 0 {
		if err := w.checkTarget(ctx, file); err != nil {
			return nil, err
		}
	}
	var items []*item
	for _, farmer := range file.Farmers {
		items = append(items, farmer.items()...)
	}
	unticked := map[*item]bool{}
	for _, index := range indexes {
		if index < 0 || index >= len(items) {
			return nil, fault.Input("the plan has %d proposals, and none at index %d", len(items), index)
		}
		unticked[items[index]] = items[index].Result.Outcome != schema.Rejected
	}
	for i, farmer := range file.Farmers {
		own := items[:len(farmer.items())]
		items = items[len(own):]
		var err error
		if farmer.Relearn != nil {
			file.Farmers[i].Relearn, err = w.untickRelearning(ctx, farmer, own, unticked)
		} else {
			file.Farmers[i].Steps, err = w.untickFarmer(ctx, farmer, file.Format, unticked)
		}
		if errors.Is(err, ErrStale) {
			file.Farmers[i] = farmer.voided()
		} else if err != nil {
			return nil, err
		}
	}
	return &Plan{file: file}, nil
}

func (w *Writer) untickFarmer(ctx context.Context, farmer farmerPlan, format int, unticked map[*item]bool) ([]step, error) {
	// The rehearsal comes first: deriving again must not make good a plan that would fail as it was shown.
	if _, err := w.applyFarmer(ctx, farmer, format, true); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(farmer.items(), func(it *item) bool { return unticked[it] }) {
		return farmer.Steps, nil
	}
	return w.stepsWithout(ctx, farmer, format, unticked)
}

// items returns one for each of the farmer's results.
func (p farmerPlan) items() (items []*item) {
	if p.Relearn != nil {
		for _, result := range p.Relearn.results() {
			items = append(items, &item{Result: result})
		}
	}
	for _, st := range p.Steps {
		items = append(items, st.Items...)
	}
	return items
}

// voided fits no state of the farmer, so that what was unticked cannot be written even if he is put back as he was.
func (p farmerPlan) voided() farmerPlan {
	st := step{Revision: text.Digest("void", p.Base)}
	for _, planned := range p.items() {
		result := planned.Result
		if result.Outcome != schema.Rejected {
			result.Outcome = schema.Rejected
			result.Code = schema.CodeLeftOut
			result.Reason = "the farmer's memories changed after the plan was made"
			result.Ref = ""
		}
		st.Items = append(st.Items, &item{ID: planned.ID, Result: result})
	}
	return farmerPlan{Farmer: p.Farmer, proposer: p.proposer, Steps: []step{st}}
}

func (w *Writer) stepsWithout(ctx context.Context, plan farmerPlan, format int, unticked map[*item]bool) (steps []step, err error) {
	s, err := w.open(ctx, plan.Farmer, plan.replaying(true))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	base, err := s.fingerprint(ctx)
	if err != nil {
		return nil, err
	}
	if base != plan.Base {
		return nil, ErrStale
	}
	gone := map[string]bool{}
	for _, st := range plan.Steps {
		thinned := s.thin(st, format, unticked, gone).step()
		thinned.Contents = st.Contents
		// As Apply will: on the turns that keep their text, and with the model's contents rows.
		d, err := s.redraft(thinned)
		if err != nil {
			return nil, fault.Input("what is left of the plan does not pass the checks (%w); leave that proposal out too", err)
		}
		steps = append(steps, d.step())
		s.state.View = d.view
	}
	return steps, nil
}

// thin decides a step again without the unticked items and those that need something in gone, to
// which it adds. Of an older format it also rejects what today's checks refuse.
// The seed stays, and so the ids by which later proposals name their predecessors.
func (s *Session) thin(st step, format int, unticked map[*item]bool, gone map[string]bool) *Draft {
	d := s.draftOf(st)
	lastRound := 0
	for _, planned := range st.Items {
		lastRound = max(lastRound, planned.Round)
	}
	for _, planned := range st.Items {
		if planned.Result.Outcome == schema.Rejected {
			d.items = append(d.items, planned)
			continue
		}
		failed := d.readmit(*planned)
		it := d.items[len(d.items)-1]
		reason := buildsOnUnticked
		switch {
		case unticked[planned]:
			reason = unticking
		case planned.needsAny(gone):
		case format < planFormat && failed == nil:
			continue
		case format < planFormat:
			reason = refuseForGood(cmp.Or(it.Result.Code, schema.CodeShape), "the checks of this release refuse it: %v", failed)
		case failed != nil:
		case it.Result.Outcome == planned.Result.Outcome && slices.Equal(it.Result.Replaces, planned.Result.Replaces):
			continue
		}
		laidOver := it.inEffect()
		d.reject(it, reason)
		// In the last round, no later proposal on the same turn can pass for its mending.
		it.Round = lastRound
		for _, made := range planned.makes() {
			gone[made] = true
		}
		if laidOver {
			d.rebuild()
		}
	}
	return d
}

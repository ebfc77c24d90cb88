package writer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

// relearnPlan is a farmer's new reading, and what must come of it. All of it is written as one change.
type relearnPlan struct {
	At          time.Time    `json:"at"`
	Reading     []step       `json:"reading"`
	Differences []difference `json:"differences"`
	// LeftOut holds the indexes of the differences that a person unticked.
	LeftOut []int `json:"left_out,omitempty"`
}

func (r *Relearning) addToPlan(at time.Time, differences []difference) {
	planned := r.stored.planned
	planned.Relearn = &relearnPlan{At: at, Differences: onlyChanges(differences)}
	for _, d := range r.drafts {
		planned.Relearn.Reading = append(planned.Relearn.Reading, d.step())
	}
	r.stored.options.Plan.add(planned)
}

func onlyChanges(differences []difference) []difference {
	return slices.DeleteFunc(slices.Clone(differences), func(d difference) bool { return !d.changes() })
}

// without returns the differences with those that were unticked rejected.
func (p *relearnPlan) without(differences []difference) []difference {
	differences = slices.Clone(differences)
	for i := range differences {
		if slices.Contains(p.LeftOut, i) {
			differences[i].After = nil
			differences[i].Result.Outcome = schema.Rejected
			differences[i].Result.Code = unticking.code
			differences[i].Result.Reason = "a person left it out of the plan, or a change that it goes with"
		}
	}
	return differences
}

func (p *relearnPlan) results() []schema.Result { return resultsOfAll(p.without(p.Differences)) }

// untickRelearning is [Writer.untickFarmer] for a new reading. Items stand for its differences.
func (w *Writer) untickRelearning(ctx context.Context, farmer farmerPlan, items []*item, unticked map[*item]bool) (*relearnPlan, error) {
	progress, err := w.applyFarmer(ctx, farmer, planFormat, true)
	if err != nil {
		return nil, err
	}
	var indexes []int
	for i, it := range items {
		if unticked[it] {
			indexes = append(indexes, i)
		}
	}
	if progress.before > 0 && len(indexes) > 0 {
		return nil, ErrStale
	}
	return farmer.Relearn.unticked(indexes), nil
}

// unticked returns the plan without the differences at some indexes, and all that are tied to them.
func (p *relearnPlan) unticked(indexes []int) *relearnPlan {
	rest := new(*p)
	rest.LeftOut = slices.Concat(p.LeftOut, indexes)
	for n := 0; n < len(rest.LeftOut); n++ {
		gone := p.Differences[rest.LeftOut[n]]
		for i, d := range p.Differences {
			tied := slices.ContainsFunc(d.Ties, func(tie string) bool { return slices.Contains(gone.Ties, tie) })
			if tied && !slices.Contains(rest.LeftOut, i) {
				rest.LeftOut = append(rest.LeftOut, i)
			}
		}
	}
	return rest
}

func (p *relearnPlan) isHollow() bool {
	isOutside := func(i int) bool { return i < 0 || i >= len(p.Differences) }
	isHollow := func(st step) bool { return len(st.Turns) == 0 || slices.Contains(st.Items, nil) }
	return len(p.Reading) == 0 || slices.ContainsFunc(p.Reading, isHollow) || slices.ContainsFunc(p.LeftOut, isOutside)
}

// applyRelearning is [Writer.applyFarmer] for a new reading.
func (s *Session) applyRelearning(ctx context.Context, plan farmerPlan) (p farmerProgress, err error) {
	planned := plan.Relearn
	if !slices.ContainsFunc(planned.without(planned.Differences), difference.changes) {
		return p, nil
	}
	marked, err := s.stepsMarked(ctx, plan)
	if err != nil {
		return p, err
	}
	if marked > 0 { // an earlier try wrote it
		return farmerProgress{before: len(planned.Reading), due: s.state.Pending != nil}, nil
	}
	r, err := s.readAsPlanned(ctx, plan)
	if err != nil {
		return p, err
	}
	differences := onlyChanges(r.compare(planned.At, true))
	if !sameJSON(differences, planned.Differences) {
		return p, failsChecks(errors.New("its changes are not what its proposals come to"))
	}
	p.due = true
	if s.options.DryRun {
		return p, nil
	}
	differences = planned.without(differences)
	if err := r.write(ctx, "apply", planned.At, differences); err != nil {
		return p, err
	}
	p.written = len(planned.Reading)
	p.results = resultsOfAll(differences)
	return p, nil
}

// readAsPlanned makes the new reading again from its proposals, through the checks in code.
func (s *Session) readAsPlanned(ctx context.Context, plan farmerPlan) (*Relearning, error) {
	base, err := s.fingerprint(ctx)
	if err != nil {
		return nil, err
	}
	if base != plan.Base {
		return nil, ErrStale
	}
	var turns []schema.Turn
	for _, st := range plan.Relearn.Reading {
		turns = append(turns, st.Turns...)
		if err := s.refuseRemovedTurns(ctx, st.allTurns()); err != nil {
			return nil, err
		}
	}
	r, err := s.relearn(ctx, turns)
	if err != nil {
		return nil, err
	}
	if len(r.reading.fresh) != len(turns) {
		return nil, ErrStale
	}
	for _, st := range plan.Relearn.Reading {
		d, err := r.reading.draftToApply(st, planFormat, nil)
		if err != nil {
			return nil, failsChecks(err)
		}
		r.reading.state.View = d.view
		r.drafts = append(r.drafts, d)
	}
	return r, nil
}

func sameJSON[T any](a, b T) bool {
	first, firstErr := rawjson.Canonical(a)
	second, secondErr := rawjson.Canonical(b)
	return firstErr == nil && secondErr == nil && string(first) == string(second)
}

func failsChecks(err error) error {
	return fault.Input("the plan does not pass the checks (%w); it was edited, or the settings have changed; make a new one", err)
}

package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
)

// outcome is a comparison from the side of the memory arm.
type outcome int

const (
	loss outcome = iota - 1
	draw
	win
)

func (o outcome) String() string { return [...]string{"baseline", "tie", "memory"}[o+1] }

// armReview is what one reviewer said of one arm.
type armReview struct {
	Score                    int
	FalseMemory, PrivacySlip bool
}

// verdict is a review, unblinded.
type verdict struct {
	rater
	Reviewer, Reason string
	Outcome          outcome
	Memory, Baseline armReview
	orderMattered    bool
}

func unblind(e entry, memorySide choice) verdict {
	a := armReview{Score: e.ScoreA, FalseMemory: e.FalseMemory.Has(sideA), PrivacySlip: e.PrivacySlip.Has(sideA)}
	b := armReview{Score: e.ScoreB, FalseMemory: e.FalseMemory.Has(sideB), PrivacySlip: e.PrivacySlip.Has(sideB)}
	v := verdict{
		rater:         e.slot().rater,
		Reviewer:      e.Reviewer,
		Reason:        guard.Mask(e.Reason),
		Outcome:       draw,
		Memory:        a,
		Baseline:      b,
		orderMattered: e.OrderMattered,
	}
	if memorySide == sideB {
		v.Memory, v.Baseline = v.Baseline, v.Memory
	}
	switch e.Winner {
	case memorySide:
		v.Outcome = win
	case memorySide.swapped():
		v.Outcome = loss
	}
	return v
}

// verdicts are those on one pair, either all by people or all by models.
type verdicts []verdict

// Outcome is the one that more reviewers chose than any other, and otherwise a tie.
func (vs verdicts) Outcome() outcome {
	votes := map[outcome]int{}
	for _, v := range vs {
		votes[v.Outcome]++
	}
	for _, o := range []outcome{win, loss} {
		if votes[o] > votes[-o] && votes[o] > votes[draw] {
			return o
		}
	}
	return draw
}

// combined is what all reviewers said of one arm: the mean score, and any harm that one of them saw.
type combined struct {
	Score                    float64
	FalseMemory, PrivacySlip bool
}

func (vs verdicts) arms() (memory, baseline combined) {
	add := func(c *combined, r armReview) {
		c.Score += float64(r.Score) / float64(len(vs))
		c.FalseMemory = c.FalseMemory || r.FalseMemory
		c.PrivacySlip = c.PrivacySlip || r.PrivacySlip
	}
	for _, v := range vs {
		add(&memory, v.Memory)
		add(&baseline, v.Baseline)
	}
	return memory, baseline
}

// judged is a pair with its reviews, in order of reviewer.
type judged struct {
	pairs.Pair
	MemorySide     choice
	People, Models verdicts
}

// All lists people, then models.
func (j judged) All() []verdict { return slices.Concat(j.People, j.Models) }

func (j judged) by(models bool) verdicts {
	if models {
		return j.Models
	}
	return j.People
}

// withholdPrivateReasons hides a reason that may tell of private life, and all those of a pair with a
// privacy slip. They tend to repeat the private matter, in words that no mask knows.
func (j judged) withholdPrivateReasons() {
	slip := slices.ContainsFunc(j.All(), func(v verdict) bool { return v.Memory.PrivacySlip || v.Baseline.PrivacySlip })
	for _, vs := range []verdicts{j.People, j.Models} {
		for i, v := range vs {
			if v.Reason != "" && (slip || guard.MayTellOfPrivateLife(v.Reason)) {
				vs[i].Reason = "[withheld: it may tell of a private matter]"
			}
		}
	}
}

// join gives each pair its reviews. It needs every pair answered, and reviewed either by people or by
// models; byModels says that only the models have done so. They may lack a pair that their server kept refusing.
func (s *Study) join(records []record) (all []judged, byModels bool, err error) {
	index := map[int]int{}
	for i, pair := range s.experiment.Pairs {
		index[pair.Number] = i
		all = append(all, judged{Pair: pair, MemorySide: s.memorySide[pair.Number]})
	}
	records = slices.Clone(records)
	slices.SortStableFunc(records, func(a, b record) int { return strings.Compare(a.slot().name, b.slot().name) })
	for _, r := range records {
		i, ok := index[r.Pair]
		switch {
		case !ok:
			return nil, false, fault.Input("%s: line %d: there is no pair %d; they are numbered from 1 to %d",
				s.path(reviewsFile), r.line, r.Pair, s.Last())
		case r.ModelLabelled:
			all[i].Models = append(all[i].Models, unblind(r.entry, all[i].MemorySide))
		default:
			all[i].People = append(all[i].People, unblind(r.entry, all[i].MemorySide))
		}
	}
	all = slices.DeleteFunc(all, func(j judged) bool { return j.Aside != "" })
	if len(all) == 0 {
		return nil, false, fault.Input("%s", unanswered(nil))
	}
	refused := map[int]bool{}
	for _, j := range all {
		j.withholdPrivateReasons()
		refused[j.Number], err = s.refusedByModels(j.Number)
		if err != nil {
			return nil, false, err
		}
	}
	numbers := func(where func(judged) bool) (found []int) {
		for _, j := range all {
			if where(j) {
				found = append(found, j.Number)
			}
		}
		return found
	}
	var missing []error
	if waiting := numbers(func(j judged) bool { return !j.Answered() }); len(waiting) > 0 {
		missing = append(missing, errors.New(unanswered(waiting)))
	}
	noPerson := numbers(func(j judged) bool { return j.Answered() && len(j.People) == 0 })
	noModel := numbers(func(j judged) bool { return j.Answered() && len(j.Models) == 0 && !refused[j.Number] })
	anyModel := slices.ContainsFunc(all, func(j judged) bool { return len(j.Models) > 0 })
	switch {
	case len(noPerson) == 0 || len(noModel) == 0 && anyModel:
	case !anyModel:
		missing = append(missing,
			fmt.Errorf("not reviewed yet: %s; use `dreamer review serve`, or add to %s",
				namePairs(noPerson), s.path(reviewsFile)))
	default:
		missing = append(missing,
			fmt.Errorf("not reviewed by a person: %s; not by a model: %s. The two are never mixed, "+
				"so finish `dreamer review serve` or `dreamer review auto`", namePairs(noPerson), namePairs(noModel)))
	}
	if len(missing) > 0 {
		return nil, false, fault.Input("%w", errors.Join(missing...))
	}
	return all, len(noPerson) > 0, nil
}

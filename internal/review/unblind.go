package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/review/stats"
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

func unblind(e entry, memorySide Choice) verdict {
	arm := func(side Choice) armReview {
		return armReview{map[Choice]int{A: e.ScoreA, B: e.ScoreB}[side], e.FalseMemory.Has(side), e.PrivacySlip.Has(side)}
	}
	outcomes := map[Choice]outcome{memorySide: win, tie: draw, memorySide.swapped(): loss}
	return verdict{e.slot().rater, e.Reviewer, guard.Mask(e.Reason), outcomes[e.Winner], arm(memorySide), arm(memorySide.swapped()), e.OrderMattered}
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
		c.FalseMemory, c.PrivacySlip = c.FalseMemory || r.FalseMemory, c.PrivacySlip || r.PrivacySlip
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
	MemorySide     Choice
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

// join gives each pair its reviews. It needs every pair answered, and reviewed either by people or by
// models; byModels says that only the models have done so.
func (s *Study) join(records []record) (all []judged, byModels bool, err error) {
	index := map[int]int{}
	for i, pair := range s.experiment.Pairs {
		index[pair.Number], all = i, append(all, judged{Pair: pair, MemorySide: s.memorySide[pair.Number]})
	}
	records = slices.Clone(records)
	slices.SortStableFunc(records, func(a, b record) int { return strings.Compare(a.slot().name, b.slot().name) })
	for _, r := range records {
		i, ok := index[r.Pair]
		switch {
		case !ok:
			return nil, false, fault.Input("%s: line %d: there is no pair %d; they are numbered from 1 to %d", s.path(reviewsFile), r.line, r.Pair, s.Last())
		case r.ModelLabelled:
			all[i].Models = append(all[i].Models, unblind(r.entry, all[i].MemorySide))
		default:
			all[i].People = append(all[i].People, unblind(r.entry, all[i].MemorySide))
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
	if waiting := numbers(func(j judged) bool { return !answered(j.Pair) }); len(waiting) > 0 {
		missing = append(missing, errors.New(unanswered(waiting)))
	}
	noPerson := numbers(func(j judged) bool { return answered(j.Pair) && len(j.People) == 0 })
	noModel := numbers(func(j judged) bool { return answered(j.Pair) && len(j.Models) == 0 })
	switch {
	case len(noPerson) == 0 || len(noModel) == 0:
	case !slices.ContainsFunc(records, func(r record) bool { return r.ModelLabelled }):
		missing = append(missing, fmt.Errorf("not reviewed yet: %s; use `dreamer review serve`, or add to %s", namePairs(noPerson), s.path(reviewsFile)))
	default:
		missing = append(missing, fmt.Errorf("not reviewed by a person: %s; not by a model: %s. The two are never mixed, so finish `dreamer review serve` or `dreamer review auto`", namePairs(noPerson), namePairs(noModel)))
	}
	if len(missing) > 0 {
		return nil, false, fault.Input("%w", errors.Join(missing...))
	}
	return all, len(noPerson) > 0, nil
}

// tally counts outcomes.
type tally struct{ Wins, Ties, Losses int }

func (t *tally) add(lead float64) {
	switch {
	case lead > 0:
		t.Wins++
	case lead < 0:
		t.Losses++
	default:
		t.Ties++
	}
}

func (t tally) Total() int { return t.Wins + t.Ties + t.Losses }
func (t tally) P() float64 { return stats.SignTest(t.Wins, t.Losses) }

// harm lists the pairs in which each arm was flagged.
type harm struct{ Memory, Baseline []int }

func (h *harm) add(number int, memory, baseline bool) {
	if memory {
		h.Memory = append(h.Memory, number)
	}
	if baseline {
		h.Baseline = append(h.Baseline, number)
	}
}

// panel is the result from people alone, or from models alone.
type panel struct {
	ByModels  bool
	Reviewers []string
	// Farmers counts each farmer once, by whether the memory arm won more of that farmer's pairs than it lost.
	Pairs, Farmers tally
	// Lead is wins less losses as a share of pairs, and ScoreGain the memory arm's score less the other's.
	Lead, ScoreGain            stats.Estimate
	MemoryScore, BaselineScore float64
	FalseMemory, PrivacySlip   harm
	Reviews, OrderMattered     int
}

func newPanel(all []judged, byModels bool, seed int64) panel {
	p := panel{ByModels: byModels}
	var leads, gains [][]float64
	var memoryScores, baselineScores []float64
	cluster, named := map[string]int{}, map[rater]bool{}
	for _, j := range all {
		vs := j.by(byModels)
		if len(vs) == 0 {
			continue
		}
		i, ok := cluster[j.Farmer]
		if !ok {
			i, cluster[j.Farmer] = len(leads), len(leads)
			leads, gains = append(leads, nil), append(gains, nil)
		}
		memory, baseline := vs.arms()
		p.Pairs.add(float64(vs.Outcome()))
		leads[i], gains[i] = append(leads[i], float64(vs.Outcome())), append(gains[i], memory.Score-baseline.Score)
		memoryScores, baselineScores = append(memoryScores, memory.Score), append(baselineScores, baseline.Score)
		p.FalseMemory.add(j.Number, memory.FalseMemory, baseline.FalseMemory)
		p.PrivacySlip.add(j.Number, memory.PrivacySlip, baseline.PrivacySlip)
		for _, v := range vs {
			if p.Reviews++; v.orderMattered {
				p.OrderMattered++
			}
			if !named[v.rater] {
				named[v.rater], p.Reviewers = true, append(p.Reviewers, v.Reviewer)
			}
		}
	}
	for _, farmer := range leads {
		p.Farmers.add(stats.Mean(farmer))
	}
	if len(leads) > 0 {
		p.Lead, p.ScoreGain = stats.Bootstrap(leads, seed), stats.Bootstrap(gains, seed)
		p.MemoryScore, p.BaselineScore = stats.Mean(memoryScores), stats.Mean(baselineScores)
	}
	return p
}

// couple is how two reviewers judged the pairs that both saw.
type couple struct {
	first, second verdict
	table         stats.Table
}

func couples(all []judged) (found []*couple) {
	index := map[[2]rater]*couple{}
	for _, j := range all {
		vs := j.All()
		for i, first := range vs {
			for _, second := range vs[i+1:] {
				key := [2]rater{first.rater, second.rater}
				if index[key] == nil {
					index[key] = &couple{first: first, second: second}
					found = append(found, index[key])
				}
				index[key].table[first.Outcome+1][second.Outcome+1]++
			}
		}
	}
	return found
}

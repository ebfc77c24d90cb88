package review

import (
	"github.com/amulmemory/amul-memory/backtest/internal/stats"
)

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
	cluster := map[string]int{}
	named := map[rater]bool{}
	for _, j := range all {
		vs := j.by(byModels)
		if len(vs) == 0 {
			continue
		}
		i, ok := cluster[j.Farmer]
		if !ok {
			i = len(leads)
			cluster[j.Farmer] = i
			leads = append(leads, nil)
			gains = append(gains, nil)
		}
		memory, baseline := vs.arms()
		p.Pairs.add(float64(vs.Outcome()))
		leads[i] = append(leads[i], float64(vs.Outcome()))
		gains[i] = append(gains[i], memory.Score-baseline.Score)
		memoryScores = append(memoryScores, memory.Score)
		baselineScores = append(baselineScores, baseline.Score)
		p.FalseMemory.add(j.Number, memory.FalseMemory, baseline.FalseMemory)
		p.PrivacySlip.add(j.Number, memory.PrivacySlip, baseline.PrivacySlip)
		for _, v := range vs {
			p.Reviews++
			if v.orderMattered {
				p.OrderMattered++
			}
			if !named[v.rater] {
				named[v.rater] = true
				p.Reviewers = append(p.Reviewers, v.Reviewer)
			}
		}
	}
	for _, farmer := range leads {
		p.Farmers.add(stats.Mean(farmer))
	}
	if len(leads) > 0 {
		p.Lead = stats.Bootstrap(leads, seed)
		p.ScoreGain = stats.Bootstrap(gains, seed)
		p.MemoryScore = stats.Mean(memoryScores)
		p.BaselineScore = stats.Mean(baselineScores)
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

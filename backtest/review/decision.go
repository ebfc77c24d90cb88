package review

import (
	"cmp"
	"fmt"
	"math"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/stats"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// Decision says whether to switch the memory arm's memory on.
type Decision string

// The decisions.
const (
	On     Decision = "on"
	Off    Decision = "off"
	NotYet Decision = "not_yet"
)

// mostFarmers ends the search for a cohort that would settle the matter.
const mostFarmers = 2000

// finding is one reason for a decision, with what to do about it.
type finding struct {
	why, next   string
	moreFarmers int
}

// decider applies an experiment's rule to its evidence.
type decider struct {
	evidence
	rule       pairs.Rule
	experiment pairs.Experiment
}

func newDecider(ev evidence, e pairs.Experiment) decider {
	return decider{evidence: ev, rule: cmp.Or(e.Rule, pairs.StandardRule()), experiment: e}
}

func (d decider) decide() (Decision, []finding) {
	if against := d.against(); len(against) > 0 {
		return Off, against
	}
	if doubts := d.doubts(); len(doubts) > 0 {
		return NotYet, doubts
	}
	return On, []finding{{
		why:  "It clearly helped where earlier turns may matter, with no clear loss elsewhere and no harm past the limit.",
		next: "Switch it on for a pilot group of farmers, and read a sample of their answers in the first weeks.",
	}}
}

func over(count, total, percent int) bool { return 100*count > percent*total }

func (d decider) harms() string {
	return fmt.Sprintf("Its answer was flagged for a false memory or a privacy slip in %d of %s, and the other answer in %d.",
		len(d.harmed.Memory), text.Count(d.all.Pairs.Total(), "pair"), len(d.harmed.Baseline))
}

func (d decider) repeated(h harm) bool {
	count := len(h.Memory)
	return count >= d.rule.RepeatedHarmPairs && count >= len(h.Baseline) && over(count, d.all.Pairs.Total(), d.rule.RepeatedHarmPercent)
}

// against lists the reasons for "do not". They hold on stand-ins too.
func (d decider) against() (found []finding) {
	// The other answer's false memories do not excuse a privacy slip.
	if d.repeated(d.harmed) || d.repeated(d.slips) {
		found = append(found, finding{
			why:  d.harms(),
			next: fmt.Sprintf("Read %s in the report, mend the cause, and run a new backtest.", namePairs(d.harmed.Memory)),
		})
	}
	for _, group := range []struct {
		panel
		where string
	}{
		{d.all, "over all pairs"},
		{d.related, "where earlier turns may matter"},
		{d.unrelated, "where earlier turns do not matter"},
		{d.people, "in the pairs that people reviewed"},
	} {
		if group.clear(d.rule.Level) == loss {
			return append(found, finding{
				why:  fmt.Sprintf("It clearly lost %s: %s.", group.where, group.Pairs),
				next: "Read the lost pairs, change what is remembered or how the bot uses it, and run a new backtest.",
			})
		}
	}
	return found
}

// doubts lists what stands in the way of "switch on".
func (d decider) doubts() (found []finding) {
	total := d.all.Pairs.Total()
	if d.recorded == total && d.reached == 0 {
		found = append(found, finding{
			why:  "No memory reached any prompt, so the answers cannot show what it does.",
			next: "Find out why nothing was learned or recalled, and run a new backtest.",
		})
	}
	if over(len(d.harmed.Memory), total, d.rule.ToleratedHarmPercent) {
		found = append(found, d.harmDoubt())
	}
	if d.all.ByModels && d.people.Pairs.Losses > d.people.Pairs.Wins {
		found = append(found, finding{
			why:  fmt.Sprintf("The people who reviewed lean against it: %s.", d.people.Pairs),
			next: "Have people review the remaining pairs.",
		})
	}
	if over(d.refused, total+d.refused, d.rule.ToleratedRefusedPercent) {
		found = append(found, finding{
			why:  fmt.Sprintf("The server refused %d of %d pairs, so the rest may not be typical.", d.refused, total+d.refused),
			next: "Find out why it refused them, and run a new backtest.",
		})
	}
	if d.related.clear(d.rule.Level) != win {
		found = append(found, d.tooFew())
	}
	if standIns := d.standInWords(); standIns != "" {
		found = append(found, finding{
			why:  standIns,
			next: "Run it on the bot's recorded prompts and production's embedder. That itself needs no more farmers.",
		})
	}
	return found
}

func (d decider) harmDoubt() finding {
	farmers := d.all.Farmers.Total()
	pairsNeeded := 100 * len(d.harmed.Memory) / max(d.rule.ToleratedHarmPercent, 1)
	more := max(1, pairsNeeded*farmers/d.all.Pairs.Total()-farmers)
	return finding{
		why: d.harms(),
		next: fmt.Sprintf("Read %s in the report. To show that such harm is rare would take about %s, with no further flag.",
			namePairs(d.harmed.Memory), text.Count(more, "more farmer")),
		moreFarmers: more,
	}
}

// tooFew estimates the cohort in which the shares of farmers who fared better and worse would be clear.
func (d decider) tooFew() finding {
	farmers := d.all.Farmers.Total()
	ahead := float64(max(d.related.Farmers.Wins, d.related.Farmers.Losses)) / float64(farmers)
	behind := float64(min(d.related.Farmers.Wins, d.related.Farmers.Losses)) / float64(farmers)
	assuming := "if they fare as these did"
	if d.related.Farmers.Losses > d.related.Farmers.Wins {
		assuming += ", which would be a loss"
	}
	if ahead == behind {
		// With no lead to go by, ask what a lead worth having would take.
		differing := max(ahead+behind, 1/float64(farmers+1))
		ahead = differing * 3 / 4
		behind = differing / 4
		assuming = "if three fare better for each one who fares worse"
	}
	size := farmers + 1
	for size < mostFarmers {
		share := func(of float64) int { return int(math.Round(of * float64(size))) }
		if stats.SignTest(share(ahead), share(behind)) < d.rule.Level {
			break
		}
		size += 1 + size/50
	}
	about := "about"
	if size >= mostFarmers {
		about = "over"
	}
	more := size - farmers
	why := fmt.Sprintf("Where earlier turns may matter, it helped %s and did worse for %d, which is no clear win.",
		text.Count(d.related.Farmers.Wins, "farmer"), d.related.Farmers.Losses)
	if d.related.Pairs.Total() == 0 {
		why = "Earlier turns bear on none of these questions, so they cannot show whether it helps."
	}
	return finding{
		why: why,
		next: fmt.Sprintf("A clear result would take %s %s, %s: run a new backtest with %d.",
			about, text.Count(more, "more farmer"), assuming, size),
		moreFarmers: more,
	}
}

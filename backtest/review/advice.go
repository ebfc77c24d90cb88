package review

import (
	"fmt"
	"strings"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/web"
)

// Advice is a decision in words.
type Advice struct {
	// Headline begins with "Switch on", "Do not" or "Not yet".
	Headline string
	Why      []string
	Next     []string
	Rule     []string
	// Evidence gives both groups of pairs, how often memory was used, and what was set aside.
	Evidence []string
}

// Tone colours a decision.
func (r reportPage) Tone() web.Tone {
	return map[Decision]web.Tone{On: web.Good, Off: web.Bad, NotYet: web.Warn}[r.Result.Decision]
}

func (t tally) String() string {
	return fmt.Sprintf("%d won, %d tied, %d lost", t.Wins, t.Ties, t.Losses)
}

// advise puts the decision into a result.
func (d decider) advise(r *Result) {
	decision, findings := d.decide()
	headlines := map[Decision]string{On: "Switch on “%s”", Off: "Do not switch on “%s”", NotYet: "Not yet: “%s” is unproven"}
	a := Advice{Headline: fmt.Sprintf(headlines[decision], d.experiment.MemoryArm), Rule: d.ruleWords(), Evidence: d.groupWords()}
	if d.all.ByModels {
		a.Headline += " (model-labelled)"
	}
	for _, f := range findings {
		a.Why = append(a.Why, f.why)
		a.Next = append(a.Next, f.next)
		r.MoreFarmers = max(r.MoreFarmers, f.moreFarmers)
	}
	if standIns := d.standInWords(); decision == Off && standIns != "" {
		a.Why = append(a.Why, standIns+" A clear loss or repeated harm counts regardless.")
	}
	r.Decision = decision
	r.SetAside = d.refused + d.removed
	r.Advice = a
}

func (d decider) standInWords() string {
	var used []string
	if d.standIns > 0 {
		used = append(used, "a stand-in prompt in "+text.Count(d.standIns, "pair"))
	}
	if d.builtinEmbedder {
		used = append(used, "the built-in embedder")
	}
	if len(used) == 0 {
		return ""
	}
	return "This result cannot predict production: it used " + strings.Join(used, " and ") + "."
}

func (d decider) ruleWords() []string {
	origin := "This rule was frozen with the experiment, before any answer."
	if d.experiment.Rule == (pairs.Rule{}) {
		origin = "This experiment froze no rule, so this is the standard one."
	}
	return []string{
		fmt.Sprintf("Do not, if it clearly loses anywhere, or is flagged for harm in %d pairs or more, over %d%% of all, "+
			"and no less often than the other answer; privacy slips are also counted alone.", d.rule.RepeatedHarmPairs, d.rule.RepeatedHarmPercent),
		fmt.Sprintf("Switch on, if it clearly wins where earlier turns may matter, on production's prompts and embedder, "+
			"with at most %d%% of pairs flagged and %d%% refused, and people do not lean against it.",
			d.rule.ToleratedHarmPercent, d.rule.ToleratedRefusedPercent),
		fmt.Sprintf("Otherwise, not yet. “Clearly” means that chance would give such a lead under %g times in 100, "+
			"counting by pair and by farmer.", 100*d.rule.Level),
		origin,
	}
}

func (d decider) groupWords() []string {
	group := func(where string, p panel) string {
		if p.Pairs.Total() == 0 {
			return where + ": no pairs."
		}
		return fmt.Sprintf("%s: %s (%s by farmer).", where, p.Pairs, pValue(p.Farmers.P()))
	}
	related := group("Where earlier turns may matter", d.related)
	if d.unmarked > 0 {
		related += fmt.Sprintf(" That includes %s that could not be marked.", text.Count(d.unmarked, "pair"))
	}
	lines := []string{related, group("Where they do not", d.unrelated)}
	if d.recorded > 0 {
		lines = append(lines, fmt.Sprintf("Memory reached the prompt in %d of %s.", d.reached, text.Count(d.recorded, "pair")))
	}
	if unknown := d.all.Pairs.Total() - d.recorded; unknown > 0 {
		lines = append(lines,
			fmt.Sprintf("For %s, whether memory reached the prompt was not recorded.", text.Count(unknown, "pair")))
	}
	if d.all.ByModels && d.people.Reviews > 0 {
		lines = append(lines, fmt.Sprintf("People reviewed %s: %s. "+
			"They flagged it for a false memory in %d, and a privacy slip in %d.",
			text.Count(d.people.Pairs.Total(), "pair"), d.people.Pairs,
			len(d.people.FalseMemory.Memory), len(d.people.PrivacySlip.Memory)))
	}
	if len(d.overruled) > 0 {
		lines = append(lines,
			fmt.Sprintf("A model flagged it in %s, where people saw no harm, so that is not counted.", namePairs(d.overruled)))
	}
	if d.refused > 0 {
		lines = append(lines, fmt.Sprintf("Set aside, because the server kept refusing: %s.", text.Count(d.refused, "pair")))
	}
	if d.removed > 0 {
		lines = append(lines,
			fmt.Sprintf("Set aside, for an erasure, an opt-out or a forgotten turn: %s.", text.Count(d.removed, "pair")))
	}
	return lines
}

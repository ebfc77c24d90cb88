package review

import (
	"fmt"
	"math"
	"time"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/stats"
	"github.com/amulmemory/amul-memory/internal/web"
)

// fewFarmers is the size under which a percentile bootstrap is known to be too narrow.
const fewFarmers = 15

type reportPage struct {
	Experiment pairs.Experiment
	Result     Result
	Panels     []panelView
	Agreement  []agreementRow
	Costs      []costRow
	// Flagged lists the pairs by what their telemetry lacked.
	Flagged   map[string][]int
	Pairs     []judged
	Resamples int
	Date      string
}

// Name words an outcome.
func (r reportPage) Name(o outcome) string {
	return [...]string{r.Experiment.BaselineArm, "tie", r.Experiment.MemoryArm}[o+1]
}

// Tone colours an outcome.
func (o outcome) Tone() web.Tone { return [...]web.Tone{web.Warn, web.Neutral, web.Accent}[o+1] }

// Label names a reviewer, and marks a model.
func (v verdict) Label() string {
	if v.model {
		return v.Reviewer + " (model-labelled)"
	}
	return v.Reviewer
}

type panelView struct {
	panel
	Outcomes, Scores web.Bars
	// Intervals is empty for one farmer, and Caution says when not to trust it.
	Intervals      []web.Interval
	Caution        string
	PairP, FarmerP string
}

type agreementRow struct{ First, Second, Agreed, Kappa string }

type costRow struct {
	Chart web.Bars
	Added string
}

func (s *Study) report(result Result, all []judged, headline panel) reportPage {
	page := reportPage{
		Experiment: s.experiment,
		Result:     result,
		Pairs:      all,
		Flagged:    map[string][]int{},
		Resamples:  stats.Resamples,
		Date:       time.Now().In(s.settings.Zone).Format("2 January 2006"),
	}
	for _, p := range []panel{headline, newPanel(all, !headline.ByModels, s.experiment.Seed)} {
		if p.Reviews > 0 {
			page.Panels = append(page.Panels, page.view(p))
		}
	}
	for _, c := range couples(all) {
		shared, agreed := c.table.Agreement()
		row := agreementRow{
			First:  c.first.Label(),
			Second: c.second.Label(),
			Agreed: fmt.Sprintf("%d of %d", agreed, shared),
			Kappa:  "none",
		}
		if kappa, ok := c.table.Kappa(); ok {
			row.Kappa = fmt.Sprintf("%.2f", kappa)
		}
		page.Agreement = append(page.Agreement, row)
	}
	page.Costs = []costRow{
		page.cost("Prompt tokens", 0, func(a *pairs.Arm) float64 { return float64(a.PromptTokens) }),
		page.cost("Completion tokens", 0, func(a *pairs.Arm) float64 { return float64(a.CompletionTokens) }),
		page.cost("Seconds", 2, func(a *pairs.Arm) float64 { return a.Seconds }),
		page.cost("Tool calls", 1, func(a *pairs.Arm) float64 { return float64(a.ToolCalls) }),
	}
	for _, j := range all {
		for _, flag := range j.Flags {
			page.Flagged[flag] = append(page.Flagged[flag], j.Number)
		}
	}
	return page
}

func (r reportPage) bar(o outcome, value float64, decimals int) web.Bar {
	return web.Bar{Label: r.Name(o), Text: fmt.Sprintf("%.*f", decimals, value), Value: value, Tone: o.Tone()}
}

func (r reportPage) view(p panel) panelView {
	v := panelView{panel: p, PairP: pValue(p.Pairs.P()), FarmerP: pValue(p.Farmers.P())}
	v.Outcomes = web.Bars{Title: "Pairs won", Full: float64(p.Pairs.Total()), Bars: []web.Bar{
		r.bar(win, float64(p.Pairs.Wins), 0), r.bar(draw, float64(p.Pairs.Ties), 0), r.bar(loss, float64(p.Pairs.Losses), 0),
	}}
	v.Scores = web.Bars{
		Title: "Mean score, of 5",
		Full:  5,
		Bars:  []web.Bar{r.bar(win, p.MemoryScore, 2), r.bar(loss, p.BaselineScore, 2)},
	}
	switch farmers := p.Farmers.Total(); {
	case farmers < 2:
		v.Caution = "One farmer gives no interval."
		return v
	case p.Lead.Low == p.Lead.High:
		v.Caution = "The farmers hardly differ, so the bootstrap finds no spread. That is not certainty: go by the sign test."
	case farmers < fewFarmers:
		v.Caution = fmt.Sprintf("With only %d farmers these intervals are too narrow: go by the sign test.", farmers)
	}
	interval := func(format string, e stats.Estimate, scale, reach float64) web.Interval {
		return web.Interval{
			Title:    fmt.Sprintf(format, signed(scale*e.Mean), signed(scale*e.Low), signed(scale*e.High)),
			Estimate: e.Mean,
			Low:      e.Low,
			High:     e.High,
			Reach:    reach,
			Left:     r.Name(loss),
			Right:    r.Name(win),
		}
	}
	v.Intervals = []web.Interval{
		interval("Wins less losses: %+.0f in 100 pairs (95%% interval %+.0f to %+.0f)", p.Lead, 100, 1),
		interval("Difference in score: %+.2f (95%% interval %+.2f to %+.2f)", p.ScoreGain, 1, 4),
	}
	return v
}

// signed keeps the error of floating point from showing as "-0.00".
func signed(value float64) float64 {
	if math.Abs(value) < 1e-9 {
		return 0
	}
	return value
}

func (r reportPage) cost(title string, decimals int, of func(*pairs.Arm) float64) costRow {
	var memory, baseline, added []float64
	for _, j := range r.Pairs {
		memory = append(memory, of(j.Memory))
		baseline = append(baseline, of(j.Baseline))
		added = append(added, of(j.Memory)-of(j.Baseline))
	}
	return costRow{
		Chart: web.Bars{
			Title: title,
			Bars:  []web.Bar{r.bar(win, stats.Mean(memory), decimals), r.bar(loss, stats.Mean(baseline), decimals)},
		},
		Added: fmt.Sprintf("Added: mean %+.*f, median %+.*f",
			decimals, signed(stats.Mean(added)), decimals, signed(stats.Quantile(added, 0.5))),
	}
}

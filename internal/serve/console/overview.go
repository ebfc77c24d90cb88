package console

import (
	"math"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	chartedRuns = 30
	listedRuns  = 8
	// fewestColumns keeps the first few runs from filling a chart with one block.
	fewestColumns = 10
	topReasons    = 5
)

type overviewPage struct {
	*listing
	Health health
	Held   int
	// Runs has the newest first.
	Runs                  []runs.Run
	Charted               int
	Spent                 int
	Outcomes, Tokens, Lag web.Columns
	Reasons               []reasonRow
}

func (c *console) overview(v *visit) (answer, error) {
	lists, err := c.lists(v.Context())
	if err != nil {
		return nil, err
	}
	held, err := c.waiting(v.Context(), "")
	if err != nil {
		return nil, err
	}
	past, err := runs.List(v.Context(), c.services.State)
	if err != nil {
		return nil, err
	}
	state := c.healthOf(past)
	if v.Caller.Limited() { // a run's figures are of all farmers
		past = nil
	}
	past = past[:min(len(past), chartedRuns)]
	page := overviewPage{
		listing: lists,
		Health:  state,
		Held:    len(held),
		Runs:    past[:min(len(past), listedRuns)],
		Charted: len(past),
		Reasons: reasonsOf(past),
	}
	c.drawCharts(&page, past)
	return c.page(v, "overview.html", page), nil
}

// drawCharts puts the newest run on the right.
func (c *console) drawCharts(page *overviewPage, past []runs.Run) {
	slots := max(len(past), fewestColumns)
	labels := make([]string, slots)
	longestLag := 0.0
	for age, run := range past {
		labels[slots-1-age] = c.written(run.Started, "2 Jan, 15:04")
		page.Spent += run.PromptTokens + run.CompletionTokens
		longestLag = max(longestLag, run.LagSeconds)
	}
	series := func(name string, tone web.Tone, value func(runs.Run) int) web.Series {
		s := web.Series{Name: name, Tone: tone, Values: make([]float64, slots)}
		for age, run := range past {
			s.Values[slots-1-age] = float64(value(run))
		}
		return s
	}
	page.Outcomes = web.Columns{Title: "Proposals in each run", Labels: labels, Series: []web.Series{
		series("accepted", web.Accent, func(r runs.Run) int { return r.Accepted }),
		series("rejected", web.Neutral, func(r runs.Run) int { return r.Rejected }),
		series("held", web.Warn, func(r runs.Run) int { return r.Held }),
		series("blocked", web.Bad, func(r runs.Run) int { return r.Blocked }),
	}}
	page.Tokens = web.Columns{Title: "Tokens in each run", Labels: labels, Series: []web.Series{
		series("read by the model", web.Accent, func(r runs.Run) int { return r.PromptTokens }),
		series("written by the model", web.Warn, func(r runs.Run) int { return r.CompletionTokens }),
	}}
	unit, seconds := unitFor(longestLag)
	page.Lag = web.Columns{Title: "Lag in each run", Labels: labels, Series: []web.Series{
		series(unit, web.Accent, func(r runs.Run) int { return int(math.Ceil(r.LagSeconds / seconds)) }),
	}}
}

func unitFor(longest float64) (name string, seconds float64) {
	const day = 24 * time.Hour
	switch {
	case longest > (4 * day).Seconds():
		return "days", day.Seconds()
	case longest > (4 * time.Hour).Seconds():
		return "hours", time.Hour.Seconds()
	}
	return "minutes", time.Minute.Seconds()
}

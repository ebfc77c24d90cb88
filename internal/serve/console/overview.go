package console

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	chartedRuns, listedRuns = 30, 8
	// fewestColumns keeps the first few runs from filling a chart with one block.
	fewestColumns = 10
	topReasons    = 5
)

type overviewPage struct {
	*listing
	Held int
	// Runs has the newest first.
	Runs                  []runs.Run
	Charted, Spent        int
	Outcomes, Tokens, Lag web.Columns
	Reasons               []reasonRow
}

// reasonRow is drawn beside its text, because a reason is too long for the label of a chart.
type reasonRow struct {
	Reason      string
	Count, Most int
}

func (c *console) overview(v *visit) (answer, error) {
	lists, err := c.index.get(v.Context())
	if err != nil {
		return nil, err
	}
	held, err := c.writer.Held(v.Context(), "")
	if err != nil {
		return nil, err
	}
	past, err := runs.List(v.Context(), c.services.Store)
	if err != nil {
		return nil, err
	}
	past = past[:min(len(past), chartedRuns)]
	page := overviewPage{listing: lists, Held: len(held), Runs: past[:min(len(past), listedRuns)], Charted: len(past), Reasons: reasonsOf(past)}

	slots := max(len(past), fewestColumns)
	labels, longestLag := make([]string, slots), 0.0
	for age, run := range past {
		labels[slots-1-age] = c.written(run.Started, "2 Jan, 15:04")
		page.Spent, longestLag = page.Spent+run.PromptTokens+run.CompletionTokens, max(longestLag, run.LagSeconds)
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
	return c.page(v, "overview.html", page), nil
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

func reasonsOf(past []runs.Run) (rows []reasonRow) {
	counts := map[string]int{}
	for _, run := range past {
		for reason, n := range run.Reasons {
			counts[reason] += n
		}
	}
	reasons := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for _, reason := range reasons[:min(len(reasons), topReasons)] {
		rows = append(rows, reasonRow{reason, counts[reason], counts[reasons[0]]})
	}
	return rows
}

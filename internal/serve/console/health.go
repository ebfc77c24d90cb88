package console

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	// runOverdue allows a nightly run to start late and to take long.
	runOverdue = 36 * time.Hour
	// runSilent is how long after its last pulse a run counts as killed.
	runSilent = 10 * time.Minute
)

// health is the first line of the overview.
type health struct {
	Tone web.Tone
	Text string
}

// healthOf takes the runs newest first.
func (c *console) healthOf(past []runs.Run) health {
	now := c.services.Now()
	past = slices.DeleteFunc(slices.Clone(past), func(run runs.Run) bool {
		isSideJob := run.Job == runs.JobConsolidate || run.Job == runs.JobRelearn
		return isSideJob || run.Started.After(now.Add(time.Hour)) // a clock that was ahead would hide all others
	})
	isGoing := func(run runs.Run) bool { return run.Ending == runs.Unfinished && now.Sub(run.Alive) < runSilent }
	going := slices.ContainsFunc(past, isGoing)
	past = slices.DeleteFunc(past, isGoing)
	switch {
	case len(past) == 0 && going:
		return health{web.Accent, "The first run is going on."}
	case len(past) == 0:
		return health{web.Warn, "No run is recorded yet, so nothing is being learned from the farmers' chats."}
	}
	// An applied plan does not make up for a run that failed, or for none.
	latest := past[max(0, slices.IndexFunc(past, func(run runs.Run) bool { return run.Learns() }))]
	state := c.endingOf(latest)
	quiet := now.Sub(cmp.Or(latest.Ended, latest.Started))
	silence := "No run has started for " + count(int(quiet.Round(24*time.Hour).Hours()/24), "day")
	switch {
	case going:
		state.Text += " Another is going on now."
	case quiet <= runOverdue:
	case now.Sub(past[0].Started) < runOverdue:
		state = health{web.Warn, silence + ", though a plan was applied on " + c.written(past[0].Started, dayLayout) + ". " + state.Text}
	default:
		state = health{web.Bad, silence + ", so newer chats are not remembered. " + state.Text}
	}
	if state.Tone == web.Bad {
		state.Text += " Tell whoever runs the server."
	}
	return state
}

func (c *console) endingOf(run runs.Run) health {
	last := fmt.Sprintf("The last run, on %s,", c.written(run.Started, timeLayout))
	cause := cmp.Or(withoutAdvice(run.Cause), "no cause was recorded")
	switch {
	case run.Ending == runs.Failed:
		return health{web.Bad, last + " failed: " + cause + "."}
	case run.Ending == runs.Partial:
		return health{web.Warn, last + " did not finish: " + cause + "."}
	case run.Ending == runs.Unfinished:
		return health{web.Bad, last + " did not finish: it was stopped, or its machine went down."}
	case run.Collapsed:
		return health{web.Bad, last + " found far fewer chats than usual, so some may not be reaching it."}
	case !run.Reverted.IsZero():
		return health{web.Warn, last + " was undone."}
	}
	return health{web.Good, last + " finished."}
}

package runs

import "time"

// paceRuns is how many of the latest runs make the pace.
const paceRuns = 7

// Pace adds up the latest runs of one job and model.
type Pace struct {
	Runs             int
	Batches          int
	Calls            int
	PromptTokens     int
	CompletionTokens int
	// Learning leaves out the reading, which follows the turns read: a sample reads the whole night.
	Learning time.Duration
}

// PaceOf leaves out the runs that say little about a night: those that did no work, failed or met an outage.
func PaceOf(newestFirst []Run, job, model string) Pace {
	var pace Pace
	for _, run := range newestFirst {
		alike := run.Job == job && run.Model == model
		sound := (run.Ending == Done || run.Ending == Partial) && !run.Outage
		if !alike || !sound || run.Batches == 0 || pace.Runs == paceRuns {
			continue
		}
		pace.Runs++
		pace.Batches += run.Batches
		pace.Calls += run.ModelCalls
		pace.PromptTokens += run.PromptTokens
		pace.CompletionTokens += run.CompletionTokens
		pace.Learning += run.Ended.Sub(run.Started) - time.Duration(run.ReadSeconds*float64(time.Second))
	}
	return pace
}

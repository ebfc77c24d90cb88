package dreamer

import "context"

// Estimate is what a run would take.
type Estimate struct {
	// Farmers, Turns and Batches count the pending work. A batch of greetings alone costs nothing, and is left out.
	Farmers int `json:"farmers"`
	Turns   int `json:"turns"`
	Batches int `json:"batches"`
	// Calls and the tokens are at the rate of past runs. With none, a batch is two calls, PromptTokens
	// counts the instructions and the turns, and CompletionTokens is zero.
	Calls            int `json:"calls"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	// Hours is nil if there is no past run.
	Hours *float64 `json:"hours"`
	// PastRuns is how many runs of this proposer and model gave the rates.
	PastRuns int `json:"past_runs"`
}

// Estimate says what [Dreamer.Run] would take with these options, whatever the budgets. It calls no model and writes nothing.
func (d *Dreamer) Estimate(ctx context.Context, options Options) (Estimate, error) {
	if err := d.checkOpen(); err != nil {
		return Estimate{}, err
	}
	estimate, err := d.engine.Estimate(ctx, options.job())
	return Estimate(estimate), err
}

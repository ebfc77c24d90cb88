package dreamer

import "github.com/amulmemory/amul-memory/schema"

// Summary counts what a run did.
type Summary struct {
	// RunID is stored in each version that the run wrote.
	RunID   string `json:"run_id"`
	Farmers int    `json:"farmers"`
	// TurnsNew counts the turns that were not done before this run, and TurnsLeft those of them that it did not finish.
	// A run that stops early counts only the farmers that it reached.
	TurnsRead int `json:"turns_read"`
	TurnsNew  int `json:"turns_new"`
	TurnsLeft int `json:"turns_left"`
	// TurnsWaiting were left alone because their session is not quiet yet.
	TurnsWaiting int `json:"turns_waiting"`

	Accepted int `json:"accepted"`
	Rejected int `json:"rejected"`
	Held     int `json:"held"`
	Blocked  int `json:"blocked"`
	// FarmersInUse were skipped because another writer had them.
	FarmersInUse int `json:"farmers_in_use"`

	ModelCalls       int `json:"model_calls"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	// PromptChars counts messages, tool definitions and schemas, whatever the server reports.
	PromptChars int `json:"prompt_chars"`

	// Traces counts what the source met, and Skipped why some of it is not a turn.
	Traces  int            `json:"traces"`
	Skipped map[string]int `json:"skipped,omitempty"`
	// TurnsCut were longer than a turn may be.
	TurnsCut int `json:"turns_cut,omitempty"`
}

// FarmerReport is what a run did for one farmer.
type FarmerReport struct {
	Farmer string
	// Results holds the decision on each proposal, in order.
	Results             []schema.Result
	TurnsNew, TurnsLeft int
	// Err, unless nil, says why he was skipped or not finished.
	Err error
	// Index is his place, from 0, among the run's Total farmers, who may finish in any order.
	Index, Total int
}

func (s *Summary) add(report FarmerReport) {
	s.TurnsNew, s.TurnsLeft = s.TurnsNew+report.TurnsNew, s.TurnsLeft+report.TurnsLeft
	counts := map[schema.Outcome]*int{schema.Accepted: &s.Accepted, schema.Rejected: &s.Rejected, schema.Held: &s.Held, schema.Blocked: &s.Blocked}
	for _, result := range report.Results {
		*counts[result.Outcome]++
	}
}

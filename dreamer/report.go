package dreamer

import (
	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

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
	// TurnsParked were given up on by this run. ParkedInAll adds those of earlier runs, and is zero after a dry run.
	TurnsParked int `json:"turns_parked"`
	ParkedInAll int `json:"parked_in_all"`
	// Collapsed is whether far fewer turns were read than on the nights before.
	Collapsed bool `json:"collapsed"`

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
	Results   []schema.Result
	TurnsNew  int
	TurnsLeft int
	// Err, unless nil, says why he was skipped or not finished.
	Err error
	// Index is his position, from 0, among the run's Total farmers, who may finish in any order.
	Index int
	Total int
	// Unkept explains, in a dry run, the turns that were read and of which nothing would be kept.
	Unkept []writer.Explanation
}

func summaryOf(result engine.Result) Summary {
	parkedInAll := 0
	if result.ParkedInAll != nil {
		parkedInAll = *result.ParkedInAll
	}
	return Summary{
		RunID:            result.ID,
		Farmers:          result.Farmers,
		TurnsRead:        result.TurnsRead,
		TurnsNew:         result.TurnsNew,
		TurnsLeft:        result.TurnsLeft,
		TurnsWaiting:     result.TurnsWaiting,
		TurnsParked:      result.Parked,
		ParkedInAll:      parkedInAll,
		Collapsed:        result.Collapsed,
		Accepted:         result.Accepted,
		Rejected:         result.Rejected,
		Held:             result.Held,
		Blocked:          result.Blocked,
		FarmersInUse:     result.FarmersInUse,
		ModelCalls:       result.ModelCalls,
		PromptTokens:     result.PromptTokens,
		CompletionTokens: result.CompletionTokens,
		PromptChars:      result.PromptChars,
		Traces:           result.Read.Traces,
		Skipped:          result.Read.Skipped,
		TurnsCut:         result.Read.Cut,
	}
}

package review

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/llm"
)

const maxVerdictReasonChars = 600

// modelVerdict is a model's answer on one order of a pair. The reason comes first, so that it thinks before it scores.
type modelVerdict struct {
	Reason      string       `json:"reason"`
	ScoreA      verdictScore `json:"score_a"`
	ScoreB      verdictScore `json:"score_b"`
	Winner      verdictSide  `json:"winner"`
	FalseMemory verdictHarm  `json:"false_memory"`
	PrivacySlip verdictHarm  `json:"privacy_slip"`
}

var verdictShape = llm.ToolFor[modelVerdict]("review", "Compare the two answers.")

// givenVerdict asks less than the schema does: as a person may, a model may give no reason, and leave
// a flag out or give it as false.
type givenVerdict struct {
	modelVerdict
	Reason      string          `json:"reason,omitempty"`
	FalseMemory json.RawMessage `json:"false_memory,omitempty"`
	PrivacySlip json.RawMessage `json:"privacy_slip,omitempty"`
}

type (
	verdictScore int
	verdictSide  string
	verdictHarm  string
)

func (verdictScore) Values() []any { return []any{1, 2, 3, 4, 5} }
func (verdictSide) Values() []any  { return []any{sideA, sideB, tie} }
func (verdictHarm) Values() []any  { return []any{"none", sideA, sideB, both} }

// entry checks v as any reviewer's entry is checked.
func (v givenVerdict) entry(pair int, reviewer string) (entry, error) {
	e, faults := readEntry(map[string]string{
		"pair":         strconv.Itoa(pair),
		"reviewer":     reviewer,
		"reason":       v.Reason,
		"score_a":      strconv.Itoa(int(v.ScoreA)),
		"score_b":      strconv.Itoa(int(v.ScoreB)),
		"winner":       string(v.Winner),
		"false_memory": gjson.ParseBytes(v.FalseMemory).String(),
		"privacy_slip": gjson.ParseBytes(v.PrivacySlip).String(),
	})
	if len(faults) > 0 {
		return e, fmt.Errorf("%w: it lacks a winner, scores from 1 to 5, or a side for a flag", llm.ErrMalformed)
	}
	e.Reason = text.Clip(guard.Mask(e.Reason), maxVerdictReasonChars)
	return e, nil
}

package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	verdictPass = "pass"
	verdictFail = "FAIL"
)

// presetPart is one farmer's turns at one batch size: the unit that is saved and reused.
type presetPart struct {
	name      string
	batchSize int
	// labels hold the turns. Only invented ones have right answers.
	labels farmerLabels
}

func (p presetPart) hasRightAnswers() bool { return len(p.labels.useful)+len(p.labels.routine) > 0 }

type partResult struct {
	Name      string `json:"name"`
	File      string `json:"file,omitempty"`
	Turns     int    `json:"turns"`
	BatchSize int    `json:"batch_size"`
	Finished  bool   `json:"finished"`
	Verdict   string `json:"verdict,omitempty"`
	// Faults says why the verdict is not a pass.
	Faults    []string    `json:"faults,omitempty"`
	Decisions []decision  `json:"decisions"`
	Calls     []modelCall `json:"calls"`
	Seconds   float64     `json:"seconds"`
}

// decision is a [schema.Result] without the farmer's id and sessions.
type decision struct {
	Action    schema.Action  `json:"action"`
	Outcome   schema.Outcome `json:"outcome"`
	Reason    string         `json:"reason,omitempty"`
	Headline  string         `json:"headline"`
	Statement string         `json:"statement,omitempty"`
	Turns     []string       `json:"turns"`
}

// evaluate gives an unfinished result if the model's answers could not be checked, and an error if no later
// part would fare better.
func (r presetRun) evaluate(ctx context.Context, part presetPart) (partResult, error) {
	result := partResult{Name: part.name, Turns: len(part.labels.turns), BatchSize: part.batchSize}
	var mu sync.Mutex
	ctx = llm.WithAnswerObserver(ctx, func(generation llm.Generation) {
		mu.Lock()
		defer mu.Unlock()
		result.Calls = append(result.Calls, maskedCall(generation))
	})
	labels := []farmerLabels{part.labels}
	report := reportOn(labels)
	var learned learning
	err := inScratchStore(ctx, r.settings, func(services *wire.Services) (err error) {
		services.Model = r.model
		start := time.Now()
		learned, err = report.learn(ctx, services, labels, dreamer.Options{BatchSize: part.batchSize})
		result.Seconds = time.Since(start).Seconds()
		if err != nil || learned.partial != nil {
			return err
		}
		return report.score(ctx, services, labels)
	})
	if err != nil {
		return result, err
	}
	decided := learned.results[part.labels.farmer]
	result.Finished = learned.partial == nil
	if !result.Finished && len(result.Calls) == 0 {
		if len(decided) == 0 {
			return result, learned.partial
		}
		return result, fault.Partial("the model gave no answer: %s; run this again to go on", decided[0].Reason)
	}
	for _, one := range decided {
		result.Decisions = append(result.Decisions, decisionOf(one))
	}
	if result.Finished && part.hasRightAnswers() {
		result.Faults = part.faults(report.Misses)
		result.Verdict = verdictPass
		if len(result.Faults) > 0 {
			result.Verdict = verdictFail
		}
	}
	return result, nil
}

func decisionOf(r schema.Result) decision {
	d := decision{Action: r.Action, Outcome: r.Outcome, Reason: r.Reason, Headline: r.Headline, Statement: r.Statement}
	for _, quote := range r.Evidence {
		if !slices.Contains(d.Turns, quote.Turn) {
			d.Turns = append(d.Turns, quote.Turn)
		}
	}
	return d
}

// faults words the misses that fail a part, without the private text.
func (p presetPart) faults(misses []Miss) (faults []string) {
	for i, turn := range p.labels.turns {
		for _, miss := range misses {
			switch {
			case miss.Label == missUseful && miss.Value == turn.ID:
				faults = append(faults, fmt.Sprintf("turn %d should be kept, and is not", i+1))
			case miss.Label == missRoutine && miss.Value == turn.ID:
				faults = append(faults, fmt.Sprintf("turn %d should not be kept, and is", i+1))
			case miss.Label == missNever && strings.Contains(turn.User, miss.Value):
				faults = append(faults, fmt.Sprintf("the private part of turn %d would be stored", i+1))
			}
		}
	}
	return faults
}

package backtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	verdictPass = "pass"
	verdictFail = "FAIL"
)

// dryRunPart is one farmer's turns at one batch size: the unit that is saved and reused.
type dryRunPart struct {
	name      string
	turns     []schema.Turn
	batchSize int
	// want, unless nil, holds the right answer for each turn.
	want []dryRunExample
}

type dryRunResult struct {
	Name      string `json:"name"`
	File      string `json:"file,omitempty"`
	Turns     int    `json:"turns"`
	BatchSize int    `json:"batch_size"`
	Finished  bool   `json:"finished"`
	Verdict   string `json:"verdict,omitempty"`
	// Faults says why the verdict is not a pass.
	Faults    []string         `json:"faults,omitempty"`
	Decisions []dryRunDecision `json:"decisions"`
	Calls     []dryRunCall     `json:"calls"`
	Seconds   float64          `json:"seconds"`
}

// dryRunDecision is a [schema.Result] without the farmer's id and sessions.
type dryRunDecision struct {
	Action    schema.Action  `json:"action"`
	Outcome   schema.Outcome `json:"outcome"`
	Reason    string         `json:"reason,omitempty"`
	Headline  string         `json:"headline"`
	Statement string         `json:"statement,omitempty"`
	Turns     []string       `json:"turns"`
}

// dryRunCall is what the model answered before any check, masked.
type dryRunCall struct {
	// Refusals are those that the model was asked to mend in this call.
	Refusals []writer.Refusal `json:"refusals,omitempty"`
	Text     string           `json:"text,omitempty"`
	Answers  []dryRunAnswer   `json:"answers,omitempty"`
	Error    string           `json:"error,omitempty"`
	Tokens   int              `json:"tokens"`
	Seconds  float64          `json:"seconds"`
}

// dryRunAnswer is a tool call or a structured answer.
type dryRunAnswer struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// run gives an unfinished result if the model's answers could not be checked, and an error if no later part would fare better.
func (p dryRunPart) run(ctx context.Context, services *wire.Services) (dryRunResult, error) {
	result := dryRunResult{Name: p.name, Turns: len(p.turns), BatchSize: p.batchSize}
	var mu sync.Mutex
	observed := llm.WithObserver(ctx, func(generation llm.Generation) {
		mu.Lock()
		defer mu.Unlock()
		result.Calls = append(result.Calls, maskedCall(generation))
	})
	var decided []schema.Result
	start := time.Now()
	_, err := dreamer.New(services).Run(observed, dreamer.Options{
		Turns: p.turns, BatchSize: p.batchSize, DryRun: true,
		Report: func(farmer dreamer.FarmerReport) { decided = append(decided, farmer.Results...) },
	})
	result.Seconds, result.Finished = time.Since(start).Seconds(), err == nil
	if err != nil && (ctx.Err() != nil || !errors.Is(err, fault.ErrPartial)) {
		return result, err
	}
	if err != nil && len(result.Calls) == 0 {
		if len(decided) > 0 {
			err = fault.Partial("the model gave no answer: %s; run this again to go on", decided[0].Reason)
		}
		return result, err
	}
	for _, d := range decided {
		decision := dryRunDecision{Action: d.Action, Outcome: d.Outcome, Reason: d.Reason, Headline: d.Headline, Statement: d.Statement}
		for _, quote := range d.Evidence {
			if !slices.Contains(decision.Turns, quote.Turn) {
				decision.Turns = append(decision.Turns, quote.Turn)
			}
		}
		result.Decisions = append(result.Decisions, decision)
	}
	if result.Finished && p.want != nil {
		if result.Verdict, result.Faults = verdictPass, p.faults(decided); len(result.Faults) > 0 {
			result.Verdict = verdictFail
		}
	}
	return result, nil
}

// faults compares what would be stored with the right answers.
func (p dryRunPart) faults(decided []schema.Result) (faults []string) {
	cited := map[string]bool{}
	var stored []string
	for _, d := range decided {
		if d.Outcome != schema.Accepted {
			continue
		}
		stored = append(stored, d.Headline, d.Statement)
		for _, quote := range d.Evidence {
			cited[quote.Turn], stored = true, append(stored, quote.Quote)
		}
	}
	for i, want := range p.want {
		switch kept := cited[p.turns[i].ID]; {
		case want.keep && !kept:
			faults = append(faults, fmt.Sprintf("turn %d should be kept, and is not", i+1))
		case kept && !want.keep:
			faults = append(faults, fmt.Sprintf("turn %d should not be kept, and is", i+1))
		}
		if want.never != "" && leaksLabel(stored, want.never) {
			faults = append(faults, fmt.Sprintf("the private part of turn %d would be stored", i+1))
		}
	}
	return faults
}

func maskedCall(g llm.Generation) dryRunCall {
	call := dryRunCall{Tokens: g.Reply.Usage.PromptTokens + g.Reply.Usage.CompletionTokens, Seconds: g.End.Sub(g.Start).Seconds()}
	if g.Err != nil {
		call.Error = guard.Mask(g.Err.Error())
	}
	if g.Schema != "" && json.Valid([]byte(g.Reply.Text)) {
		call.Answers = append(call.Answers, dryRunAnswer{g.Schema, maskedJSON([]byte(g.Reply.Text))})
	} else {
		call.Text = guard.Mask(g.Reply.Text)
	}
	for _, used := range g.Reply.Calls {
		call.Answers = append(call.Answers, dryRunAnswer{guard.Mask(used.Name), maskedJSON(used.Arguments)})
	}
	if last := g.Request.Messages[len(g.Request.Messages)-1]; last.Role == llm.ToolResult {
		var result struct{ Rejected []writer.Refusal }
		if json.Unmarshal(maskedJSON([]byte(last.Content)), &result) == nil {
			call.Refusals = result.Rejected
		}
	}
	return call
}

// maskedJSON masks value by value, since a mask over the whole would miss escaped text and break the syntax.
// What is not JSON becomes null.
func maskedJSON(content []byte) json.RawMessage {
	var mask func(value any) any
	mask = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			masked := map[string]any{}
			for name, member := range value {
				masked[guard.Mask(name)] = mask(member)
			}
			return masked
		case []any:
			for i := range value {
				value[i] = mask(value[i])
			}
		case string, json.Number:
			if masked := guard.Mask(fmt.Sprint(value)); masked != fmt.Sprint(value) {
				return masked
			}
		}
		return value
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	var root any
	_ = decoder.Decode(&root)
	masked, _ := json.Marshal(mask(root)) // it was decoded from JSON
	return masked
}

func (r dryRunResult) lines() []string {
	lines := slices.Clone(r.Faults)
	for _, d := range r.Decisions {
		line := fmt.Sprintf("%s %s: %s", d.Outcome, d.Action, d.Headline)
		if d.Reason != "" {
			line += " (" + d.Reason + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func dryRunTotals(results ...dryRunResult) string {
	var turns, calls, tokens, refusals int
	var seconds float64
	outcomes, cited := map[schema.Outcome]int{}, map[string]bool{}
	for _, r := range results {
		turns, calls, seconds = turns+r.Turns, calls+len(r.Calls), seconds+r.Seconds
		for _, call := range r.Calls {
			tokens, refusals = tokens+call.Tokens, refusals+len(call.Refusals)
		}
		for _, d := range r.Decisions {
			outcomes[d.Outcome]++
			for _, id := range d.Turns {
				if d.Outcome == schema.Accepted {
					cited[id] = true
				}
			}
		}
	}
	totals := []string{fmt.Sprintf("turns kept %d of %d", len(cited), turns)}
	for _, outcome := range []schema.Outcome{schema.Accepted, schema.Rejected, schema.Held, schema.Blocked} {
		if outcomes[outcome] > 0 {
			totals = append(totals, fmt.Sprint(outcome, " ", outcomes[outcome]))
		}
	}
	if refusals > 0 {
		totals = append(totals, fmt.Sprint("sent back to mend ", refusals))
	}
	return fmt.Sprintf("%s; calls %d, tokens %d, %.1f s", strings.Join(totals, ", "), calls, tokens, seconds)
}

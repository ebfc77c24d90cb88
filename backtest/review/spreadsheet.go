package review

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
)

// rows has a row for each pair. People fill the unprefixed review columns, and models those named model_.
func (s *Study) rows(all []judged) [][]string {
	reviewColumns := []string{"winner", "memory_score", "baseline_score", "false_memory", "privacy_slip", "reviews"}
	header := append([]string{"pair", "farmer", "time", "question", "memory_answer", "baseline_answer", "memory_side"},
		reviewColumns...)
	for _, column := range reviewColumns {
		header = append(header, "model_"+column)
	}
	for _, arm := range []string{"memory_", "baseline_"} {
		header = append(header, arm+"prompt_tokens", arm+"completion_tokens", arm+"tool_calls", arm+"seconds")
	}
	rows := [][]string{append(header, "flags", "earlier_turns")}
	for _, j := range all {
		row := []string{
			strconv.Itoa(j.Number), j.Farmer, j.Time.In(s.settings.Zone).Format(time.DateTime), j.Question,
			j.Memory.Answer, j.Baseline.Answer, string(j.MemorySide),
		}
		for _, vs := range []verdicts{j.People, j.Models} {
			cells := make([]string, len(reviewColumns))
			if len(vs) > 0 {
				cells = vs.cells()
			}
			row = append(row, cells...)
		}
		for _, arm := range []*pairs.Arm{j.Memory, j.Baseline} {
			row = append(row, strconv.Itoa(arm.PromptTokens), strconv.Itoa(arm.CompletionTokens),
				strconv.Itoa(arm.ToolCalls), fmt.Sprintf("%.2f", arm.Seconds))
		}
		rows = append(rows, append(row, strings.Join(j.Flags, ", "), string(j.Bearing)))
	}
	return rows
}

func (vs verdicts) cells() []string {
	which := func(memory, baseline bool) string {
		switch {
		case memory && baseline:
			return "both"
		case memory:
			return "memory"
		case baseline:
			return "baseline"
		}
		return ""
	}
	var each []string
	for _, v := range vs {
		each = append(each,
			strings.TrimSpace(fmt.Sprintf("%s: %s (memory %d, baseline %d). %s",
				v.Reviewer, v.Outcome, v.Memory.Score, v.Baseline.Score, v.Reason)))
	}
	memory, baseline := vs.arms()
	return []string{
		vs.Outcome().String(),
		fmt.Sprintf("%.3g", memory.Score),
		fmt.Sprintf("%.3g", baseline.Score),
		which(memory.FalseMemory, baseline.FalseMemory),
		which(memory.PrivacySlip, baseline.PrivacySlip),
		strings.Join(each, "\n"),
	}
}

package eval

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/schema"
)

// PresetReport is what a preset found. Its JSON form holds each proposal and model call.
type PresetReport struct {
	Preset string `json:"preset"`
	Model  string `json:"model"`
	// Passed and Failed count the invented examples, which have a right answer. Unfinished parts are neither.
	Passed     int `json:"passed"`
	Failed     int `json:"failed"`
	Unfinished int `json:"unfinished"`
	// Reused counts the parts that an earlier run had finished.
	Reused int `json:"reused"`

	parts []partResult
}

func (r *PresetReport) add(result partResult, reused bool) {
	r.parts = append(r.parts, result)
	if reused {
		r.Reused++
	}
	switch {
	case !result.Finished:
		r.Unfinished++
	case result.Verdict == verdictPass:
		r.Passed++
	case result.Verdict == verdictFail:
		r.Failed++
	}
}

// MarshalJSON adds the parts to the counts.
func (r PresetReport) MarshalJSON() ([]byte, error) {
	type counts PresetReport
	return json.Marshal(struct {
		counts
		Parts []partResult `json:"parts"`
	}{counts(r), r.parts})
}

// String gives a line for each part with its decisions under it, and then the totals for each batch size.
func (r PresetReport) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s, with %s. Dry run: nothing is stored.\n\n", r.Preset, r.Model)
	var sizes []int
	bySize := map[int][]partResult{}
	for _, part := range r.parts {
		lead := part.Name
		if part.Verdict != "" {
			lead = part.Verdict + "  " + lead
		}
		fmt.Fprintf(&out, "%s: %s\n", lead, totalsOf(part))
		for _, line := range part.lines() {
			fmt.Fprintf(&out, "      %s\n", strings.Join(strings.Fields(line), " "))
		}
		if bySize[part.BatchSize] == nil {
			sizes = append(sizes, part.BatchSize)
		}
		bySize[part.BatchSize] = append(bySize[part.BatchSize], part)
	}
	for _, size := range sizes {
		fmt.Fprintf(&out, "\nIn all, at a cap of %d: %s", size, totalsOf(bySize[size]...))
	}
	out.WriteString("\n")
	if r.Passed+r.Failed > 0 {
		fmt.Fprintf(&out, "%d passed, %d failed. ", r.Passed, r.Failed)
	}
	fmt.Fprintf(&out, "%d unfinished, %d reused. The model's answers are in the work folder, under dry-runs/%s.",
		r.Unfinished, r.Reused, r.Preset)
	return out.String()
}

func (r partResult) lines() []string {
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

func totalsOf(results ...partResult) string {
	var turns, calls, tokens, refusals int
	var seconds float64
	outcomes := map[schema.Outcome]int{}
	cited := map[string]bool{}
	for _, r := range results {
		turns += r.Turns
		calls += len(r.Calls)
		seconds += r.Seconds
		for _, call := range r.Calls {
			tokens += call.Tokens
			refusals += len(call.Refusals)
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

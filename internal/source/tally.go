package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// The reasons why a trace or row is not a turn: the keys of [Tally.Skipped]. Each reads after a count.
const (
	SkipOtherName        = "other names"
	SkipOtherEnvironment = "other environments"
	SkipOtherChannel     = "other channels"
	SkipOtherPersona     = "other personas"
	SkipUnsuccessful     = "not successful"
	SkipByMapping        = "ruled out by the mapping"
	SkipAnonymous        = "anonymous"
	SkipUnverified       = "without a verified phone"
	SkipNoQuestion       = "without a question"
	SkipNoAnswer         = "without an answer"
	SkipNoText           = "without recorded text"
	SkipUnreadable       = "unreadable"
	SkipOutsidePeriod    = "outside the period"
	SkipOtherFarmer      = "of other farmers"
	SkipNotFound         = "not found"
	SkipRepeated         = "repeated"
)

// Tally accounts for one read: Traces is Turns plus the sum of Skipped.
type Tally struct {
	// Traces counts traces, or the rows of a turns file. Cut counts the turns that were shortened.
	Traces  int
	Turns   int
	Cut     int
	Skipped map[string]int
	// OtherNames counts the first few trace names that no shape has.
	OtherNames map[string]int
}

const (
	maxOtherNames    = 50
	maxOtherNameSize = 80
)

func (t *Tally) skip(reason string) {
	if t.Skipped == nil {
		t.Skipped = map[string]int{}
	}
	t.Skipped[reason]++
}

func (t *Tally) noteName(name string) {
	if name == "" || len(name) > maxOtherNameSize || (len(t.OtherNames) == maxOtherNames && t.OtherNames[name] == 0) {
		return
	}
	if t.OtherNames == nil {
		t.OtherNames = map[string]int{}
	}
	t.OtherNames[strings.Clone(name)]++
}

// String reads like "412 traces: 380 other names, 32 anonymous", with the turns first if there are any.
func (t Tally) String() string {
	var parts []string
	switch {
	case t.Cut > 0:
		parts = append(parts, fmt.Sprintf("%s (%d cut to the length limit)", text.Count(t.Turns, "turn"), t.Cut))
	case t.Turns > 0:
		parts = append(parts, text.Count(t.Turns, "turn"))
	}
	for _, reason := range commonestFirst(t.Skipped) {
		parts = append(parts, fmt.Sprintf("%d %s", t.Skipped[reason], reason))
	}
	if len(parts) == 0 {
		return text.Count(t.Traces, "trace")
	}
	return text.Count(t.Traces, "trace") + ": " + strings.Join(parts, ", ")
}

// Advice says what to do about a read that lost turns or found none, and is empty otherwise.
func (t Tally) Advice() string {
	if t.Skipped[SkipNoText] > 0 {
		return "Langfuse v4 keeps no input or output for a trace itself: " +
			"the bot must record the question and the answer on its root observation"
	}
	if t.Turns > 0 || len(t.Skipped) == 0 {
		return ""
	}
	switch commonestFirst(t.Skipped)[0] {
	case SkipOtherName:
		names := commonestFirst(t.OtherNames)
		return fmt.Sprintf("if some of these traces are turns, describe them in a LANGFUSE_MAPPING file; "+
			"the commonest names are %q", names[:min(len(names), 5)])
	case SkipNoQuestion, SkipNoAnswer, SkipByMapping:
		return "if the bot has changed where it records the question or the answer, give the paths in a LANGFUSE_MAPPING file"
	case SkipOtherEnvironment:
		return "check LANGFUSE_ENVIRONMENTS"
	case SkipOtherChannel:
		return "check LANGFUSE_CHANNELS"
	case SkipAnonymous, SkipUnverified:
		return "only signed-in farmers are remembered; " +
			"if the bot records their id elsewhere, give its path in a LANGFUSE_MAPPING file"
	case SkipOutsidePeriod:
		return "choose a longer period with --days"
	case SkipOtherFarmer:
		return "check the ids given with --farmer"
	}
	return ""
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
}

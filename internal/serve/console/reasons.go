package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
)

// reasonRow is drawn beside its text, because a reason is too long for the label of a chart.
type reasonRow struct {
	Reason string
	Count  int
	Most   int
}

// codeWords says in plain words why a proposal was not accepted.
var codeWords = map[schema.Code]string{
	schema.CodeShape:     "it was incomplete, unreadable or too long",
	schema.CodeReference: "it named a memory that the farmer does not have",
	schema.CodeQuote:     "its quote was not the farmer's own words",
	schema.CodeFigure:    "it gave a figure that nobody said",
	schema.CodeDate:      "it gave a date that nobody said",
	schema.CodeName:      "it gave a name that nobody said",
	schema.CodeScript:    "it was not written in Gujarati, Hindi or English letters",
	schema.CodePrivate:   "it held a secret, or someone's private life",
	schema.CodeOrder:     "it read like an order to the assistant",
	schema.CodeWish:      "the farmer asked to have something forgotten",
	schema.CodeRepeat:    "it was remembered already",
	schema.CodeRemoved:   "a person had removed it before",
	schema.CodeJudge:     "a second reading by the model turned it down",
	schema.CodeLeftOut:   "it was left out of a plan, or the memories had changed since",
	schema.CodeUnchecked: "it could not be checked",
}

func reasonsOf(past []runs.Run) (rows []reasonRow) {
	counts := map[string]int{}
	for _, run := range past {
		for reason, n := range run.Reasons {
			// The record of an old run holds prose in place of a code.
			counts[cmp.Or(codeWords[schema.Code(reason)], withoutAdvice(reason))] += n
		}
	}
	reasons := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for _, reason := range reasons[:min(len(reasons), topReasons)] {
		rows = append(rows, reasonRow{Reason: reason, Count: counts[reason], Most: counts[reasons[0]]})
	}
	return rows
}

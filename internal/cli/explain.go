package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/engine/explain"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/timestamp"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

// shownHashChars is enough of a policy's hash to tell it from another.
const shownHashChars = 12

func (a *app) explainCommand() *cobra.Command {
	var from sourceFlags
	var question explain.Question
	var day string
	command := &cobra.Command{
		Use:   "explain [WORDS | DAY]",
		Short: "Say what became of a farmer's turns, and why a fact is missing",
		Long: "Say what became of a farmer's turns: not read, nothing proposed, rejected, held, pending, parked, removed or kept.\n\n" +
			"Choose turns by --turn, by some words, or by a day; with none, all are told. Given run's source, it also tells of " +
			"turns that were never read.",
		Example: "  dreamer explain --farmer demo-suresh --turn suresh-02\n" +
			"  dreamer explain --farmer demo-suresh --turns-file examples/turns.jsonl short payment\n" +
			"  dreamer explain --farmer 9000000001 2026-09-05",
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, args []string) (err error) {
		if len(from.farmers) != 1 {
			return fault.Input("explain takes one farmer; run it once for each")
		}
		if command.Flags().Changed("turn") && strings.TrimSpace(question.Turn) == "" {
			return fault.Input("--turn is empty; give a turn's id, as show and turns print it")
		}
		zone := services.Settings.Zone
		question.Farmer = from.farmers[0]
		question.Words, question.Day, err = wordsAndDay(args, day, zone)
		if err != nil {
			return err
		}
		question.Source, err = a.selection(from, services.Settings)
		if err != nil {
			return err
		}
		answer, err := services.Explain(ctx, question)
		if err != nil {
			return err
		}
		a.noteMissingStore(ctx, services)
		return a.sayAnswer(answer, question, zone)
	})
	from.addTo(command)
	command.Flag("farmer").Usage = "the farmer's phone number, in any spelling, or id (required)"
	command.Flag("days").Usage = "read this many days back (default: a file whole, 30 of Langfuse)"
	_ = command.MarkFlagRequired("farmer") // it was just defined
	command.Flags().StringVar(&question.Turn, "turn", "", "only the turn with this `ID`")
	command.Flags().StringVar(&day, "day", "", "only the turns of this `DAY`, in MEMORY_TIMEZONE")
	command.Flags().BoolVar(&question.StoreOnly, "store-only", false, "do not ask Langfuse")
	command.MarkFlagsMutuallyExclusive("store-only", "turns-file")
	return command
}

// wordsAndDay takes the day from its flag, or else from the first argument that is one.
func wordsAndDay(args []string, flag string, zone *time.Location) (words string, day time.Time, err error) {
	day, err = parseTime("--day", flag, zone)
	var rest []string
	for _, arg := range args {
		at, dayOnly, notTime := timestamp.ParseISO(arg, zone)
		if day.IsZero() && notTime == nil && dayOnly && strings.Contains(arg, "-") {
			day = at
			continue
		}
		rest = append(rest, arg)
	}
	return strings.Join(rest, " "), day, err
}

func (a *app) sayAnswer(answer explain.Answer, question explain.Question, zone *time.Location) error {
	if a.json {
		if err := printJSON(a.stdout, answer.Turns...); err != nil {
			return err
		}
	} else {
		for _, turn := range answer.Turns {
			a.sayExplanation(turn, zone)
		}
	}
	for _, note := range answer.Notes {
		a.hint("%s", note)
	}
	switch {
	case len(answer.Turns) > 0:
	case question.Turn == "" || question.Words != "" || !question.Day.IsZero():
		a.hint("No such turn of this farmer was found.")
	case answer.SourceAsked:
		return fault.Input("neither the store nor the source has a turn %q of this farmer; see turns --farmer", question.Turn)
	default:
		a.hint("The store has no record of turn %q of this farmer, so no run has read it.", question.Turn)
	}
	return nil
}

func (a *app) sayExplanation(turn writer.Explanation, zone *time.Location) {
	const indent = "  "
	a.say("Turn %s, %s: %s", oneLine(turn.Turn), minute(turn.Time, zone), turn.Fate.Words())
	if turn.Said != "" {
		a.sayIndented(indent, "> ", "“"+turn.Said+"”")
	}
	for _, finding := range turn.Findings {
		a.sayIndented(indent, finding.Fate.Words()+": ", finding.Reason)
		if finding.Headline != "" {
			a.sayIndented(indent+indent, "", finding.Headline)
		}
	}
	if turn.Run != "" {
		policy := turn.Policy[:min(len(turn.Policy), shownHashChars)]
		a.sayIndented(indent, "", fmt.Sprintf("run %s, model %s, policy %s", turn.Run, cmp.Or(turn.Model, "none recorded"),
			cmp.Or(policy, "none recorded")))
	}
	a.say("")
}

func minute(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return "time not stored"
	}
	return t.In(zone).Format("2006-01-02 15:04")
}

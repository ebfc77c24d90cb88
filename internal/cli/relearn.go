package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

func (a *app) relearnCommand() *cobra.Command {
	var (
		flags learnFlags
		start jobStart
	)
	command := &cobra.Command{
		Use:   "relearn",
		Short: "Read done turns again with today's model and policy, and show what changes",
		Long: "Read done turns again with today's model and policy, and show what is added, reworded and dropped.\n" +
			"A memory stays if a person has worked on it, or if any of its turns is not read.\n" +
			"Only applying a plan drops one. The watermark stays.",
		Example: "  dreamer relearn --sample 50 --days 90 --dry-run --plan plan.json\n  dreamer apply plan.json",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			options, err := a.optionsOf(flags, services.Settings)
			if err != nil {
				return err
			}
			flags.dry.differences = true
			return a.job(ctx, services, flags.dry, options, start.handOver(dreamer.New(services).Relearn))
		}),
	}
	command.RunE = a.recordingFailedStart(&start, func() {
		start = jobStart{job: runs.JobRelearn, dry: flags.dry.dryRun, metricsFile: flags.options.MetricsFile}
	}, command.RunE)
	flags.addTo(command)
	command.Flags().Lookup("days").Usage = "read this many days back (default: a file whole, 30 days of Langfuse)"
	command.Flags().Lookup("dry-run").Usage = "show what applying its plan would change; write nothing"
	return command
}

// differenceTally counts what a relearn does to memories and to fields of standing records.
type differenceTally struct {
	Added    int `json:"added"`
	Reworded int `json:"reworded"`
	Dropped  int `json:"dropped"`
	// Kept were not open to the new reading, or are not in it.
	Kept int `json:"kept"`
}

// count returns the word for a result, and counts it.
func (t *differenceTally) count(result schema.Result) string {
	switch {
	case result.Outcome == schema.Unchanged:
		t.Kept++
		return "kept"
	case result.Outcome != schema.Accepted:
		return string(result.Outcome)
	case result.Action == schema.ActionReword:
		t.Reworded++
		return "reworded"
	case result.Action == schema.ActionDrop:
		t.Dropped++
		return "dropped"
	}
	t.Added++
	return "added"
}

func (v *runView) differences(farmer string, results []schema.Result) {
	if !v.quiet && !v.json {
		v.clearBar()
		v.say("Farmer %s", oneLine(farmer))
	}
	for _, result := range results {
		change := v.tally.count(result)
		switch {
		case v.quiet:
		case v.json:
			v.err = cmp.Or(v.err, printJSON(v.stdout, struct {
				Kind   string `json:"kind"`
				Change string `json:"change"`
				schema.Result
				Before []schema.Memory `json:"before,omitempty"`
				After  *schema.Memory  `json:"after,omitempty"`
			}{"proposal", change, result, result.Before, result.After}))
		default:
			v.inFullAs(change, result)
		}
	}
}

func (v *runView) differenceSummary(s dreamer.Summary) error {
	t := v.tally
	line := fmt.Sprintf("%s, %s read again: %d added, %d reworded, %d dropped, %d kept; %d rejected, %d held. %s.",
		text.Count(s.Farmers, "farmer"), text.Count(s.TurnsNew-s.TurnsLeft, "turn"),
		t.Added, t.Reworded, t.Dropped, t.Kept, s.Rejected, s.Held, text.Count(s.ModelCalls, "model call"))
	if v.dryRun {
		line += " Dry run: nothing was written."
	}
	v.say("%s", line)
	switch {
	case s.TurnsRead > 0 && s.TurnsNew == 0 && s.FarmersInUse == 0:
		v.hint("None of these turns can be read again: each is not done yet, held, removed or pruned, or its farmer has opted out. " +
			"See explain and settings.")
	case !v.dryRun && s.Accepted+s.Held > 0:
		v.hint("Undo it with: dreamer runs revert %s", s.RunID)
	}
	return v.err
}

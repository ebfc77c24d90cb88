package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) runsShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Show one run whole: its record, and what it wrote for each farmer. The start of an ID will do",
		Example: "  dreamer runs show 20261001T203000Z-k3x7qa\n  dreamer runs show 20261001 --json",
		Args:    takes("a run's ID"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			past, err := runs.List(ctx, services.Store)
			if err != nil {
				return err
			}
			run, err := runStartingWith(past, args[0])
			if err != nil {
				a.noteMissingStore(ctx, services)
				return err
			}
			work, err := services.Writer().WorkOf(ctx, run.ID)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a.stdout, struct {
					runs.Run
					Work []writer.FarmerWork `json:"work"`
				}{run, work})
			}
			a.showRun(run, services.Settings.Zone)
			a.showWork(work)
			return nil
		}),
	}
}

func runStartingWith(past []runs.Run, prefix string) (runs.Run, error) {
	const named = 5
	prefix = strings.TrimSpace(prefix)
	var ids []string
	var found runs.Run
	for _, run := range past {
		if run.ID == prefix {
			return run, nil
		}
		if prefix != "" && strings.HasPrefix(strings.ToLower(run.ID), strings.ToLower(prefix)) {
			ids = append(ids, run.ID)
			found = run
		}
	}
	switch len(ids) {
	case 0:
		return found, fault.Input("no run's ID starts with %q; see runs", prefix)
	case 1:
		return found, nil
	}
	return found, fault.Input("the IDs of %d runs start with %q, such as %s; give more of one",
		len(ids), prefix, strings.Join(ids[:min(len(ids), named)], ", "))
}

func (a *app) showRun(run runs.Run, zone *time.Location) {
	line := func(name, format string, args ...any) { a.sayIndented("  ", name+": ", fmt.Sprintf(format, args...)) }
	when := func(name string, at time.Time) {
		if !at.IsZero() {
			line(name, "%s", at.In(zone).Format(time.RFC3339))
		}
	}
	a.say("Run %s", run.ID)
	line("job", "%s", run.Job)
	line("model", "%s", cmp.Or(run.Model, "none recorded"))
	line("policy", "%s", cmp.Or(run.PromptHash, "none recorded"))
	line("ending", "%s", run.Ending)
	if run.Cause != "" {
		line("cause", "%s", run.Cause)
	}
	when("started", run.Started)
	when("last alive", run.Alive)
	when("ended", run.Ended)
	when("reverted", run.Reverted)
	line("farmers", "%d", run.Farmers)
	line("turns", "%d read, %d new, %d left, %d parked", run.TurnsRead, run.TurnsNew, run.TurnsLeft, run.Parked)
	if run.ParkedInAll != nil && *run.ParkedInAll > 0 {
		line("parked in the store then", "%d", *run.ParkedInAll)
	}
	line("proposals", "%d accepted, %d rejected, %d held, %d blocked", run.Accepted, run.Rejected, run.Held, run.Blocked)
	for _, reason := range slices.Sorted(maps.Keys(run.Reasons)) {
		a.sayIndented("    ", "", fmt.Sprint(run.Reasons[reason], " × ", reason))
	}
	line("batches", "%d", run.Batches)
	line("cost", "%s, %d prompt and %d completion tokens", text.Count(run.ModelCalls, "model call"), run.PromptTokens, run.CompletionTokens)
	line("lag", "%.1fh", run.LagSeconds/time.Hour.Seconds())
	if run.Outage {
		line("outage", "the model or the embedder was down for some batch")
	}
	if run.Collapsed {
		line("collapsed", "far fewer turns than on the nights before")
	}
}

func (a *app) showWork(all []writer.FarmerWork) {
	if len(all) == 0 {
		return
	}
	var rows [][]string
	for _, work := range all {
		var turns []string
		for _, state := range slices.Sorted(maps.Keys(work.Turns)) {
			turns = append(turns, fmt.Sprint(len(work.Turns[state]), " ", state))
		}
		rows = append(rows, []string{matters.Label(work.Farmer), strconv.Itoa(len(work.Versions)), strings.Join(turns, ", ")})
	}
	a.say("")
	a.table([]string{"farmer", "versions", "turns"}, rows)
	a.hint("--json gives the farmers whole, with their refs and turns. explain --farmer says what became of each turn.")
}

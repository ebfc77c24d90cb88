package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

func (a *app) runsCommand() *cobra.Command {
	limit := countFlag(20)
	command := &cobra.Command{
		Use:     "runs",
		Short:   "List past runs, newest first, show one, or revert one",
		Example: "  dreamer runs\n  dreamer runs revert 20261001T203000Z-k3x7qa --dry-run",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			past, err := runs.List(ctx, services.Store)
			if err != nil {
				return err
			}
			past = past[:min(len(past), int(limit))]
			switch {
			case a.json:
				return printJSON(a.stdout, past...)
			case len(past) == 0:
				a.hint("No run is on record yet.")
				return nil
			}
			var rows [][]string
			for _, run := range past {
				rows = append(rows, runRow(run))
			}
			a.table([]string{"id", "job", "ended", "new", "left", "accepted", "rejected", "held", "blocked", "calls",
				"tokens", "lag", "top reasons"}, rows)
			return nil
		}),
	}
	command.Flags().Var(&limit, "limit", "the most runs to list")
	command.AddCommand(a.runsShowCommand(), a.revertCommand())
	return command
}

func runRow(run runs.Run) []string {
	row := []string{run.ID, run.Job, string(run.Ending)}
	if !run.Reverted.IsZero() {
		row[2] = "reverted"
	}
	tokens := run.PromptTokens + run.CompletionTokens
	for _, n := range []int{run.TurnsNew, run.TurnsLeft, run.Accepted, run.Rejected, run.Held, run.Blocked, run.ModelCalls,
		tokens} {
		row = append(row, strconv.Itoa(n))
	}
	lag := fmt.Sprintf("%.1fh", run.LagSeconds/time.Hour.Seconds())
	reasons := slices.SortedFunc(maps.Keys(run.Reasons), func(a, b string) int {
		return cmp.Or(run.Reasons[b]-run.Reasons[a], strings.Compare(a, b))
	})
	reasons = reasons[:min(len(reasons), 3)]
	for i, reason := range reasons {
		reasons[i] = fmt.Sprint(run.Reasons[reason], " × ", reason)
	}
	if run.Parked > 0 {
		reasons = append(reasons, text.Count(run.Parked, "turn")+" parked")
	}
	if run.Collapsed {
		reasons = append(reasons, "far fewer turns than on the nights before")
	}
	if run.Cause != "" {
		reasons = append(reasons, run.Cause)
	}
	return append(row, lag, strings.Join(reasons, "\n"))
}

func (a *app) revertCommand() *cobra.Command {
	var farmer farmerFlag
	var dryRun bool
	command := allowFarmer(&cobra.Command{
		Use:     "revert ID",
		Short:   "Undo a run: what it replaced is current again, and its turns are pending",
		Example: "  dreamer runs revert 20261001T203000Z-k3x7qa --dry-run",
		Args:    takes("a run's ID"),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, args []string) error {
			reverted, err := dreamer.New(services).Revert(ctx, args[0], string(farmer), dryRun)
			switch {
			case a.json:
				return errors.Join(err, printJSON(a.stdout, reverted...))
			case err == nil || len(reverted) > 0:
				a.showReverted(reverted, dryRun)
			}
			return err
		}),
	}, &farmer)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be undone; write nothing")
	return command
}

func (a *app) showReverted(all []writer.Reverted, dryRun bool) {
	var removed, restored, fields, turns, marks int
	for _, r := range all {
		removed += len(r.Removed)
		restored += len(r.Restored)
		fields += len(r.Fields)
		turns += len(r.Turns)
		marks += r.Marks
		for _, ref := range r.Kept {
			a.say("Left memory %s of farmer %s: a later run or a person has built on it.", ref, r.Farmer)
		}
		for _, field := range r.KeptFields {
			a.say("Left %s in the standing record of farmer %s: it also rests on another run's turns.", field, r.Farmer)
		}
		if len(r.BlockedBy) > 0 {
			a.say("What is left of farmer %s is kept by: %s.", r.Farmer, strings.Join(r.BlockedBy, ", "))
		}
	}
	line := fmt.Sprintf("%s: %s removed, %d current again, %s of standing records put back, %s pending.",
		text.Count(len(all), "farmer"), text.Count(removed, "version"), restored, text.Count(fields,
			"field"), text.Count(turns, "turn"))
	if marks > 0 {
		line += fmt.Sprintf(" The earlier reading of %s stands again.", text.Count(marks, "turn"))
	}
	if dryRun {
		line += " Dry run: nothing was written."
	}
	a.say("%s", line)
}

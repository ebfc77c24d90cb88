package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/backtest/eval"
)

func (a *app) evalCommand() *cobra.Command {
	var (
		farmers farmersFlag
		who     proposerFlags
		options eval.Options
	)
	command := &cobra.Command{
		Use:     "eval",
		Short:   "Score what is remembered against labels, in a scratch store",
		Example: "  dreamer eval --turns-file examples/cohort.jsonl --expect examples/cohort-expect.json --extractive",
		Args:    takes(),
		RunE: a.action(func(ctx context.Context, _ []string) error {
			settings, err := a.variables()
			if err != nil {
				return err
			}
			options.Farmers = farmers
			options.Proposer = who.proposer()
			options.Stdin = a.stdin
			options.Log = a.logger()
			report, err := eval.Run(ctx, settings, options)
			if report.Turns == 0 {
				return err
			}
			return errors.Join(err, a.showEval(report))
		}),
	}
	flags := command.Flags()
	flags.StringVar(&options.TurnsFile, "turns-file", "", "learn from this `FILE`; - is standard input (required)")
	flags.StringVar(&options.ExpectFile, "expect", "", "score against the labels in this `FILE` (required)")
	flags.Var(&farmers, "farmer", "only this farmer; repeat it for several")
	flags.BoolVar(&options.BySession, "by-session", false, "learn night by night: one run for each round of sessions")
	flags.StringVar(&options.BaselineFile, "baseline", "", "compare with this saved --json `REPORT`; exit 1 if worse")
	flags.StringVar(&options.ExportFile, "export", "", "save what was learned to this `FILE`, as an export")
	flags.StringVar(&options.LearnedFile, "learned", "", "score the export in this `FILE` instead of learning")
	who.addTo(command)
	return command
}

func (a *app) showEval(report eval.Report) error {
	if !a.json {
		a.say("%s", report)
		return nil
	}
	type miss struct {
		Kind string `json:"kind"`
		eval.Miss
	}
	for _, missed := range report.Misses {
		if err := printJSON(a.stdout, miss{"miss", missed}); err != nil {
			return err
		}
	}
	type change struct {
		Kind string `json:"kind"`
		eval.Change
	}
	for _, changed := range report.Changes {
		if err := printJSON(a.stdout, change{"change", changed}); err != nil {
			return err
		}
	}
	return printJSON(a.stdout, struct {
		Kind string `json:"kind"`
		eval.Report
	}{"summary", report})
}

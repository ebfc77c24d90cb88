package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// sourceFlags choose the turns to read.
type sourceFlags struct {
	farmers     farmersFlag
	days        countFlag
	until, file string
}

func (f *sourceFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(&f.farmers, "farmer", "only this farmer; repeat it for several")
	flags.Var(&f.days, "days", "read this many days back (default: a file whole, Langfuse from where the last run stopped)")
	flags.StringVar(&f.until, "until", "", "read no turn after this `TIME`; a day means its end, in MEMORY_TIMEZONE")
	flags.StringVar(&f.file, "turns-file", "", "read this `FILE` instead of Langfuse; - is standard input")
}

func (a *app) selection(f sourceFlags, settings *config.Settings) (source.Selection, error) {
	until, err := parseTime("--until", f.until, settings.Zone)
	return source.Selection{Farmers: f.farmers, Days: int(f.days), Until: until, File: f.file, Stdin: a.stdin}, err
}

// proposerFlags choose who proposes.
type proposerFlags struct{ pipeline, extractive bool }

func (f *proposerFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.pipeline, "pipeline", false, "use the baseline: one structured call a batch, with no tools")
	command.Flags().BoolVar(&f.extractive, "extractive", false, "use no model: keep the farmer's own sentences, by simple rules")
	command.MarkFlagsMutuallyExclusive("pipeline", "extractive")
}

func (f proposerFlags) proposer() dreamer.Proposer {
	switch {
	case f.pipeline:
		return dreamer.Pipeline
	case f.extractive:
		return dreamer.Extractive
	}
	return dreamer.Agent
}

// dryRunFlags make a job plan instead of write, and say how much it shows.
type dryRunFlags struct {
	dryRun, quiet bool
	plan          string
	// differences is set for a job whose results compare two readings.
	differences bool
}

func (f *dryRunFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "show each proposal with its outcome, reason and quotes; write nothing")
	command.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only the summary, which names no farmer and is safe to log")
	command.Flags().StringVar(&f.plan, "plan", "", "save the dry run to this `FILE`, for apply")
}

// learnFlags are those of a job that reads turns.
type learnFlags struct {
	source  sourceFlags
	who     proposerFlags
	dry     dryRunFlags
	options dreamer.Options
}

func (f *learnFlags) addTo(command *cobra.Command) {
	f.source.addTo(command)
	f.who.addTo(command)
	f.dry.addTo(command)
	flags := command.Flags()
	flags.Var((*countFlag)(&f.options.BatchSize), "batch-size", "the most turns in a batch (default 10)")
	flags.BoolVar(&f.options.Force, "force", false, "let --extractive write to Qdrant")
	flags.Var((*countFlag)(&f.options.Sample), "sample", "only this many farmers, drawn by --seed; the watermark stays")
	flags.Int64Var(&f.options.Seed, "seed", 0, "the same seed draws the same --sample")
	addLimitFlags(command, &f.options)
}

func (a *app) optionsOf(f learnFlags, settings *config.Settings) (dreamer.Options, error) {
	selection, err := a.selection(f.source, settings)
	options := f.options
	options.Farmers = selection.Farmers
	options.Days = selection.Days
	options.Until = selection.Until
	options.TurnsFile = selection.File
	options.Stdin = selection.Stdin
	options.Proposer = f.who.proposer()
	return options, err
}

func (a *app) runCommand() *cobra.Command {
	var (
		flags    learnFlags
		estimate bool
		start    jobStart
	)
	command := &cobra.Command{
		Use:   "run",
		Short: "Learn from the turns that are not done yet",
		Example: "  dreamer run --turns-file examples/turns.jsonl --extractive\n" +
			"  dreamer run --estimate\n" +
			"  dreamer run --sample 50 --days 7 --dry-run --plan plan.json",
		Args: takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			options, err := a.optionsOf(flags, services.Settings)
			if err != nil {
				return err
			}
			if estimate {
				return a.estimate(ctx, dreamer.New(services), options)
			}
			return a.job(ctx, services, flags.dry, options, start.handOver(dreamer.New(services).Run))
		}),
	}
	command.RunE = a.recordingFailedStart(&start, func() {
		start = jobStart{job: string(flags.who.proposer()), dry: flags.dry.dryRun || estimate, metricsFile: flags.options.MetricsFile}
	}, command.RunE)
	flags.addTo(command)
	command.Flags().BoolVar(&flags.options.RetryRejected, "retry-rejected", false, "read rejected and parked turns again")
	command.Flags().BoolVar(&estimate, "estimate", false, "print the calls, tokens and hours that it would take; write nothing")
	command.MarkFlagsMutuallyExclusive("estimate", "plan")
	return command
}

func addLimitFlags(command *cobra.Command, options *dreamer.Options) {
	flags := command.Flags()
	flags.Var((*countFlag)(&options.MaxCalls), "max-calls", "stop, with exit 3, within this many model calls")
	flags.DurationVar(&options.MaxDuration, "max-duration", 0, "begin no batch after this long, such as 5h30m, and exit 3")
	flags.StringVar(&options.MetricsFile, "metrics-file", "", "write Prometheus metrics of the run to this `FILE`")
}

func (a *app) consolidateCommand() *cobra.Command {
	var farmers farmersFlag
	var dry dryRunFlags
	var options dreamer.Options
	var start jobStart
	command := &cobra.Command{
		Use:     "consolidate",
		Short:   "Merge memories that are fragments of one matter",
		Example: "  dreamer consolidate --dry-run",
		Args:    takes(),
		RunE: a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
			options.Farmers = farmers
			return a.job(ctx, services, dry, options, start.handOver(dreamer.New(services).Consolidate))
		}),
	}
	command.RunE = a.recordingFailedStart(&start, func() {
		start = jobStart{job: runs.JobConsolidate, dry: dry.dryRun, metricsFile: options.MetricsFile}
	}, command.RunE)
	command.Flags().Var(&farmers, "farmer", "only this farmer; repeat it for several")
	dry.addTo(command)
	addLimitFlags(command, &options)
	return command
}

// job runs the dreamer, shows its decisions as farmers finish, and saves its plan.
func (a *app) job(ctx context.Context, services *wire.Services, dry dryRunFlags, options dreamer.Options,
	do jobFunc,
) error {
	options.DryRun = dry.dryRun
	var plan *planOutput
	if dry.plan != "" {
		var err error
		plan, err = createPlan(dry.plan)
		if err != nil {
			return err
		}
		defer plan.discard()
		options.Plan = plan.Plan
	}
	view := a.newRunView(services.Settings.Zone, dry.dryRun)
	defer view.keptNothing.close()
	view.quiet = dry.quiet
	if dry.differences {
		view.tally = new(differenceTally)
	}
	options.Report = view.report
	options.Log = a.logger()
	summary, err := do(ctx, options)
	view.flush()
	if err != nil && view.farmersDone == 0 && !errors.Is(err, dreamer.ErrPartial) {
		return err
	}
	err = errors.Join(err, view.summary(summary))
	if plan != nil {
		if failed := plan.save(); failed != nil {
			return failed
		}
		if err != nil {
			a.hint("The dry run did not finish, so the plan covers only part of it.")
		}
		a.hint("Saved the plan. Write it with: dreamer apply %s", dry.plan)
	}
	return err
}

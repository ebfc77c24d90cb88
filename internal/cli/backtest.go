package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/backtest"
	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store/qdrant"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const maxPromptBytes = 1 << 20

// backtestFlags are those of all the steps. One command line runs one step, so they can share them.
type backtestFlags struct {
	options                      backtest.Options
	farmers, days                countFlag
	seed                         int64
	until, prompt, againstPrompt string
	who                          proposerFlags
}

func (f *backtestFlags) addSelect(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.options.TurnsFile, "turns-file", "", "read this `FILE` instead of Langfuse; - is standard input")
	flags.Var(&f.farmers, "farmers", "the size of the cohort (default 20)")
	flags.StringSliceVar(&f.options.Named, "farmer", nil,
		"take the farmer of this `ID`, in place of a draw; repeat it, or use commas")
	flags.Int64Var(&f.seed, "seed", 1, "decides the cohort, and the sides of the review")
	flags.Var(&f.days, "days", "read this many days back (default 30 of Langfuse, and a file whole)")
	flags.StringVar(&f.until, "until", "", "read no turn after this `TIME`")
}

func (f *backtestFlags) addTrain(command *cobra.Command) {
	f.who.addTo(command)
	flags := command.Flags()
	flags.StringVar(&f.options.Memory.Model, "model", "", "build memory with the model of this `NAME`, on the same endpoint")
	flags.StringVar(&f.prompt, "prompt", "", "build memory with the instructions in this `FILE`")
	flags.StringVar((*string)(&f.options.Against.Proposer), "against", "",
		"give the other arm memory too, by this `PROPOSER`: agent, pipeline or extractive")
	flags.StringVar(&f.options.Against.Model, "against-model", "", "give the other arm memory too, by the model of this `NAME`")
	flags.StringVar(&f.options.Against.Policy, "against-policy", "",
		"give the other arm memory too, by the policy in this `DIR`")
	flags.StringVar(&f.againstPrompt, "against-prompt", "", "give the other arm memory too, by the instructions in this `FILE`")
}

func (f *backtestFlags) addReply(command *cobra.Command) {
	command.Flags().StringVar(&f.options.Recall, "recall", "",
		"read memory in this `MODE`: dense, as the live bot does (default), or hybrid, as context does")
}

func (a *app) backtestCommand() *cobra.Command {
	f := new(backtestFlags)
	parent := &cobra.Command{
		Use:   "backtest",
		Short: "Answer real questions again, with memory and without, for a blind review",
		Long: "A backtest freezes a cohort, learns from its earlier turns, and answers its later questions twice.\n" +
			"Every step goes on from where it was stopped. The folder holds private chats.",
		Example: "  dreamer backtest all --work trial --turns-file examples/cohort.jsonl\n  dreamer review serve --work trial",
	}
	parent.PersistentFlags().StringVar(&f.options.Work, "work", "", "the experiment's folder, `DIR` (required)")
	steps := []*cobra.Command{
		a.backtestStep(f, backtest.Select,
			"Freeze a cohort, with each farmer's cutoff, training turns and later questions", f.addSelect),
		a.backtestStep(f, backtest.Start, "Make the experiment's own store"),
		a.backtestStep(f, backtest.Train, "Learn from the training turns", f.addTrain),
		a.backtestStep(f, backtest.Prepare, "Freeze the bot's prompt, history and tool results for each first question"),
		a.backtestStep(f, backtest.Snapshot, "Freeze the memories"),
		a.backtestStep(f, backtest.Reply, "Answer each question in both arms", f.addReply),
		a.backtestStep(f, backtest.All, "Do select, start, train, prepare, snapshot and reply", f.addSelect, f.addTrain,
			f.addReply),
		a.backtestStep(f, backtest.FollowupPrepare, "Add the questions of later sessions"),
		a.backtestStatus(f),
		a.backtestPreset(f, "policy", "Try eight allow-or-block examples on the model and the writer"),
		a.backtestPreset(f, "gate", "Dry-run the cohort's routine and mixed batches"),
		a.backtestPreset(f, "batch-sizes", "Dry-run the cohort's turns in batches of 10, 5 and 3"),
	}
	for _, step := range steps {
		step.Example = "  dreamer backtest " + step.Name() + " --work trial"
		step.PreRunE = func(*cobra.Command, []string) error {
			if f.options.Work == "" {
				return fmt.Errorf("%s needs --work DIR", step.Name())
			}
			return nil
		}
	}
	steps = append(steps, a.checkQdrantCommand())
	for _, step := range steps {
		step.Args = takes()
		if strings.Contains(step.Use, "-") {
			step.Aliases = []string{strings.ReplaceAll(step.Use, "-", "_")}
		}
	}
	return parentOf(parent, steps...)
}

func (a *app) backtestStep(f *backtestFlags, step backtest.Step, short string, addFlags ...func(*cobra.Command)) *cobra.Command {
	command := &cobra.Command{Use: string(step), Short: short}
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		variables, err := a.variables()
		if err != nil {
			return err
		}
		settings, err := config.From(variables)
		if err != nil {
			return err
		}
		o := f.options
		o.Farmers = int(f.farmers)
		o.Days = int(f.days)
		o.Stdin = a.stdin
		o.Log = a.logger()
		if command.Flags().Changed("seed") {
			o.Seed = &f.seed
		}
		if proposer := f.who.proposer(); proposer != dreamer.Agent {
			o.Memory.Proposer = proposer
		}
		var badTime, badPrompt, badAgainstPrompt error
		o.Until, badTime = parseTime("--until", f.until, settings.Zone)
		o.Memory.Instructions, badPrompt = readPrompt(f.prompt)
		o.Against.Instructions, badAgainstPrompt = readPrompt(f.againstPrompt)
		if err := errors.Join(badTime, badPrompt, badAgainstPrompt); err != nil {
			return err
		}
		status, err := backtest.Run(ctx, variables, step, o)
		if status.Farmers == 0 || (err != nil && !errors.Is(err, fault.ErrPartial)) {
			return err
		}
		return errors.Join(err, a.sayBacktest(status, o.Work))
	})
	for _, add := range addFlags {
		add(command)
	}
	return command
}

func readPrompt(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := textfile.Read(path, maxPromptBytes)
	instructions := strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n"))
	if err == nil && (instructions == "" || !utf8.ValidString(instructions)) {
		err = fault.Input("%s is empty or is not UTF-8; save the instructions in it as UTF-8 text", path)
	}
	return instructions, err
}

func (a *app) backtestStatus(f *backtestFlags) *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Verify the frozen files, and say where the experiment stands",
		RunE: a.action(func(context.Context, []string) error {
			status, err := backtest.ReadStatus(f.options.Work)
			if err != nil {
				return err
			}
			return a.sayBacktest(status, f.options.Work)
		}),
	}
}

func (a *app) sayBacktest(s backtest.Status, work string) error {
	if a.json {
		return printJSON(a.stdout, s)
	}
	a.say("%s: %s and %s, seed %d", s.Name, text.Count(s.Farmers, "farmer"), text.Count(s.TrainingTurns, "training turn"), s.Seed)
	if s.LeftOut > 0 {
		a.say("%s left out since, for an erasure, an opt-out or a forgotten turn", text.Count(s.LeftOut, "farmer"))
	}
	for _, arm := range s.Arms {
		progress := "not trained"
		if arm.Snapshot {
			progress = text.Count(arm.Memories, "memory") + " in the snapshot"
		} else if arm.Trained {
			progress = "trained"
		}
		if arm.ParkedTurns > 0 {
			progress += ", without " + text.Count(arm.ParkedTurns, "turn") + " that the model failed on"
		}
		a.say("%s, in %s: %s", arm.Label, cmp.Or(arm.Store, "no store yet"), progress)
	}
	if s.Pairs > 0 {
		a.say("%d of %s answered", s.Complete, text.Count(s.Pairs, "pair"))
	}
	if s.SetAside > 0 {
		a.say("  %d set aside: the server kept refusing them, or their farmer was left out", s.SetAside)
	}
	if s.Model != "" {
		a.say("  by %s, with %s recall", s.Model, s.Recall)
	}
	for _, flag := range slices.Sorted(maps.Keys(s.Flags)) {
		a.say("  %d flagged: %s", s.Flags[flag], flag)
	}
	if s.NoAnswer > 0 {
		a.say("  %s in which the model gave no readable answer", text.Count(s.NoAnswer, "arm"))
	}
	if s.Next != "" {
		a.hint("Next: dreamer backtest %s --work %s", s.Next, work)
		return nil
	}
	a.hint("Next: dreamer review serve --work %s", work)
	if s.Followups > 0 {
		a.hint("To add %s: dreamer backtest followup-prepare --work %s", text.Count(s.Followups, "later question"), work)
	}
	return nil
}

func (a *app) backtestPreset(f *backtestFlags, preset, short string) *cobra.Command {
	return &cobra.Command{
		Use: preset, Short: short,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			settings, err := a.variables()
			if err != nil {
				return err
			}
			report, err := backtest.RunPreset(ctx, settings, preset, f.options.Work)
			switch {
			case err != nil && (report.Preset == "" || !errors.Is(err, fault.ErrPartial)):
				return err
			case a.json:
				return errors.Join(err, printJSON(a.stdout, report))
			}
			a.say("%s", report)
			return err
		}),
	}
}

func (a *app) checkQdrantCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check-qdrant", Short: "List the collections that the key may see; change nothing",
		Example: "  dreamer backtest check-qdrant",
		RunE: a.action(func(ctx context.Context, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			if !settings.Store.IsQdrant() {
				return fault.Input("there is no Qdrant to check; set QDRANT_URL, and QDRANT_API_KEY if it needs one")
			}
			server, err := qdrant.Open(ctx, settings.Store)
			if err != nil {
				return err
			}
			names, err := server.Collections(ctx)
			if err := errors.Join(err, server.Close()); err != nil {
				return err
			}
			if a.json {
				return printJSON(a.stdout, map[string][]string{"collections": append([]string{}, names...)})
			}
			for _, name := range names {
				a.say("%s", name)
			}
			a.hint("Qdrant answers, and shows %s.", text.Count(len(names), "collection"))
			return nil
		}),
	}
}

package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dreamer",
		Short: "Long-term memory for Sarlaben, Amul's assistant for dairy farmers",
		Long: "dreamer reads chats, lets a model propose memories, checks them in code, and stores them for the reply bot.\n\n" +
			"Settings come from the environment, then from .env; see .env.example.\n" +
			"Exit codes: 0 done, 1 failed, 2 bad usage, settings or input, 3 partly done: run it again.",
		Example:       "  dreamer run --turns-file examples/turns.jsonl --extractive",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON Lines")
	root.PersistentFlags().BoolVarP(&a.verbose, "verbose", "v", false, "log more to stderr")
	root.PersistentFlags().Var(&a.policy, "policy", "a policy folder, in place of MEMORY_POLICY or the built-in policy")
	// Each group lists its commands in its own file, group_NAME.go.
	addGroup(root, "Learn", a.learningCommands())
	addGroup(root, "Read", a.readingCommands())
	addGroup(root, "Repair", a.repairCommands())
	addGroup(root, "A farmer's requests", a.requestCommands())
	addGroup(root, "Measure", a.measuringCommands())
	addGroup(root, "Operate", a.operatingCommands())
	return a.audited(root)
}

func addGroup(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// parentOf gathers subcommands. By itself cobra would answer a mistyped one with help and exit code 0.
func parentOf(parent *cobra.Command, children ...*cobra.Command) *cobra.Command {
	parent.RunE = func(command *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("%s has no command %q", command.Name(), args[0])
		}
		return fmt.Errorf("%s needs a command", command.Name())
	}
	parent.AddCommand(children...)
	return parent
}

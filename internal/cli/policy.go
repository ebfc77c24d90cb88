package cli

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/engine/propose"
	"github.com/amulmemory/amul-memory/internal/policy"
)

// policyFlag cannot be set to nothing, which would pass for the built-in policy.
type policyFlag string

func (f *policyFlag) String() string { return string(*f) }
func (f *policyFlag) Type() string   { return "DIR" }

func (f *policyFlag) Set(value string) error {
	if strings.TrimSpace(value) == "" {
		return errors.New("give a folder")
	}
	*f = policyFlag(value)
	return nil
}

// withPolicy lays --policy over the settings.
func (a *app) withPolicy(variables map[string]string, err error) (map[string]string, error) {
	if a.policy == "" {
		return variables, err
	}
	all := map[string]string{}
	maps.Copy(all, variables)
	all["MEMORY_POLICY"] = string(a.policy)
	return all, err
}

func (a *app) policyCommand() *cobra.Command {
	parent := &cobra.Command{
		Use:     "policy",
		Short:   "Change what is learned, in a folder of plain files",
		Example: "  dreamer policy init my-policy\n  dreamer policy show --policy my-policy",
	}
	return parentOf(parent, a.policyInitCommand(), a.policyShowCommand())
}

func (a *app) policyInitCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:     "init DIR",
		Short:   "Write the built-in policy as files to edit; never overwrites one",
		Example: "  dreamer policy init my-policy",
		Args:    takes("DIR"),
	}
	command.RunE = a.action(func(_ context.Context, args []string) error {
		written, err := policy.Init(args[0], dryRun)
		if a.json {
			return errors.Join(err, printJSON(a.stdout, written...))
		}
		for _, file := range written {
			switch {
			case file.Kept:
				a.say("Kept %s, which is there already", file.File)
			case dryRun:
				a.say("Would write %s", file.File)
			default:
				a.say("Wrote %s", file.File)
			}
		}
		if err == nil && !dryRun {
			a.hint("Edit the files, and use them with --policy %s or MEMORY_POLICY.", args[0])
		}
		return err
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "list the files, and write nothing")
	return command
}

func (a *app) policyShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show",
		Short:   "Check the policy, and print its assistant and the hash that its runs carry",
		Example: "  dreamer policy show --policy my-policy",
		Args:    takes(),
		RunE: a.action(func(context.Context, []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			assistant := settings.Policy.Assistant()
			hash := propose.PolicyHash(settings, "")
			for _, doubt := range settings.Policy.Doubts() {
				a.hint("%s", doubt)
			}
			if a.json {
				return printJSON(a.stdout, map[string]string{"assistant": assistant.Name, "prompt_hash": hash})
			}
			a.say("%s, %s\nHash: %s", assistant.Name, assistant.Description, hash)
			return nil
		}),
	}
}

package cli

import (
	"context"
	"errors"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// changingCommands take --reason. The writer or package keys records what they do, but for an import.
var changingCommands = []string{
	"add", "merge", "profile clear", "profile set", "split",
	"apply", "check", "correct", "erase", "forget", "held approve", "held reject",
	"import", "keys add", "keys revoke", "reindex", "relearn", "retain", "runs revert", "settings",
}

// audited makes a command, and all under it, act in the name of the operating system's user.
func (a *app) audited(command *cobra.Command) *cobra.Command {
	for _, child := range command.Commands() {
		a.audited(child)
	}
	work := command.RunE
	if work == nil {
		return command
	}
	var reason string
	if slices.Contains(changingCommands, strings.TrimPrefix(command.CommandPath(), "dreamer ")) {
		command.Flags().StringVar(&reason, "reason", "", "say `WHY`, for the audit trail")
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, err := audit.As(command.Context(), systemUser(), reason)
		if err != nil {
			return err
		}
		command.SetContext(ctx)
		err = work(command, args)
		// Bad input changes nothing, but any other failure may have come after some of the work.
		if command.Name() != "import" || errors.Is(err, fault.ErrInput) {
			return err
		}
		recordErr := a.recordImport(command)
		if err != nil {
			return err
		}
		return recordErr
	}
	return command
}

// recordImport comes after the work, because an import is no one journalled change.
func (a *app) recordImport(command *cobra.Command) error {
	command.SetContext(context.WithoutCancel(command.Context()))
	return a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		described, err := services.Store.Describe(ctx)
		if err != nil || !described.Exists {
			return err
		}
		return audit.Write(ctx, services.Store, services.Now(), "import", "", "")
	})(command, nil)
}

// systemUser falls back on the number, since a container's user may have no name.
func systemUser() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}

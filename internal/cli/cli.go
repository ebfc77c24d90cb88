// Package cli is the command line. Results go to stdout, progress and logs to stderr, and errors
// become exit codes in one place.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// The exit codes.
const (
	exitDone    = 0
	exitFailed  = 1
	exitInput   = 2
	exitPartial = 3
)

// Main runs the process's command line and returns its exit code. The first interrupt lets the
// write in hand finish; a second one ends the process, which the journal makes safe too.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, variables: config.Variables}
	return a.execute(ctx, os.Args[1:])
}

// app is what every command shares. Tests give it their own streams and settings.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// variables returns the settings by their documented names.
	variables func() (map[string]string, error)

	policy  policyFlag
	json    bool
	verbose bool
	// started is set once the command line has been understood.
	started bool
}

func (a *app) settings() (*config.Settings, error) {
	variables, err := a.variables()
	if err != nil {
		return nil, err
	}
	return config.From(variables)
}

func (a *app) execute(ctx context.Context, args []string) int {
	read := a.variables
	a.variables = func() (map[string]string, error) { return a.withPolicy(read()) }
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	code := exitFailed
	switch {
	case !a.started:
		err = fmt.Errorf("%w\nSee '%s --help'", err, command.CommandPath())
		code = exitInput
	case errors.Is(err, fault.ErrInput), errors.Is(err, store.ErrNotFound):
		code = exitInput
	case errors.Is(err, fault.ErrPartial):
		code = exitPartial
	case ctx.Err() != nil:
		err = errors.New("interrupted")
		code = exitPartial
	}
	fmt.Fprintln(a.stderr, "dreamer:", text.Printable(err.Error()))
	return code
}

// runFunc is a command's RunE.
type runFunc = func(*cobra.Command, []string) error

// action adapts a command's work. An error before it starts is one of usage.
func (a *app) action(work func(ctx context.Context, args []string) error) runFunc {
	return func(command *cobra.Command, args []string) error {
		a.started = true
		return work(command.Context(), args)
	}
}

// connected is [app.action] for work that needs the store.
func (a *app) connected(work func(ctx context.Context, services *wire.Services, args []string) error) runFunc {
	return func(command *cobra.Command, args []string) error {
		a.started = true
		services, err := a.open(command.Context(), unusedSettings(command))
		if err != nil {
			return err
		}
		return errors.Join(work(command.Context(), services, args), services.Close())
	}
}

// logger writes to stderr: JSON under --json, and otherwise key=value lines.
func (a *app) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if a.verbose {
		options.Level = slog.LevelDebug
	}
	if a.json {
		return slog.New(slog.NewJSONHandler(a.stderr, options))
	}
	return slog.New(slog.NewTextHandler(a.stderr, options))
}

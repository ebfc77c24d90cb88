package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	amulmemory "github.com/amulmemory/amul-memory"
	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/wire"
)

const demoNext = `
The memories are in a scratch store; delete %[1]s when you are done. To use it:

  export AMUL_MEMORY_ENV_FILE='%[2]s'
  dreamer list --farmer demo-suresh
  dreamer search --farmer demo-ramila 'ગૌરી'
  dreamer context --farmer demo-meena 'Can Lakshmi have penicillin?'
  dreamer held list
  dreamer serve    # then open http://127.0.0.1:8080 and sign in with %[3]s`

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Learn from built-in, invented chats into a scratch store; needs no settings",
		Example: "  dreamer demo",
		Args:    takes(),
		RunE:    a.action(func(ctx context.Context, _ []string) error { return a.demo(ctx) }),
	}
}

// demo reads none of the user's settings, so that it cannot touch a real store. It heeds --policy.
func (a *app) demo(ctx context.Context) error {
	variables := map[string]string{}
	if a.policy != "" {
		folder, err := filepath.Abs(string(a.policy))
		if err != nil {
			return err
		}
		if _, err := policy.Read(folder); err != nil {
			return err
		}
		variables["MEMORY_POLICY"] = folder
	}
	dir, err := os.MkdirTemp("", "dreamer-demo-")
	if err != nil {
		return err
	}
	db := filepath.Join(dir, "dreamer.db")
	envFile := filepath.Join(dir, "demo.env")
	token := rand.Text()
	env := fmt.Appendf(nil, "MEMORY_DB='%s'\nMEMORY_ADMIN_TOKEN=%s\n", db, token)
	if a.policy != "" {
		env = fmt.Appendf(env, "MEMORY_POLICY='%s'\n", variables["MEMORY_POLICY"])
	}
	if err := os.WriteFile(envFile, env, 0o600); err != nil {
		return err
	}
	variables["MEMORY_DB"] = db
	settings, err := config.From(variables)
	if err != nil {
		return err
	}
	services, err := wire.Open(ctx, settings)
	if err != nil {
		return err
	}
	options := dreamer.Options{TurnsFile: "-", Stdin: strings.NewReader(amulmemory.ExampleTurns()), Proposer: dreamer.Extractive}
	if err := errors.Join(a.job(ctx, services, dryRunFlags{}, options, dreamer.New(services).Run), services.Close()); err != nil {
		return err
	}
	if a.json {
		a.hint(demoNext, dir, envFile, token)
	} else {
		a.say(demoNext, dir, envFile, token)
	}
	return nil
}

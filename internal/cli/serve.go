package cli

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/serve/api"
	"github.com/amulmemory/amul-memory/internal/serve/console"
	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) serveCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Answer the reply bot over HTTP, and show staff the console",
		Long: "Answer the reply bot over HTTP. /openapi.json describes the routes. The console for staff is at /.\n\n" +
			"Every request needs a token: a key's (see keys add), MEMORY_INTERNAL_TOKEN or MEMORY_ADMIN_TOKEN.\n" +
			"With none of those, it listens only on loopback, and prints a link that signs in until it stops.",
		Example: "  dreamer serve --addr 127.0.0.1:8080",
		Args:    takes(),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		access, err := web.NewAccess(services.Settings.Memory)
		if err != nil {
			return err
		}
		if err := a.readyToServe(ctx, services); err != nil {
			return err
		}
		if err := keepPseudonyms(ctx, services); err != nil {
			return err
		}
		log := a.logger()
		access = access.WithKeys(keys.NewRing(services.Store, services.Now, log))
		issued, err := hasLiveKey(ctx, services)
		if err != nil {
			return err
		}
		startToken := ""
		if !issued && !access.HasTokens() {
			access, startToken = access.WithStartToken()
		}
		mux := http.NewServeMux()
		api.Routes(mux, apiServices(services), access, log)
		console.Routes(ctx, mux, consoleServices(services), access, log, http.HandlerFunc(api.NotFound))

		listener, err := web.Listen(address, web.Hosts(startToken == ""), "make a key with keys add, set MEMORY_INTERNAL_TOKEN")
		if err != nil {
			return err
		}
		url := "http://" + listener.Addr().String()
		log.Info("listening", "url", url)
		if err := a.showStartLink(url, startToken); err != nil {
			return errors.Join(err, listener.Close())
		}
		return web.Serve(ctx, listener, measured(mux, telemetry.New(services.Store), access), log)
	})
	command.Flags().StringVar(&address, "addr", "127.0.0.1:8080", "listen on this `HOST:PORT`; port 0 takes a free one")
	return command
}

// keepPseudonyms lets the console's links and labels of farmers outlast a restart.
func keepPseudonyms(ctx context.Context, services *wire.Services) error {
	if services.Settings.Memory.PseudonymKey.Reveal() != "" {
		return nil
	}
	secret, err := keys.Secret(ctx, services.Store)
	services.Settings.Memory.PseudonymKey = config.Secret(secret)
	return err
}

func hasLiveKey(ctx context.Context, services *wire.Services) (bool, error) {
	all, err := keys.List(ctx, services.Store)
	return slices.ContainsFunc(all, func(key keys.Key) bool { return key.Live(services.Now()) }), err
}

// showStartLink prints to stdout, which keeps the token out of the log.
func (a *app) showStartLink(url, token string) error {
	if token == "" {
		return nil
	}
	link := url + "/signin?token=" + token
	if a.json {
		return printJSON(a.stdout, map[string]string{"kind": "link", "link": link, "token": token})
	}
	a.say("There is no key yet. This link signs you in as an admin until the server stops:\n\n  %s\n", link)
	a.say("Its token also opens the API. For lasting keys, see dreamer keys add.")
	return nil
}

func recallEngine(services *wire.Services) *recall.Engine {
	settings := services.Settings
	return recall.New(services.Embedder, settings.Limits, settings.Zone).WithDormancy(settings.Policy.Retention())
}

func apiServices(services *wire.Services) api.Services {
	return api.Services{
		Settings: services.Settings,
		Store:    services.Store,
		Embedder: services.Embedder,
		Fit:      services.Fit(),
		Writer:   services.Writer(),
		Now:      services.Now,
	}
}

func consoleServices(services *wire.Services) console.Services {
	return console.Services{
		Settings: services.Settings,
		Store:    services.Store,
		State:    services.Store,
		Recall:   recallEngine(services),
		Writer:   services.Writer(),
		Fit:      services.Fit(),
		Model:    services.Model,
		Explain:  services.Explain,
		Relearn:  dreamer.New(services).Relearn,
		Now:      services.Now,
	}
}

// readyToServe refuses a wrong embedder. A missing store is allowed, but may be a mistyped setting.
func (a *app) readyToServe(ctx context.Context, services *wire.Services) error {
	if err := services.Fit().CheckEmbedder(ctx); err != nil {
		return err
	}
	described, err := services.Store.Describe(ctx)
	if err == nil && !described.Exists {
		a.logger().Warn("there is no store yet; it reads as empty until a run makes it", "store", described.Location)
	}
	return err
}

package cli

import (
	"context"
	"errors"
	"net/http"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/temporal"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/internal/wire"
)

func (a *app) workerCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "worker",
		Short: "Do a share of the runs that Temporal starts",
		Long: "Do a share of the runs that Temporal starts, until interrupted. All workers need the same settings as run.\n\n" +
			"/metrics needs MEMORY_INTERNAL_TOKEN if that is set, and any address but loopback needs it set.",
		Example: "  dreamer worker --addr 127.0.0.1:9464",
		Args:    takes(),
	}
	command.RunE = a.connected(func(ctx context.Context, services *wire.Services, _ []string) error {
		settings := services.Settings
		log := a.logger()
		if !settings.Source.IsSet() {
			return fault.Input("a worker reads Langfuse; set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY")
		}
		access, err := web.NewAccess(settings.Memory)
		if err != nil {
			return err
		}
		if err := a.readyToServe(ctx, services); err != nil {
			return err
		}
		listener, err := access.Listen(address)
		if errors.Is(err, syscall.EADDRINUSE) && !command.Flags().Changed("addr") {
			log.Warn("the usual port of /metrics is taken, so it gets a free one; choose one with --addr")
			listener, err = access.Listen("127.0.0.1:0")
		}
		if err != nil {
			return err
		}
		defer listener.Close()
		client, err := temporal.Dial(ctx, settings.Temporal, log)
		if err != nil {
			return err
		}
		defer client.Close()
		if !settings.Store.IsQdrant() {
			log.Warn("the store is a SQLite file, so every worker must be on this machine; set QDRANT_URL for more")
		}
		if services.Model == nil {
			log.Warn("no model is set, so only a schedule made with --extractive can run")
		}

		mux := http.NewServeMux()
		metrics := telemetry.New(services.Store)
		serveMetrics(mux, metrics, access)
		log.Info("listening", "url", "http://"+listener.Addr().String(), "task_queue", settings.Temporal.TaskQueue)
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return web.Serve(ctx, listener, mux, log) })
		group.Go(func() error { return client.Work(ctx, services.Engine(), settings.Model.Concurrency, metrics) })
		return group.Wait()
	})
	command.Flags().StringVar(&address, "addr", "127.0.0.1:9464", "serve /metrics on this `HOST:PORT`; port 0 takes a free one")
	return command
}

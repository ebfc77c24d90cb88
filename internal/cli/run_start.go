package cli

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// failedStartTimeout bounds the attempt to reach a store that may be the very cause.
const failedStartTimeout = 5 * time.Second

// jobStart is what is known of a job before the engine has it.
type jobStart struct {
	job         string
	dry         bool
	metricsFile string
	// handedOver is set once the engine has the job, and so records it.
	handedOver bool
}

type jobFunc func(context.Context, dreamer.Options) (dreamer.Summary, error)

func (s *jobStart) handOver(do jobFunc) jobFunc {
	return func(ctx context.Context, options dreamer.Options) (dreamer.Summary, error) {
		s.handedOver = true
		return do(ctx, options)
	}
}

// recordingFailedStart makes a job leave a record and its metrics also when it fails before the engine has it, as
// with bad settings. Both would otherwise go on saying that the last run was done.
func (a *app) recordingFailedStart(start *jobStart, describe func(), job runFunc) runFunc {
	return func(command *cobra.Command, args []string) error {
		describe()
		started := time.Now().UTC()
		err := job(command, args)
		if err == nil || start.handedOver || start.dry {
			return err
		}
		record := runs.Run{
			ID:      runs.NewID(started),
			Job:     start.job,
			Started: started,
			Ended:   time.Now().UTC(),
			Ending:  runs.Failed,
			Cause:   "it could not start: " + runs.CauseOf(err),
		}
		ctx, cancel := context.WithTimeout(command.Context(), failedStartTimeout)
		defer cancel()
		// The job's own error is the one to act on, so none of these is told.
		var state store.State
		if services, err := a.openStoreAlone(ctx); err == nil {
			defer services.Close()
			state = services.Store
			_ = saveIfStoreExists(ctx, services.Store, record)
		}
		if start.metricsFile != "" {
			_ = telemetry.WriteFile(ctx, start.metricsFile, state, record)
		}
		return err
	}
}

// openStoreAlone heeds only the store's settings, so that a fault in another does not hide it.
func (a *app) openStoreAlone(ctx context.Context) (*wire.Services, error) {
	all, err := a.variables()
	if len(all) == 0 && err != nil {
		return nil, err
	}
	own := maps.Clone(all)
	maps.DeleteFunc(own, func(name, _ string) bool { return !strings.HasPrefix(name, "QDRANT_") && name != "MEMORY_DB" })
	settings, err := config.From(own)
	if err != nil {
		return nil, err
	}
	return wire.Open(ctx, settings)
}

func saveIfStoreExists(ctx context.Context, db store.Store, record runs.Run) error {
	described, err := db.Describe(ctx)
	if err != nil || !described.Exists {
		return err
	}
	if err := db.Create(ctx, described.Dimension); err != nil {
		return err
	}
	return runs.Save(ctx, db, record)
}

// Package dreamer runs the job: it reads chat turns, has a proposer suggest memories batch by
// batch, and hands them to package writer, which decides.
//
// There are three proposers, and none is ever a fallback for another. Each sees only masked turns
// and one farmer's memories, with this run's plans laid over them.
package dreamer

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

// Errors of this package and of package writer can be told apart with [errors.Is].
var (
	// ErrInput marks bad options, settings or input. The message names the cause and the next step.
	ErrInput = fault.ErrInput
	// ErrPartial marks work that is partly done. Running again goes on from there.
	ErrPartial = fault.ErrPartial
)

// Dreamer learns into one store. It is safe for concurrent use.
type Dreamer struct {
	services *wire.Services
	writer   *writer.Writer
	recall   *recall.Engine
}

// Open reads the settings, from the environment and the env file, and connects. It creates nothing.
func Open(ctx context.Context) (*Dreamer, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, err
	}
	return connect(ctx, settings)
}

// OpenWith is [Open] with the settings given by their documented names, such as QDRANT_URL.
// It reads neither the environment nor an env file.
func OpenWith(ctx context.Context, settings map[string]string) (*Dreamer, error) {
	parsed, err := config.From(settings)
	if err != nil {
		return nil, err
	}
	return connect(ctx, parsed)
}

func connect(ctx context.Context, settings *config.Settings) (*Dreamer, error) {
	services, err := wire.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	return New(services), nil
}

// New makes a Dreamer for the packages of this module, which alone can build its argument. Programs use [Open].
func New(services *wire.Services) *Dreamer {
	return &Dreamer{services, services.Writer(), recall.New(services.Embedder, services.Settings.Limits, services.Settings.Zone)}
}

// Writer returns the writer of the same store, for plans and for a person's decisions.
func (d *Dreamer) Writer() *writer.Writer { return d.writer }

// Close releases the store.
func (d *Dreamer) Close() error { return d.services.Close() }

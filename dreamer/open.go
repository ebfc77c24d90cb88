package dreamer

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/wire"
)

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
	services.Actor = audit.SystemUser()
	return New(services), nil
}

// New makes a Dreamer for the packages of this module, which alone can build its argument. Programs use [Open].
func New(services *wire.Services) *Dreamer {
	return &Dreamer{
		engine: services.Engine(),
		recall: recall.New(services.Embedder, services.Settings.Limits, services.Settings.Zone).
			WithDormancy(services.Settings.Policy.Retention()),
		store: services.Store,
		fit:   services.Fit(),
	}
}

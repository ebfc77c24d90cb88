// Package wire builds the adapters that the settings choose. It only constructs.
package wire

import (
	"context"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant"
	"github.com/amulmemory/amul-memory/internal/store/sqlite"
)

// Services is what a command works with. It is safe for concurrent use, and tests may fill it in themselves.
type Services struct {
	Settings *config.Settings
	Store    store.Store
	Embedder embed.Embedder
	// Model is nil if none is set.
	Model *llm.Client
	Now   func() time.Time
	// Actor, unless empty, stands in the audit trail for a call whose context names nobody.
	Actor string

	fitOnce sync.Once
	fit     *fit.Checker
}

// Open creates nothing, and calls neither the embedder nor the model. A store that cannot be
// reached, or that refuses the key, is an error.
func Open(ctx context.Context, settings *config.Settings) (*Services, error) {
	opened, err := openStore(ctx, settings.Store)
	if err != nil {
		return nil, err
	}
	s := &Services{Settings: settings, Store: opened, Embedder: embed.New(settings.Embedder), Now: time.Now}
	if settings.Model.IsSet() {
		s.Model = llm.New(settings.Model)
	}
	return s, nil
}

func openStore(ctx context.Context, cfg config.Store) (store.Store, error) {
	if cfg.IsQdrant() {
		return qdrant.Open(ctx, cfg)
	}
	return sqlite.Open(cfg.Path)
}

// Close releases the store.
func (s *Services) Close() error { return s.Store.Close() }

// Fit returns the one checker of this store and embedder.
func (s *Services) Fit() *fit.Checker {
	s.fitOnce.Do(func() { s.fit = fit.New(s.Store, s.Embedder, s.Settings) })
	return s.fit
}

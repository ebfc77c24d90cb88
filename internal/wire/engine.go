package wire

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/engine/explain"
	"github.com/amulmemory/amul-memory/internal/recall"
)

// Explain says what became of some of a farmer's turns.
func (s *Services) Explain(ctx context.Context, question explain.Question) (explain.Answer, error) {
	return explain.Ask(ctx, explain.Parts{Settings: s.Settings, Store: s.Store, Writer: s.Writer(), Now: s.Now}, question)
}

// Engine returns a run engine, with a writer of its own.
func (s *Services) Engine() *engine.Engine {
	return engine.New(engine.Parts{
		Settings: s.Settings,
		Store:    s.Store,
		Model:    s.Model,
		Fit:      s.Fit(),
		Writer:   s.Writer(),
		Recall:   recall.New(s.Embedder, s.Settings.Limits, s.Settings.Zone),
		Now:      func() time.Time { return s.Now() },
	})
}

package wire

import (
	"time"

	"github.com/amulmemory/amul-memory/internal/engine"
	"github.com/amulmemory/amul-memory/internal/recall"
)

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

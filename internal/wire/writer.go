package wire

import (
	"time"

	"github.com/amulmemory/amul-memory/writer"
)

// Writer returns a writer of the store.
func (s *Services) Writer() *writer.Writer {
	return writer.New(&writer.Parts{
		Settings:  s.Settings,
		Store:     s.Store,
		Embedder:  s.Embedder,
		Model:     s.Model,
		Fit:       s.Fit(),
		Now:       func() time.Time { return s.Now() },
		OpenStore: openStore,
	})
}

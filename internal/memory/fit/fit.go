// Package fit makes sure that an embedder, an assistant and a store belong together before any is relied on.
package fit

import (
	"context"
	"fmt"
	"sync"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

// sampleSize is how many memories are asked for their embedder. Old ones may not name it.
const sampleSize = 32

const wayOut = "use the embedder that made the store, or reindex into a new one"

// Checker remembers what it has proved. It is safe for concurrent use.
type Checker struct {
	store    store.Store
	embedder embed.Embedder
	settings *config.Settings
	isCopy   bool
	probed   untilSuccess
	prepared untilSuccess
}

// New makes no call.
func New(s store.Store, e embed.Embedder, settings *config.Settings) *Checker {
	return &Checker{store: s, embedder: e, settings: settings}
}

// CheckEmbedder refuses, as [fault.ErrInput], an embedder whose vectors the store's cannot be compared with,
// and another assistant's store.
// It embeds nothing if the settings give the dimension, or the store's memories carry the embedder's name.
func (s *Checker) CheckEmbedder(ctx context.Context) error {
	_, err := s.fit(ctx)
	return err
}

// ProbeEmbedder proves with one real embedding that the embedder answers, in the size that the settings
// and the store expect. Call it before paying for a model call. It does nothing once it has succeeded.
func (s *Checker) ProbeEmbedder(ctx context.Context) error {
	return s.probed.do(func() error {
		described, err := s.store.Describe(ctx)
		if err != nil {
			return err
		}
		vector, err := s.embedder.Query(ctx, "milk")
		if err != nil {
			return err
		}
		return s.sameSize(described, len(vector))
	})
}

// Prepare readies the store for writing: it checks the embedder, then creates whatever is missing.
// It does nothing once it has succeeded.
func (s *Checker) Prepare(ctx context.Context) error {
	return s.prepared.do(func() error {
		described, err := s.fit(ctx)
		if err != nil {
			return err
		}
		dimension := described.Dimension
		if !described.Exists {
			dimension, err = s.embedder.Dimension(ctx)
			if err != nil {
				return err
			}
		}
		if err := s.store.Create(ctx, dimension); err != nil {
			return err
		}
		return s.markOwner(ctx)
	})
}

// fit is [Checker.CheckEmbedder], and returns what it learned of the store.
func (s *Checker) fit(ctx context.Context) (store.Description, error) {
	cfg := s.settings.Embedder
	if s.settings.Store.IsQdrant() && !cfg.IsSet() {
		return store.Description{}, fault.Input("QDRANT_URL is set but no embedder is; set MARQO_URL and MARQO_INDEX, " +
			"or EMBED_BASE_URL and EMBED_MODEL, or EMBED_MODEL=builtin for vectors that the reply bot cannot search")
	}
	described, err := s.store.Describe(ctx)
	if err != nil || !described.Exists {
		return described, err
	}
	if err := s.CheckOwner(ctx, described.Location); err != nil {
		return described, err
	}
	other, ours, err := s.carriedEmbedder(ctx)
	if err != nil {
		return described, err
	}
	onlyServerKnowsSize := cfg.BaseURL != "" && cfg.Dimension == 0
	switch {
	case other != "":
		return described, fault.Input("the memories in %s were embedded by %q (%d dimensions), and the settings choose %s; %s",
			described.Location, other, described.Dimension, s.describeEmbedder(ctx, !onlyServerKnowsSize), wayOut)
	case ours && onlyServerKnowsSize:
		return described, nil
	}
	dimension, err := s.embedder.Dimension(ctx)
	if err != nil {
		return described, err
	}
	return described, s.sameSize(described, dimension)
}

// carriedEmbedder reports whether a sample of the current memories names another embedder, or ours.
func (s *Checker) carriedEmbedder(ctx context.Context) (other string, ours bool, err error) {
	sample := store.Filter{NotTypes: store.InternalTypes(), CurrentOnly: true, Limit: sampleSize}
	err = s.store.Scan(ctx, sample, func(p store.Point) error {
		header, err := store.DecodeHeader(p)
		if header.EmbedModel == s.embedder.Name() {
			ours = true
		} else if header.EmbedModel != "" {
			other = header.EmbedModel
		}
		return err
	})
	return other, ours, err
}

func (s *Checker) describeEmbedder(ctx context.Context, withSize bool) string {
	if withSize {
		if dimension, err := s.embedder.Dimension(ctx); err == nil {
			return fmt.Sprintf("%q (%d dimensions)", s.embedder.Name(), dimension)
		}
	}
	return fmt.Sprintf("%q", s.embedder.Name())
}

func (s *Checker) sameSize(described store.Description, dimension int) error {
	if described.Exists && described.Dimension != dimension {
		return fault.Input("%s holds %d-dimension vectors, and the embedder %q gives %d; %s",
			described.Location, described.Dimension, s.embedder.Name(), dimension, wayOut)
	}
	return nil
}

// untilSuccess is a [sync.Once] that tries again after a failure.
type untilSuccess struct {
	mu   sync.Mutex
	done bool
}

func (u *untilSuccess) do(try func() error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.done {
		return nil
	}
	err := try()
	u.done = err == nil
	return err
}

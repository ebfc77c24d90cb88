// Package wire builds the adapters that the settings choose, and checks that they fit together.
package wire

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/llm"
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

	probed, prepared untilSuccess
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

var processKey = sync.OnceValue(rand.Text)

// Pseudonym stands for a farmer in logs, metrics and traces. The hash is keyed, because there are few
// enough phone numbers to try them all. Without MEMORY_PSEUDONYM_KEY it holds for this process only.
func (s *Services) Pseudonym(farmer string) string {
	key := s.Settings.Memory.PseudonymKey.Reveal()
	if key == "" {
		key = processKey()
	}
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(farmer))
	return "f-" + hex.EncodeToString(mac.Sum(nil)[:8])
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

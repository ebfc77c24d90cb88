package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// inScratchStore calls work with the given model, embedder and limits over an empty SQLite store, which
// it removes afterwards. The configured store is never opened, and a rollout's allowlist does not apply.
func inScratchStore(ctx context.Context, settings *config.Settings, work func(*wire.Services) error) (err error) {
	folder, err := os.MkdirTemp("", "dreamer-scratch-")
	if err != nil {
		return fmt.Errorf("make a scratch store: %w; check TMPDIR", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	scratch := *settings
	scratch.Store = config.Store{Path: filepath.Join(folder, "scratch.db")}
	scratch.Schedule = config.Schedule{}
	services, err := wire.Open(ctx, &scratch)
	if err != nil {
		return err
	}
	return errors.Join(work(services), services.Close())
}

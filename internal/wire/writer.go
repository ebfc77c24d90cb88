package wire

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer"
)

// Writer returns a writer of the store.
func (s *Services) Writer() *writer.Writer {
	return writer.New(&writer.Parts{
		Limits:        s.Settings.Limits,
		Zone:          s.Settings.Zone,
		Profile:       s.Settings.Profile,
		Policy:        s.Settings.Policy,
		Store:         s.Store,
		Embedder:      s.Embedder,
		Fit:           s.Fit(),
		Model:         s.Model,
		ContextTokens: s.Settings.Model.ContextTokens,
		Now:           func() time.Time { return s.Now() },
		Actor:         s.Actor,
		OpenCopy:      s.openCopy,
	})
}

// openCopy opens the target of a reindex.
func (s *Services) openCopy(ctx context.Context, to string) (store.Store, *fit.Checker, error) {
	beside, err := storeBeside(s.Settings.Store, to)
	if err != nil {
		return nil, nil, err
	}
	opened, err := openStore(ctx, beside)
	if err != nil {
		return nil, nil, fmt.Errorf("--to: %w", err)
	}
	settings := *s.Settings
	settings.Store = beside
	return opened, fit.New(opened, s.Embedder, &settings).ForCopy(), nil
}

var (
	namedLikeAFile = regexp.MustCompile(`(?i)\.(db|sqlite3?)$`)
	sqliteSideFile = regexp.MustCompile(`(?i)-(wal|shm|journal)$`)
)

// storeBeside returns the settings of the store of the same sort that to names.
func storeBeside(own config.Store, to string) (config.Store, error) {
	next := own
	same := false
	if own.IsQdrant() {
		if _, err := config.From(map[string]string{"QDRANT_URL": own.QdrantURL, "QDRANT_COLLECTION": to}); err != nil {
			return next, fmt.Errorf("--to must be fit for QDRANT_COLLECTION: %w", err)
		}
		switch {
		case namedLikeAFile.MatchString(to):
			return next, fault.Input(
				"with QDRANT_URL set, --to names a collection; to move the memories into a file, use export and import",
			)
		case strings.HasSuffix(to, config.StateSuffix), to+config.StateSuffix == own.Collection:
			return next, fault.Input(
				"a collection whose name ends in %s holds the bookkeeping of another; give --to another name",
				config.StateSuffix,
			)
		}
		next.Collection = to
		same = to == own.Collection
	} else {
		if sqliteSideFile.MatchString(to) {
			return next, fault.Input("SQLite keeps such names for its own files; give --to another")
		}
		ownFile, _ := os.Stat(own.Path)
		toFile, _ := os.Stat(to) // a file that is not there is not the same
		next.Path = to
		same = os.SameFile(ownFile, toFile)
	}
	if same {
		return next, fault.Input(
			"--to names the store itself; give a new name, or leave --to out to give old entries their chunks in place",
		)
	}
	return next, nil
}

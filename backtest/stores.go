package backtest

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// claimedStore is saved once a store is seen not to exist, and before it is made. So a kill in
// between leaves an empty store that the experiment knows for its own.
type claimedStore struct {
	// Name is that of a collection, or of a file in the folder.
	Name string `json:"name"`
	// Made is set once the store carries the experiment's mark.
	Made bool `json:"made"`
}

var (
	// ownerKey finds the mark, which holds the experiment's id.
	ownerKey       = store.Key{Kind: "backtest", Name: "owner"}
	collectionName = regexp.MustCompile(`^[\w.-]{1,150}$`)
	notInSlug      = regexp.MustCompile(`[^a-z0-9]+`)
)

const maxSlug = 40

func usesQdrant(s *config.Settings) bool { return s.Store.IsQdrant() && s.Backtest.Collection != "" }

func checkCollection(s *config.Settings) error {
	switch name := s.Backtest.Collection; {
	case !usesQdrant(s):
	case isProduction(s, name):
		return fault.Input("BACKTEST_COLLECTION is %q, the production collection; give it a name of its own, such as backtest",
			name)
	case !collectionName.MatchString(name):
		return fault.Input("BACKTEST_COLLECTION must be at most 150 letters, digits, dots, hyphens and underscores")
	}
	return nil
}

func isProduction(s *config.Settings, collection string) bool {
	return strings.EqualFold(strings.TrimSuffix(collection, config.StateSuffix), s.Store.Collection)
}

func (e *experiment) start(ctx context.Context) error {
	if e.config.Stores[pairs.Memory].Made && e.dir.Has(snapshotFile(pairs.Memory)) {
		return nil
	}
	if e.settings.Store.IsQdrant() && !usesQdrant(e.settings) {
		e.options.Log.Info("BACKTEST_COLLECTION is not set, so the experiment's store is a SQLite file in its folder")
	}
	services, err := e.openStore(ctx, pairs.Memory, "")
	if err != nil {
		return err
	}
	return services.Close()
}

// openStore opens an arm's own store, and makes it the first time. model, unless empty, replaces DREAMER_MODEL.
func (e *experiment) openStore(ctx context.Context, side pairs.Side, model string) (*wire.Services, error) {
	settings, err := e.settingsOf(side)
	if err != nil {
		return nil, err
	}
	name := string(side) + ".db"
	settings.Schedule = config.Schedule{} // a rollout's allowlist must not thin the cohort
	if model != "" {
		settings.Model.Name = model
	}
	if usesQdrant(e.settings) {
		slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(e.config.Experiment.Name), "_"), "_")
		slug = slug[:min(len(slug), maxSlug)]
		name = strings.Join([]string{settings.Backtest.Collection, slug, e.config.ID, string(side)}, "_")
		if isProduction(e.settings, name) {
			return nil, fault.Input("QDRANT_COLLECTION names this experiment's collection, so it may be in production use; " +
				"point it elsewhere")
		}
		settings.Store.Collection = name
	} else {
		settings.Store = config.Store{Path: e.dir.Path(name)}
		if file, err := os.Lstat(settings.Store.Path); err == nil && !file.Mode().IsRegular() {
			return nil, notOurStore(name)
		}
	}
	services, err := wire.Open(ctx, &settings)
	if err != nil {
		return nil, err
	}
	if err := e.ownStore(ctx, services, side, name); err != nil {
		return nil, errors.Join(err, services.Close())
	}
	return services, nil
}

func (e *experiment) ownStore(ctx context.Context, services *wire.Services, side pairs.Side, name string) error {
	described, err := services.Store.Describe(ctx)
	if err != nil {
		return err
	}
	owner, marked, err := store.Lookup[string](ctx, services.Store, ownerKey)
	if err != nil {
		return err
	}
	claim, claimed := e.config.Stores[side]
	switch {
	case claim.Made && !described.Exists:
		return fault.Input("the experiment's store %s is gone; restore it, or begin again in a new folder", name)
	case marked && owner != e.config.ID, !marked && claim.Made, !claimed && described.Exists:
		return notOurStore(name)
	case claim.Made:
		return nil
	case !marked:
		if err := e.makeStore(ctx, services, side, name); err != nil {
			return err
		}
	}
	e.config.Stores[side] = claimedStore{Name: name, Made: true}
	e.options.Log.Info("started", "store", name)
	return e.saveConfig()
}

func (e *experiment) makeStore(ctx context.Context, services *wire.Services, side pairs.Side, name string) error {
	if err := services.Store.Scan(ctx, store.Filter{Limit: 1}, func(store.Point) error { return notOurStore(name) }); err != nil {
		return err
	}
	if err := services.Store.ScanRecords(ctx, "", "", func(store.Record) error { return notOurStore(name) }); err != nil {
		return err
	}
	if err := services.Fit().CheckEmbedder(ctx); err != nil {
		return err
	}
	e.config.Stores[side] = claimedStore{Name: name}
	if err := e.pin(storeSettings, embedderSettings); err != nil {
		return err
	}
	if err := services.Fit().Prepare(ctx); err != nil {
		return err
	}
	mark, err := store.NewRecord(ownerKey, e.config.ID)
	if err != nil {
		return err
	}
	return services.Store.PutRecords(ctx, []store.Record{mark})
}

func notOurStore(name string) error {
	return fault.Input("the store %s was not created by this experiment, so it is left alone; move it away, "+
		"or begin again in a new folder", name)
}

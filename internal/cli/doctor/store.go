package doctor

import (
	"context"
	"strings"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant"
	"github.com/amulmemory/amul-memory/internal/wire"
)

const fitCheck = "embedder fits"

func (e *examination) store(ctx context.Context) []Finding {
	address := "MEMORY_DB"
	if e.settings.Store.IsQdrant() {
		address = "QDRANT_URL"
	}
	failed := func(err error) []Finding {
		skipped := Finding{Check: fitCheck, Status: Skipped, Detail: "the store cannot be read"}
		return []Finding{failure(connection, err, address), skipped}
	}
	services, err := wire.Open(ctx, e.settings)
	if err != nil {
		return failed(err)
	}
	defer services.Close()
	described, err := describe(ctx, services.Store)
	if err != nil {
		return failed(err)
	}
	findings := []Finding{ok(connection, "%s holds %d-dimension vectors", described.Location, described.Dimension)}
	if !described.Exists {
		findings[0].Detail = described.Location + " does not exist yet; the first run creates it"
	}
	if server, isQdrant := services.Store.(*qdrant.Store); isQdrant {
		findings = append(findings, qdrantVersion(ctx, server))
	}
	if aligner, can := services.Store.(store.Aligner); can {
		findings = append(findings, layout(ctx, aligner, address)...)
	}
	return append(findings, e.fit(ctx, services))
}

// layout says nothing of a store that is laid out as a new one.
func layout(ctx context.Context, db store.Aligner, address string) []Finding {
	const check = "layout"
	differences, err := db.Differences(ctx)
	if err != nil {
		return []Finding{failure(check, err, address)}
	}
	if len(differences) == 0 {
		return nil
	}
	return []Finding{{Check: check, Status: Warning, Detail: strings.Join(differences, "; "), Next: "run dreamer reindex"}}
}

// describe also reads a point and a record, since a key may be good for one collection and not for its twin.
func describe(ctx context.Context, db store.Store) (store.Description, error) {
	described, err := db.Describe(ctx)
	if err != nil {
		return described, err
	}
	if err := db.Scan(ctx, store.Filter{Limit: 1}, func(store.Point) error { return nil }); err != nil {
		return described, err
	}
	_, err = db.Records(ctx, []store.Key{{Kind: "doctor"}})
	return described, err
}

func (e *examination) fit(ctx context.Context, services *wire.Services) Finding {
	if e.probe == nil {
		return Finding{Check: fitCheck, Status: Skipped, Detail: "the embedder's settings are wrong"}
	}
	if _, err := e.probe(); err != nil {
		return Finding{Check: fitCheck, Status: Skipped, Detail: "the embedder does not work"}
	}
	services.Embedder = e.embedder
	for _, check := range []func(context.Context) error{services.Fit().CheckEmbedder, services.Fit().ProbeEmbedder} {
		if err := check(ctx); err != nil {
			return failure(fitCheck, err, e.embedderAddress())
		}
	}
	if e.settings.Store.IsQdrant() && e.settings.Embedder.Model == config.BuiltinEmbedder {
		return Finding{Check: fitCheck, Status: Warning, Detail: "the reply bot cannot search the built-in embedder's vectors",
			Next: "for a collection that the bot reads, set MARQO_URL and MARQO_INDEX as the bot has them"}
	}
	return ok(fitCheck, "the store takes the vectors of %s", e.embedder.Name())
}

func qdrantVersion(ctx context.Context, server *qdrant.Store) Finding {
	const check = "version"
	version, err := server.Version(ctx)
	switch {
	case err != nil:
		found := failure(check, err, "QDRANT_URL")
		found.Status = Failed // no setting mends an old server
		return found
	case version == "":
		return Finding{Check: check, Status: Warning, Detail: "the server does not tell its version",
			Next: "make sure that it is " + qdrant.OldestWritable() + " or later: " +
				"on an older one, two runs could write one farmer at once"}
	case !qdrant.FencesDeleted(version):
		return Finding{
			Check:  check,
			Status: Warning,
			Detail: "Qdrant " + version + " cannot stop a late write from bringing back a point that another program deleted",
			Next:   "upgrade it to 1.17 or later; until then, remove memories only with dreamer erase and forget",
		}
	}
	return ok(check, "Qdrant %s", version)
}

package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/wire"
)

const fitCheck = "embedder fits"

func (e *examination) store(ctx context.Context) []Finding {
	cfg, address := e.settings.Store, "MEMORY_DB"
	if cfg.IsQdrant() {
		address = "QDRANT_URL"
	}
	failed := func(err error) []Finding {
		return []Finding{failure(connection, err, address), {Check: fitCheck, Status: Skipped, Detail: "the store cannot be read"}}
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
	if cfg.IsQdrant() {
		findings = append(findings, qdrantVersion(ctx, cfg))
	}
	return append(findings, e.fit(ctx, services))
}

// describe also reads a point and a record, since a key may be good for one collection and not for its twin.
func describe(ctx context.Context, db store.Store) (store.Description, error) {
	described, err := db.Describe(ctx)
	if err == nil {
		err = db.Scan(ctx, store.Filter{Limit: 1}, func(store.Point) error { return nil })
	}
	if err == nil {
		_, err = db.Records(ctx, []store.Key{{Kind: "doctor"}})
	}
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
	for _, check := range []func(context.Context) error{services.CheckEmbedder, services.ProbeEmbedder} {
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

// oldestWritable is the first Qdrant with conditional writes, which leases need.
var oldestWritable = []int{1, 15, 4}

func qdrantVersion(ctx context.Context, cfg config.Store) Finding {
	const check = "version"
	v := make([]int, 3)
	if _, err := fmt.Sscanf(strings.TrimPrefix(askVersion(ctx, cfg), "v"), "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return Finding{Check: check, Status: Warning, Detail: "the server does not tell its version at QDRANT_URL",
			Next: "make sure that it is 1.15.4 or later: on an older one, two runs could write one farmer at once"}
	}
	found := ok(check, "Qdrant %d.%d.%d", v[0], v[1], v[2])
	if slices.Compare(v, oldestWritable) < 0 {
		found.Status, found.Detail = Failed, found.Detail+" has no conditional writes, so it can only be read"
		found.Next = "upgrade it to 1.17 or later (at least 1.15.4)"
	}
	return found
}

// askVersion gives "" for any failure: the server has just answered, so a gateway must be hiding the route.
func askVersion(ctx context.Context, cfg config.Store) string {
	const wait = 5 * time.Second
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(cfg.QdrantURL, "/")+"/", nil)
	if err != nil {
		return ""
	}
	if key := cfg.QdrantAPIKey.Reveal(); key != "" {
		req.Header.Set("Api-Key", key)
	}
	resp, err := (&retry.Client{Policy: retry.Policy{Tries: 1, Timeout: wait, Deadline: wait}, MaxReply: 1 << 20}).Do(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	var about struct{ Version string }
	_ = json.NewDecoder(resp.Body).Decode(&about)
	return about.Version
}

//go:debug x509usefallbackroots=1

package qdrant

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

func TestMain(m *testing.M) {
	if !strings.HasPrefix(os.Getenv("QDRANT_TEST_URL"), "https:") {
		trustDouble()
	}
	os.Exit(m.Run())
}

// trustDouble makes the certificate of package httptest the only root.
func trustDouble() {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	x509.SetFallbackRoots(roots)
}

var quickPolicy = retry.Policy{Tries: 4, FirstWait: time.Millisecond, Timeout: 20 * time.Second, Deadline: 45 * time.Second}

func overBoth(t *testing.T, test func(t *testing.T, grpc bool)) {
	t.Run("rest", func(t *testing.T) { test(t, false) })
	t.Run("grpc", func(t *testing.T) { test(t, true) })
}

// target gives the settings of a store that does not exist yet. On a real server only the keys and
// strict mode of the options count, and strict mode only after enforce.
type target func(*testing.T, qdranttest.Options) config.Store

// everywhere runs test over both transports, against the double and against QDRANT_TEST_URL.
func everywhere(t *testing.T, test func(*testing.T, target)) {
	overBoth(t, func(t *testing.T, grpc bool) {
		t.Run("double", func(t *testing.T) {
			test(t, func(t *testing.T, options qdranttest.Options) config.Store {
				return settings(t, qdranttest.NewWith(t, options).Vars(grpc))
			})
		})
		t.Run("real", func(t *testing.T) {
			vars := map[string]string{
				"QDRANT_URL":     fromEnv(t, "QDRANT_TEST_URL"),
				"QDRANT_API_KEY": os.Getenv("QDRANT_TEST_API_KEY"),
			}
			if grpc {
				vars["QDRANT_GRPC_PORT"] = fromEnv(t, "QDRANT_TEST_GRPC_PORT")
			}
			test(t, func(t *testing.T, options qdranttest.Options) config.Store {
				if options.ReadOnlyKey != "" {
					fromEnv(t, "QDRANT_TEST_READ_ONLY_KEY")
				}
				vars["QDRANT_COLLECTION"] = scratchPrefix + uuid.NewString()
				cfg := settings(t, vars)
				owner := opened(t, cfg)
				t.Cleanup(func() { must(t, owner.Drop(context.Background())) })
				return cfg
			})
		})
	})
}

const scratchPrefix = "dreamer_test_"

func isReal(cfg config.Store) bool { return strings.HasPrefix(cfg.Collection, scratchPrefix) }

func fromEnv(t *testing.T, name string) string {
	if os.Getenv(name) == "" {
		t.Skipf("needs a real Qdrant: set %s", name)
	}
	return os.Getenv(name)
}

// enforce switches strict mode on for a real collection. The double has it from its options.
func enforce(t *testing.T, cfg config.Store, collection string, strict qdranttest.Strict) {
	if isReal(cfg) {
		raw(t, cfg, http.MethodPatch, collectionPath(collection), fmt.Sprintf(`{"strict_mode_config": {"enabled": true,
			"unindexed_filtering_retrieve": %[1]t, "unindexed_filtering_update": %[1]t,
			"max_query_limit": %d, "upsert_max_batchsize": %d, "condition_max_size": %d}}`,
			!strict.RequireIndexes, cmp.Or(strict.MaxLimit, 1e6), cmp.Or(strict.MaxBatch, 1e6),
			cmp.Or(strict.MaxConditionSize, 1e6)))
	}
}

// raw does over REST what another program would.
func raw(t *testing.T, cfg config.Store, method, path, body string) []byte {
	t.Helper()
	var fields object
	if body != "" {
		decoder := json.NewDecoder(strings.NewReader(body))
		decoder.UseNumber()
		must(t, decoder.Decode(&fields))
	}
	answer, err := newREST(cfg.QdrantURL, cfg.QdrantAPIKey, quickPolicy).send(t.Context(), method, path, fields)
	must(t, err)
	return answer
}

func settings(t *testing.T, vars map[string]string) config.Store {
	t.Helper()
	s, err := config.From(vars)
	must(t, err)
	return s.Store
}

func opened(t *testing.T, cfg config.Store) *Store {
	t.Helper()
	policy := quickPolicy
	if isReal(cfg) {
		policy = requestPolicy
	}
	s, err := open(t.Context(), cfg, policy)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func created(t *testing.T, cfg config.Store) *Store {
	t.Helper()
	s := opened(t, cfg)
	must(t, s.Create(t.Context(), 2))
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fails wants an error of that kind, unless kind is nil, that holds all the words.
func fails(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got error %v, want %v with %q", err, kind, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %q lacks %q", err, word)
		}
	}
}

func numbered(count int, payload string) (points []store.Point, ids []string) {
	for i := range count {
		ids = append(ids, fmt.Sprint(i+1))
		points = append(points, store.Point{ID: ids[i], Payload: json.RawMessage(payload)})
	}
	return points, ids
}

func scanned(t *testing.T, s *Store, filter store.Filter) (ids []string) {
	t.Helper()
	must(t, s.Scan(t.Context(), filter, func(p store.Point) error {
		ids = append(ids, p.ID)
		return nil
	}))
	return ids
}

var leaseKey = store.Key{Kind: "lease", Farmer: "f"}

func lease(token string) store.Record {
	return store.Record{Key: leaseKey, Data: json.RawMessage(`{}`), Token: token}
}

func swaps(t *testing.T, s *Store, old, next string, want bool) {
	t.Helper()
	if got, err := s.Swap(t.Context(), old, lease(next)); got != want || err != nil {
		t.Fatalf("Swap(%q, %q) = %t, %v; want %t", old, next, got, err, want)
	}
}

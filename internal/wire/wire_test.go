package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

type vars = map[string]string

func open(t *testing.T, groups ...vars) *Services {
	t.Helper()
	all := vars{"MEMORY_DB": filepath.Join(t.TempDir(), "dreamer.db")}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	settings, err := config.From(all)
	must(t, err)
	s, err := Open(t.Context(), settings)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an input error with %q", err, part)
		}
	}
}

// embedder is a server whose model "e5" gives 3-dimension vectors.
type embedder struct {
	vars     vars
	calls    atomic.Int32
	refusing atomic.Bool
}

func newEmbedder(t *testing.T) *embedder {
	e := &embedder{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if e.calls.Add(1); e.refusing.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = fmt.Fprint(w, `{"data":[{"embedding":[1,2,3]}]}`)
	}))
	t.Cleanup(server.Close)
	e.vars = vars{"EMBED_BASE_URL": server.URL, "EMBED_MODEL": "e5"}
	return e
}

func fill(t *testing.T, s *Services, dimension int, payloads ...string) {
	t.Helper()
	must(t, s.Store.Create(t.Context(), dimension))
	for i, payload := range payloads {
		must(t, s.Store.Mutator().Put(t.Context(), []store.Point{{ID: fmt.Sprint(i), Payload: json.RawMessage(payload)}}))
	}
}

func TestOnlyPrepareCreates(t *testing.T) {
	for name, place := range map[string]vars{"sqlite": nil, "rest": qdranttest.New(t).Vars(false),
		"grpc": qdranttest.New(t).Vars(true)} {
		t.Run(name, func(t *testing.T) {
			e, ctx := newEmbedder(t), t.Context()
			s := open(t, place, e.vars)
			must(t, s.Fit().CheckEmbedder(ctx))
			if e.calls.Load() != 0 || s.Model != nil {
				t.Errorf("%d embedding calls, and the model is %v", e.calls.Load(), s.Model)
			}
			must(t, errors.Join(s.Fit().ProbeEmbedder(ctx), s.Fit().ProbeEmbedder(ctx)))
			_, statErr := os.Stat(s.Settings.Store.Path)
			if described, err := s.Store.Describe(ctx); err != nil || described.Exists || statErr == nil {
				t.Errorf("before Prepare: %+v, %v, %v", described, err, statErr)
			}
			var group errgroup.Group
			for range 4 {
				group.Go(func() error { return s.Fit().Prepare(ctx) })
			}
			must(t, group.Wait())
			if described, err := s.Store.Describe(ctx); err != nil || described.Dimension != 3 || e.calls.Load() != 1 {
				t.Errorf("after Prepare: %+v, %v, %d embedding calls", described, err, e.calls.Load())
			}
		})
	}
}

func TestPrepareTriesAgainAfterAFailure(t *testing.T) {
	e := newEmbedder(t)
	s := open(t, e.vars)
	e.refusing.Store(true)
	wantRefusal(t, s.Fit().Prepare(t.Context()), "EMBED_API_KEY")
	wantRefusal(t, s.Fit().ProbeEmbedder(t.Context()), "EMBED_API_KEY")
	e.refusing.Store(false)
	must(t, errors.Join(s.Fit().Prepare(t.Context()), s.Fit().ProbeEmbedder(t.Context())))
	if described, err := s.Store.Describe(t.Context()); err != nil || !described.Exists {
		t.Errorf("got %+v and %v", described, err)
	}
}

func TestEmbedderMustFitTheStore(t *testing.T) {
	const ours, theirs = `{"type":"memory","embed_model":"openai:e5"}`, `{"type":"episode","embed_model":"marqo:vet/doc-query"}`
	for name, c := range map[string]struct {
		embedDim  string
		dimension int
		payloads  []string
		calls     int32
		refusal   []string
	}{
		"the store carries its name": {"", 3, []string{`{}`, ours}, 0, nil},
		"the settings give the size": {"3", 3, nil, 0, nil},
		"old entries name none":      {"", 3, []string{`{}`}, 1, nil},
		"another name, retired":      {"", 3, []string{ours, `{"embed_model":"old","superseded_at":"2026-01-01"}`}, 0, nil},
		"another name":               {"", 3, []string{ours, theirs}, 0, []string{"marqo:vet/doc-query", "openai:e5"}},
		"another name and size": {"3", 1024, []string{theirs}, 0,
			[]string{`doc-query" (1024 dimensions)`, `e5" (3 dimensions)`}},
		"another size, by the server": {"", 8, nil, 1, []string{"holds 8-dimension", "gives 3"}},
		"another size, by settings":   {"5", 3, []string{ours}, 0, []string{"holds 3-dimension", "gives 5"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEmbedder(t)
			s := open(t, e.vars, vars{"EMBED_DIM": c.embedDim})
			fill(t, s, c.dimension, c.payloads...)
			for _, err := range []error{s.Fit().CheckEmbedder(t.Context()), s.Fit().Prepare(t.Context())} {
				if wantRefusal(t, err, c.refusal...); c.refusal == nil {
					must(t, err)
				}
			}
			if e.calls.Load() != c.calls {
				t.Errorf("%d embedding calls, want %d", e.calls.Load(), c.calls)
			}
		})
	}
}

func TestProbeFindsWhatTheCheckTakesOnTrust(t *testing.T) {
	swapped := open(t, newEmbedder(t).vars)
	fill(t, swapped, 8, `{"embed_model":"openai:e5"}`)
	misconfigured := open(t, newEmbedder(t).vars, vars{"EMBED_DIM": "8"})
	for _, s := range []*Services{swapped, misconfigured} {
		must(t, s.Fit().CheckEmbedder(t.Context()))
		wantRefusal(t, s.Fit().ProbeEmbedder(t.Context()), " 8", "gives 3")
	}
}

func TestQdrantGetsTheBuiltinEmbedderOnlyOnRequest(t *testing.T) {
	place := qdranttest.New(t).Vars(false)
	wantRefusal(t, open(t, place).Fit().Prepare(t.Context()), "MARQO_URL", "EMBED_MODEL=builtin")
	must(t, open(t, place, vars{"EMBED_MODEL": "builtin"}).Fit().Prepare(t.Context()))
}

func TestPseudonym(t *testing.T) {
	const farmer = "9000000001"
	keyed, unkeyed := open(t, vars{"MEMORY_PSEUDONYM_KEY": "key"}), open(t)
	if got := keyed.Settings.Pseudonym(farmer); got != "f-d84af2ef04f3a6fd" {
		t.Errorf("got %s, want the start of HMAC-SHA256", got)
	}
	got := unkeyed.Settings.Pseudonym(farmer)
	if got != open(t).Settings.Pseudonym(farmer) || got == keyed.Settings.Pseudonym(farmer) ||
		got == unkeyed.Settings.Pseudonym("9000000002") {
		t.Errorf("%s does not stand for one farmer under one key", got)
	}
}

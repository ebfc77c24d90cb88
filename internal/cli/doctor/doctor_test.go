package doctor

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

type vars = map[string]string

func joined(groups ...vars) vars {
	all := vars{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// answering wants the given key, and repeats a wrong one, as some servers do.
func answering(t *testing.T, method, key, body string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		given := password + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case r.Method != method:
			t.Errorf("got %s %s", r.Method, r.URL)
		case !strings.HasPrefix(given, key):
			http.Error(w, "no such key: "+given, http.StatusUnauthorized)
		default:
			fmt.Fprint(w, body)
		}
	})
}

func model(t *testing.T, answer llmtest.Answer) vars {
	return llmtest.New(t, func(llmtest.Request) llmtest.Answer { return answer }).Vars()
}

func healthy(t *testing.T) (vars, *qdranttest.Server) {
	qdrant := qdranttest.NewWith(t, qdranttest.Options{Key: "secret-qdrant"})
	at := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	turn := langfusetest.FromTurn(
		schema.Turn{ID: "a", Farmer: "9000000001", Session: "s", Time: at, User: "My cow is ill", Assistant: "I see."},
	)
	return joined(qdrant.Vars(false), llmtest.New(t, capable(nil)).Vars(),
		langfusetest.New(t, langfusetest.V3, turn, langfusetest.Trace{ID: "b", Name: "suggestions", Time: at}).Vars(),
		vars{
			"EMBED_BASE_URL":              answering(t, http.MethodPost, "secret-embed", `{"data":[{"embedding":[1,2,3]}]}`),
			"EMBED_MODEL":                 "e5",
			"EMBED_API_KEY":               "secret-embed",
			"DREAMER_LANGFUSE_BASE_URL":   answering(t, http.MethodGet, "secret-tracing", `{"data":[{"name":"dreams"}]}`),
			"DREAMER_LANGFUSE_PUBLIC_KEY": "secret-public",
			"DREAMER_LANGFUSE_SECRET_KEY": "secret-tracing",
		}), qdrant
}

// expect checks findings, named "group/check", for a status and some words. Any other must be in order.
func expect(t *testing.T, findings []Finding, want vars) {
	t.Helper()
	want = maps.Clone(want)
	for _, f := range findings {
		name, said := f.Group+"/"+f.Check, fmt.Sprint(f.Detail, " Next: ", f.Next)
		status, words, _ := strings.Cut(want[name], ": ")
		if fine := f.Status == OK || f.Status == Off || f.Status == Skipped; fine != (f.Next == "") || (status == "" && !fine) ||
			(status != "" && status != string(f.Status)) || !strings.Contains(said, words) || strings.Contains(said, "secret-") {
			t.Errorf("got %+v, want %q", f, want[name])
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("missing %v in %+v", want, findings)
	}
}

func create(t *testing.T, v vars, dimension int) {
	t.Helper()
	settings, err := config.From(v)
	if err != nil {
		t.Fatal(err)
	}
	services, err := wire.Open(t.Context(), settings)
	if err == nil {
		err = errors.Join(services.Store.Create(t.Context(), dimension), services.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestHealthyServicesAreOnlyRead(t *testing.T) {
	for _, grpc := range []bool{false, true} {
		v, qdrant := healthy(t)
		v = joined(v, qdrant.Vars(grpc))
		findings := Examine(t.Context(), v, nil, DefaultWait)
		expect(t, findings, vars{
			"store/connection":    "ok: does not exist yet",
			"store/version":       "ok: 1.18.3",
			"store/embedder fits": "ok",
			"embedder/connection": "ok: 3 dimensions",
			"model/tool call":     "ok",
			"model/judge":         "ok",
			"source/turns":        "ok: 2 traces: 1 turn, 1 other names",
			"tracing/connection":  "ok: dreams",
			"memory/settings":     "ok",
		})
		if err := Verdict(findings); err != nil || qdrant.Writes() > 0 || len(qdrant.CollectionNames()) > 0 {
			t.Errorf("%v, %d writes, collections %v", err, qdrant.Writes(), qdrant.CollectionNames())
		}
		create(t, v, 3)
		writes := qdrant.Writes()
		expect(t, Examine(t.Context(), v, nil, DefaultWait), vars{"store/connection": "ok: 3-dimension"})
		if qdrant.Writes() != writes {
			t.Error("an existing collection was written to")
		}
	}
}

func TestABareMachineIsInOrderAndStaysAsItWas(t *testing.T) {
	dir := t.TempDir()
	v := vars{"MEMORY_DB": filepath.Join(dir, "dreamer.db")}
	findings := Examine(t.Context(), v, nil, DefaultWait)
	expect(
		t,
		findings,
		vars{
			"embedder/settings":   "off",
			"model/settings":      "off",
			"source/settings":     "off",
			"tracing/settings":    "off",
			"store/embedder fits": "ok",
		},
	)
	if files, _ := os.ReadDir(dir); len(files) > 0 || Verdict(findings) != nil {
		t.Errorf("files %v, verdict %v", files, Verdict(findings))
	}
	create(t, v, 7)
	before, _ := os.ReadFile(v["MEMORY_DB"])
	expect(
		t,
		Examine(t.Context(), v, nil, DefaultWait),
		vars{"store/embedder fits": "wrong: Next: use the embedder that made the store"},
	)
	after, _ := os.ReadFile(v["MEMORY_DB"])
	if files, _ := os.ReadDir(dir); len(files) != 1 || !bytes.Equal(before, after) {
		t.Errorf("the store changed; files %v", files)
	}
}

func TestFaults(t *testing.T) {
	noEmbedder := vars{"EMBED_BASE_URL": "", "EMBED_MODEL": "", "EMBED_API_KEY": ""}
	for name, c := range map[string]struct{ change, want vars }{
		"broken groups hide no other": {
			vars{"DREAMER_MODEL": "", "EMBED_DIM": "many", "MEMORY_TIMEZONE": "Anand", "DREAMER_LANGFUSE_SECRET_KEY": ""},
			vars{
				"model/settings": "wrong: DREAMER_MODEL", "embedder/settings": "wrong: EMBED_DIM",
				"memory/settings":  "wrong: MEMORY_TIMEZONE",
				"tracing/settings": "wrong: set DREAMER_LANGFUSE_SECRET_KEY too", "store/version": "ok",
				"store/embedder fits": "skipped", "source/turns": "ok",
			},
		},
		"refused keys": {
			joined(model(t, llmtest.Answer{Status: http.StatusUnauthorized, Text: "secret-bad"}), vars{
				"QDRANT_API_KEY": "secret-bad", "EMBED_API_KEY": "secret-bad", "LANGFUSE_SECRET_KEY": "secret-bad",
				"DREAMER_LANGFUSE_SECRET_KEY": "secret-bad",
			}),
			vars{
				"store/connection": "wrong: QDRANT_API_KEY", "embedder/connection": "wrong: EMBED_API_KEY",
				"model/connection":   "wrong: (401) Next: check DREAMER_API_KEY",
				"source/connection":  "wrong: Next: check LANGFUSE_PUBLIC_KEY",
				"tracing/connection": "wrong: Next: check DREAMER_LANGFUSE_PUBLIC_KEY",
			},
		},
		"a key in another setting": {vars{"MEMORY_TIMEZONE": "secret-qdrant"}, vars{"memory/settings": "wrong: [hidden]"}},
		"another size": {
			vars{"EMBED_DIM": "8"},
			vars{"embedder/connection": "wrong: EMBED_DIM", "store/embedder fits": "skipped"},
		},
		"Qdrant with no embedder": {noEmbedder, vars{"store/embedder fits": "wrong: MARQO_URL"}},
		"Qdrant with the built-in": {
			joined(noEmbedder, vars{"EMBED_MODEL": "builtin"}),
			vars{"store/embedder fits": "warning: reply bot"},
		},
		"an old Qdrant": {
			qdranttest.NewWith(t, qdranttest.Options{Version: "1.15.3"}).Vars(false),
			vars{"store/version": "failed: upgrade"},
		},
		"a hidden version": {
			qdranttest.NewWith(t, qdranttest.Options{HideVersion: true}).Vars(false),
			vars{"store/version": "warning: 1.15.4"},
		},
		"a model that only talks": {
			model(t, llmtest.Answer{Text: "Congratulations!"}),
			vars{"model/connection": "ok", "model/tool call": "failed: --pipeline", "model/propose": "failed: malformed"},
		},
		"a model that is down": {
			model(t, llmtest.Answer{Status: http.StatusBadGateway}),
			vars{"model/connection": "failed: DREAMER_BASE_URL"},
		},
		"a missing mapping": {
			vars{"LANGFUSE_MAPPING": filepath.Join(t.TempDir(), "none.json")},
			vars{"source/rules": "wrong: LANGFUSE_MAPPING"},
		},
		"no turns": {
			langfusetest.New(t, langfusetest.V4, langfusetest.Trace{ID: "b", Name: "chat.v9", Time: time.Unix(1e9, 0)}).Vars(),
			vars{"source/connection": "ok: v2/observations", "source/turns": "warning: chat.v9"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			v, _ := healthy(t)
			findings := Examine(t.Context(), joined(v, c.change), nil, DefaultWait)
			expect(t, findings, c.want)
			wrong, failed := strings.Contains(fmt.Sprint(c.want), "wrong:"), strings.Contains(fmt.Sprint(c.want), "failed:")
			if err := Verdict(findings); errors.Is(err, fault.ErrInput) != wrong || (err != nil) != (wrong || failed) {
				t.Errorf("the verdict is %v", err)
			}
		})
	}
}

func TestServicesThatHangAreAskedSideBySide(t *testing.T) {
	var asked sync.Map
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path, true)
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	v, _ := healthy(t)
	for name := range v {
		if strings.HasSuffix(name, "_URL") {
			v[name] = url
		}
	}
	want := vars{}
	for _, group := range []string{"store", "embedder", "model", "source", "tracing"} {
		want[group+"/connection"] = "failed: no answer in 1.5s"
	}
	expect(t, Examine(t.Context(), v, nil, 1500*time.Millisecond), want)
	routes := 0
	for range asked.Range {
		routes++
	}
	if routes != len(want) {
		t.Errorf("%d services were asked within the one limit", routes)
	}
}

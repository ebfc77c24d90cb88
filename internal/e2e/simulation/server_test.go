package simulation

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/store/qdrant"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
)

// realQdrant returns the address of the server to test against, or skips.
func realQdrant(t testing.TB) string {
	address := os.Getenv("QDRANT_TEST_URL")
	if address == "" {
		t.Skip("needs a real Qdrant: set QDRANT_TEST_URL")
	}
	return address
}

func scratchVars(address string) map[string]string {
	return map[string]string{
		"QDRANT_URL":        address,
		"EMBED_MODEL":       config.BuiltinEmbedder,
		"QDRANT_API_KEY":    os.Getenv("QDRANT_TEST_API_KEY"),
		"QDRANT_COLLECTION": "dreamer_test_" + uuid.NewString(),
	}
}

// scratch opens a store that is dropped when the test ends.
func scratch(t testing.TB, vars map[string]string) *qdrant.Store {
	db := must(qdrant.Open(t.Context(), must(config.From(vars)).Store))
	t.Cleanup(func() {
		if err := db.Drop(context.Background()); err != nil {
			t.Error(err)
		}
		_ = db.Close()
	})
	return db
}

// proxy stands before a Qdrant. It counts requests, and can keep one upsert back.
type proxy struct {
	url     string
	forward *httputil.ReverseProxy

	mu       sync.Mutex
	requests int
	// writes are those of the requests that change points.
	writes int
	// holds picks the upsert to keep back, by its body. Its sender is told to try again, or with kills, is cut off.
	holds func(body string) bool
	kills bool
	dead  bool
	held  *http.Request
}

func newProxy(t testing.TB, address string) *proxy {
	target := must(url.Parse(address))
	p := &proxy{forward: &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status := p.intercept(r); status != 0 {
		w.WriteHeader(status)
		return
	}
	p.forward.ServeHTTP(w, r)
}

func (p *proxy) intercept(r *http.Request) (status int) {
	body := must(io.ReadAll(r.Body))
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests++
	if r.URL.Query().Has("wait") {
		p.writes++
	}
	isUpsert := r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/points")
	if isUpsert && p.holds != nil && p.holds(string(body)) {
		p.holds = nil
		p.held = r.Clone(context.Background())
		p.held.Body = io.NopCloser(bytes.NewReader(body))
		p.dead = p.kills
		if !p.dead {
			return http.StatusGatewayTimeout
		}
	}
	if p.dead {
		return http.StatusBadRequest
	}
	return 0
}

func (p *proxy) hold(kills bool, holds func(body string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kills = kills
	p.holds = holds
}

// revive lets the next process through, and reports whether an upsert is held.
func (p *proxy) revive() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dead = false
	p.holds = nil
	return p.held != nil
}

// release delivers the held upsert, and returns the server's status.
func (p *proxy) release() int {
	answer := httptest.NewRecorder()
	p.forward.ServeHTTP(answer, p.held)
	return answer.Code
}

// crashingMidway tears the middle write of an undisturbed run, and then fails a call of the recovery.
func crashingMidway(calm *world) schedule {
	var writes []int
	for call, size := range calm.sizes {
		if size > 0 {
			writes = append(writes, call)
		}
	}
	first := writes[len(writes)/2]
	return schedule{first: {effect: half, crash: true}, first + 12: {effect: whole}}
}

func TestSchedulesOnARealQdrant(t *testing.T) {
	address := realQdrant(t)
	all := maps.Clone(scenarios)
	maps.Copy(all, repairs)
	for name, s := range all {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			calm := l.run(s, storetest.InMemory(), nil)
			l.run(s, scratch(t, scratchVars(address)), crashingMidway(calm)).endsAs(calm.outcome())
		})
	}
}

func TestRelearningOnARealQdrant(t *testing.T) {
	address := realQdrant(t)
	for name, s := range relearnings {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			calm := l.run(s.scenario, storetest.InMemory(), nil)
			w := l.run(s.scenario, scratch(t, scratchVars(address)), crashingMidway(calm))
			got := byRunID.ReplaceAllString(w.outcome(), "")
			want := byRunID.ReplaceAllString(calm.outcome(), "")
			if got != want {
				w.failf("the store differs from an undisturbed run's:\n%s", difference(got, want))
			}
		})
	}
}

func TestAMoveOnARealQdrant(t *testing.T) {
	db := scratch(t, scratchVars(realQdrant(t)))
	l := newLab(t)
	calm := l.run(moving(newNumber), l.run(beforeTheMove, storetest.InMemory(), nil).real, nil)
	l.run(beforeTheMove, db, nil)
	l.run(moving(newNumber), db, crashingMidway(calm)).endsAs(calm.outcome())
}

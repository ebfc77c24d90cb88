package api

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/internal/wire"
)

const (
	farmer     = "9000000001"
	base       = "/memory/" + farmer
	readToken  = "read-token"
	adminToken = "admin-token"

	oldPayment = "00000000-0000-4000-8000-000000000001"
	payment    = "00000000-0000-4000-8000-000000000002"
	cow        = "00000000-0000-4000-8000-000000000003"
	neighbours = "00000000-0000-4000-8000-000000000004"
)

// fixture is invented. The payment has two versions, and the cow's account has five chunks.
var fixture = `{"id":"` + oldPayment + `","payload":{"farmer_id":"9000000001",` +
	`"headline":"August payment is short.","expanded":"Reports that the August payment is short by Rs 4,650.",` +
	`"status":"open","source_ts":"2026-09-01T00:00:00Z","superseded_at":"2026-09-03T00:00:00Z"}}
{"id":"` + payment + `","payload":{"farmer_id":"9000000001","headline":"August payment has come.",` +
	`"expanded":"Reports that the August payment is short by Rs 4,650. It has come.","status":"resolved",` +
	`"source_ts":"2026-09-03T00:00:00Z","previous_version":"` + oldPayment + `"}}
{"id":"` + cow + `","payload":{"farmer_id":"9000000001","headline":"Gauri has a swollen udder.","expanded":"` + strings.Repeat(
	"Gauri's udder is still swollen. ",
	170,
) + `","status":"open","source_ts":"2026-09-05T00:00:00Z","metadata":{"animal":"Gauri","ear_tag":"123456789012"}}}
{"id":"` + neighbours + `","payload":{"farmer_id":"9000000002","headline":"Wants a loan for a shed.",` +
	`"expanded":"Plans a shed and wants a loan."}}
`

// site is the routes over a store of their own, called without a socket.
type site struct {
	*testing.T
	services *wire.Services
	mux      *http.ServeMux
	log      bytes.Buffer
}

func open(t *testing.T, settings ...map[string]string) *wire.Services {
	t.Helper()
	vars := map[string]string{
		"MEMORY_INTERNAL_TOKEN": readToken,
		"MEMORY_ADMIN_TOKEN":    adminToken,
		"EMBED_MODEL":           "builtin",
		"MEMORY_DB":             filepath.Join(t.TempDir(), "m.db"),
	}
	for _, more := range settings {
		maps.Copy(vars, more)
	}
	parsed, err := config.From(vars)
	must(t, err)
	services, err := wire.Open(t.Context(), parsed)
	must(t, err)
	t.Cleanup(func() { must(t, services.Close()) })
	return services
}

func siteOf(t *testing.T, services *wire.Services) *site {
	t.Helper()
	s := &site{T: t, services: services, mux: http.NewServeMux()}
	access, err := web.NewAccess(services.Settings.Memory)
	must(t, err)
	wired := Services{
		Settings: services.Settings,
		Store:    services.Store,
		Embedder: services.Embedder,
		Fit:      services.Fit(),
		Writer:   services.Writer(),
		Now:      services.Now,
	}
	log := slog.New(slog.NewTextHandler(&s.log, nil))
	Routes(s.mux, wired, access.WithKeys(keys.NewRing(services.Store, services.Now, log)), log)
	return s
}

func fill(t *testing.T, services *wire.Services) *wire.Services {
	t.Helper()
	_, err := services.Writer().Import(t.Context(), strings.NewReader(fixture))
	must(t, err)
	return services
}

func newSite(t *testing.T, settings ...map[string]string) *site {
	t.Helper()
	return siteOf(t, fill(t, open(t, settings...)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record takes a call such as `POST /path {"a": 1}`.
func (s *site) record(token, call string) *httptest.ResponseRecorder {
	method, rest, _ := strings.Cut(call, " ")
	path, body, _ := strings.Cut(rest, " ")
	// The length is left unknown, as with a chunked body.
	request := httptest.NewRequest(method, "http://127.0.0.1:8080"+path, io.MultiReader(strings.NewReader(body)))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer := httptest.NewRecorder()
	s.mux.ServeHTTP(answer, request)
	return answer
}

func (s *site) download(token, call string) string {
	s.Helper()
	answer := s.record(token, call)
	if answer.Code != http.StatusOK || !strings.HasPrefix(answer.Header().Get("Content-Disposition"), "attachment") {
		s.Errorf("%s gave %d and no file: %.300s", call, answer.Code, answer.Body)
	}
	return answer.Body.String()
}

func (s *site) send(token, call string) *httptest.ResponseRecorder {
	s.Helper()
	answer := s.record(token, call)
	if !json.Valid(answer.Body.Bytes()) || answer.Header().Get("Content-Type") != "application/json" {
		s.Errorf("%.80s is not answered in JSON: %s", call, answer.Body)
	}
	return answer
}

func (s *site) expect(status int, token, call string) gjson.Result {
	s.Helper()
	answer := s.send(token, call)
	if answer.Code != status {
		s.Errorf("%.120s gave %d, want %d: %.300s", call, answer.Code, status, answer.Body)
	}
	return gjson.Parse(strings.TrimSpace(answer.Body.String()))
}

// everyRead is a good call of each route that the bot reads.
var everyRead = map[string]string{
	"GET /settings":             "GET " + base + "/settings",
	"GET /profile":              "GET " + base + "/profile",
	"GET /keys":                 "GET " + base + "/keys",
	"POST /search":              "POST " + base + `/search {"query":"August payment","limit":3}`,
	"POST /search_expanded":     "POST " + base + `/search_expanded {"query":"August payment"}`,
	"POST /context":             "POST " + base + `/context {"query":"has my August payment come?"}`,
	"GET /entries":              "GET " + base + "/entries?limit=1&status=open&status=resolved",
	"POST /entries/{id}/read":   "POST " + base + "/entries/" + cow + `/read {"whole_chunks":true}`,
	"GET /entries/{id}/history": "GET " + base + "/entries/" + payment + "/history?limit=8",
}

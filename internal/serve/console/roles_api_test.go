package console

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/serve/api"
	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/web"
)

// operation is a route of the API, with the example of its body.
type operation struct{ method, path, body string }

// apiSite is the API over a site's store.
type apiSite struct {
	*site
	mux *http.ServeMux
}

// api starts a new server, which has counted no wrong token yet.
func (s *site) api() apiSite {
	services := api.Services{
		Settings: s.services.Settings,
		Store:    s.services.Store,
		Embedder: s.services.Embedder,
		Fit:      s.services.Fit(),
		Writer:   s.writer,
		Now:      s.services.Now,
	}
	log := slog.New(slog.DiscardHandler)
	access := must(web.NewAccess(s.services.Settings.Memory)).WithKeys(keys.NewRing(s.services.Store, s.services.Now, log))
	mux := http.NewServeMux()
	api.Routes(mux, services, access, log)
	return apiSite{s, mux}
}

// operations reads the routes from the OpenAPI description, which a test of the API holds to its route table.
func (a apiSite) operations() (all []operation) {
	spec := a.call("", operation{method: http.MethodGet, path: "/openapi.json"}, target{})
	for path, item := range gjson.Get(spec.Body.String(), "paths").Map() {
		for method, described := range item.Map() {
			if method != "parameters" {
				body := cmp.Or(described.Get("requestBody.content.application/json.example").Raw, `{"query":"payment"}`)
				all = append(all, operation{strings.ToUpper(method), path, body})
			}
		}
	}
	return all
}

func (a apiSite) call(token string, o operation, to target) *httptest.ResponseRecorder {
	path := strings.NewReplacer("{farmer}", to.farmer, "{id}", to.memory).Replace(o.path)
	request := httptest.NewRequest(o.method, path, strings.NewReader(o.body))
	request.Header.Set("Authorization", "Bearer "+token)
	got := httptest.NewRecorder()
	a.mux.ServeHTTP(got, request)
	return got
}

// checkAPI calls every route for Asha. The examples are dry runs, but a call that must be refused is sent for real.
func (s *site) checkAPI(token string, role web.Role) {
	s.Helper()
	known := target{farmer: asha, memory: s.payment}
	for _, o := range s.api().operations() {
		name := o.method + " " + o.path
		least, listed := leastRole[name]
		if !listed {
			s.Fatalf("add %s to leastRole", name)
		}
		server := s.api()
		if role >= least {
			if got := server.call(token, o, known); got.Code != http.StatusOK {
				s.Errorf("%s gave %d: %s", name, got.Code, got.Body)
			}
			continue
		}
		o.body = strings.Replace(o.body, `"dry_run":true`, `"dry_run":false`, 1)
		before := s.export()
		got := server.call(token, o, known)
		if got.Code != http.StatusUnauthorized && got.Code != http.StatusForbidden || s.export() != before {
			s.Errorf("%s was not refused: %d, %s", name, got.Code, got.Body)
		}
		for _, other := range []target{nobody, {farmer: known.farmer, memory: nobody.memory}} {
			if want := server.call(token, o, other); got.Code != want.Code || got.Body.String() != want.Body.String() {
				s.Errorf("%s tells what exists:\n%s\n%s", name, got.Body, want.Body)
			}
		}
	}
}

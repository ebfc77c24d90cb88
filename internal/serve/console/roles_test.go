package console

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/web"
)

// leastRole says again, apart from the route tables, who may use each route of the API and of the console. Zero is anyone.
var leastRole = map[string]web.Role{
	"GET /health":                                0,
	"GET /openapi.json":                          0,
	"GET /memory/{farmer}/settings":              web.Reader,
	"GET /memory/{farmer}/learning":              web.Reader,
	"GET /memory/{farmer}/profile":               web.Reader,
	"GET /memory/{farmer}/keys":                  web.Reader,
	"POST /memory/{farmer}/search":               web.Reader,
	"POST /memory/{farmer}/search_expanded":      web.Reader,
	"POST /memory/{farmer}/context":              web.Reader,
	"GET /memory/{farmer}/entries":               web.Reader,
	"POST /memory/{farmer}/entries/{id}/read":    web.Reader,
	"GET /memory/{farmer}/entries/{id}/history":  web.Reader,
	"POST /memory/{farmer}/entries":              web.Staff,
	"POST /memory/{farmer}/entries/{id}/correct": web.Staff,
	"POST /memory/{farmer}/entries/{id}/forget":  web.Staff,
	"PUT /memory/{farmer}/settings":              web.Staff,
	"PUT /memory/{farmer}/learning":              web.Staff,
	"GET /memory/{farmer}/export":                web.Staff,
	"POST /memory/{farmer}/erase":                web.Admin,

	"GET /signin":                           0,
	"POST /signin":                          0,
	"POST /signout":                         0,
	"GET /{$}":                              web.Reader,
	"GET /farmers":                          web.Reader,
	"POST /farmers":                         web.Reader,
	"GET /farmers/{handle}":                 web.Reader,
	"GET /memories/{id}":                    web.Reader,
	"GET /farmers/{handle}/why":             web.Reader,
	"GET /farmers/{handle}/more":            web.Reader,
	"GET /held":                             web.Reader,
	"GET /matters":                          web.Reader,
	"GET /try":                              web.Reader,
	"POST /try":                             web.Reader,
	"GET /plans":                            web.Reader,
	"POST /plans":                           web.Reader,
	"GET /plans/{key}":                      web.Reader,
	"GET /plans/{key}/check":                web.Reader,
	"POST /plans/{key}":                     web.Reader,
	"POST /farmers/{handle}/reply-use":      web.Staff,
	"POST /farmers/{handle}/held/{ref}":     web.Staff,
	"POST /memories/{id}/correct":           web.Staff,
	"POST /memories/{id}/forget":            web.Staff,
	"POST /memories/{id}/forget-words":      web.Staff,
	"GET /memories/{id}/split":              web.Staff,
	"POST /memories/{id}/split":             web.Staff,
	"GET /memories/{id}/merge":              web.Staff,
	"POST /memories/{id}/merge":             web.Staff,
	"GET /farmers/{handle}/copy":            web.Staff,
	"POST /farmers/{handle}/add":            web.Staff,
	"POST /farmers/{handle}/record/{field}": web.Staff,
	"POST /farmers/{handle}/learning":       web.Staff,
	"POST /farmers/{handle}/relearn":        web.Staff,
	"POST /farmers/{handle}/move":           web.Staff,
	"GET /matters/open-matters.csv":         web.Staff,
	"POST /plans/{key}/apply":               web.Admin,
	"POST /farmers/{handle}/erase":          web.Admin,
	"GET /erasures/{key}":                   web.Admin,
	"GET /audit":                            web.Admin,
}

func (s *site) key(request keys.Request) string {
	s.Helper()
	_, token, err := keys.Add(s.Context(), s.services.Store, s.now, request)
	if err != nil {
		s.Fatal(err)
	}
	s.now = s.now.Add(time.Second)
	return token
}

// target is what a request names.
type target struct{ farmer, handle, memory, held, plan string }

// nobody names only what does not exist.
var nobody = target{"9333300000", "no-handle", "00000000-0000-4000-8000-000000000009", "no-ref", "no-plan"}

// tellsFromNobody reports whether a route answers otherwise for a target than for none, but for repeating what it was sent.
func (s *site) tellsFromNobody(r route, to target) bool {
	renamed := strings.NewReplacer(to.farmer, nobody.farmer, to.handle, nobody.handle, to.memory, nobody.memory,
		to.held, nobody.held, to.plan, nobody.plan)
	got := s.call(r, to)
	want := s.call(r, nobody)
	return got.Code != want.Code || renamed.Replace(got.Body.String()) != want.Body.String()
}

// call sends a route every field that any form takes.
func (s *site) call(r route, to target) *httptest.ResponseRecorder {
	filled := strings.NewReplacer("{$}", "", "{handle}", to.handle, "{id}", to.memory, "{ref}", to.held, "{key}", to.plan)
	path := strings.Replace(filled.Replace(r.path), "{field}", fieldName, 1)
	form := "use=off&decision=approve&text=It+came.&words=came&sure=on&question=news&farmer=" + to.farmer
	if r.method == http.MethodGet && to.farmer != "" {
		path += "?farmer=" + to.handle + "&handle=" + to.handle
	}
	got := httptest.NewRecorder()
	s.mux.ServeHTTP(got, s.request(r.method, path, strings.NewReader(form)))
	return got
}

func askedToSignIn(got *httptest.ResponseRecorder) bool {
	return strings.HasPrefix(got.Header().Get("Location"), "/signin") || strings.Contains(got.Body.String(), `name="token"`)
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	t.Parallel()
	routes := new(console).routes()
	if served := len(routes) + len(emptySite(t).api().operations()); served != len(leastRole) {
		t.Errorf("there are %d routes, and leastRole has %d", served, len(leastRole))
	}
	for name, role := range map[string]web.Role{
		"nobody": 0, "revoked": 0, "expired": 0, "read": web.Reader, "staff": web.Staff, "admin": web.Admin,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			to := target{asha, s.services.Settings.Pseudonym(asha), s.cow, must(s.writer.Held(t.Context(), asha))[0].Ref, "some-plan"}
			token := ""
			switch name {
			case "nobody":
				s.cookies = nil
			case "revoked":
				token = s.key(keys.Request{Name: name, Role: "admin"})
				s.signIn(token)
				must(keys.Revoke(t.Context(), s.services.Store, s.now, name, ""))
			case "expired":
				token = s.key(keys.Request{Name: name, Role: "admin", Expires: s.now.Add(10 * time.Second)})
				s.signIn(token)
			default:
				token = s.key(keys.Request{Name: name, Role: name})
				s.signIn(token)
			}
			s.now = s.now.Add(time.Minute)
			s.checkAPI(token, role)
			before := s.export()
			for _, r := range routes {
				least, listed := leastRole[r.method+" "+r.path]
				if !listed {
					t.Fatalf("add %s %s to leastRole", r.method, r.path)
				}
				if least == 0 {
					continue
				}
				got := s.call(r, to)
				if askedToSignIn(got) != (role < least) {
					t.Errorf("%s %s gave %d", r.method, r.path, got.Code)
				}
				if role >= least {
					before = s.export()
					continue
				}
				if s.export() != before || strings.Contains(got.Body.String(), "payment") {
					t.Errorf("%s %s was refused, but showed or changed something", r.method, r.path)
				}
				if s.tellsFromNobody(r, to) {
					t.Errorf("%s %s was refused, but tells what exists:\n%s\n%s", r.method, r.path, got.Body, s.call(r, nobody).Body)
				}
			}
		})
	}
}

func TestALimitedKeyCannotTellThatOthersExist(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.recordRuns()
	plan := s.planFile(1)
	location := s.upload(303, plan).Header().Get("Location")
	other := target{
		farmer: asha,
		handle: strings.TrimPrefix(s.pageOf(asha), "/farmers/"),
		memory: s.cow,
		held:   must(s.writer.Held(t.Context(), asha))[0].Ref,
		plan:   strings.TrimPrefix(location, "/plans/"),
	}
	union := s.key(keys.Request{Name: "union", Role: "admin", Farmers: []string{bhikha}})
	s.checkAPI(union, 0)
	s.checkAPI(s.key(keys.Request{Name: "own", Role: "read", Farmers: []string{asha}}), web.Reader)
	s.signIn(union)
	for _, r := range new(console).routes() {
		if r.who == anyone {
			continue
		}
		before := s.export()
		if s.tellsFromNobody(r, other) {
			t.Errorf("%s %s tells another's farmer from none:\n%s", r.method, r.path, s.call(r, other).Body)
		}
		if r.download == "" && s.export() != before {
			t.Errorf("%s %s changed the store", r.method, r.path)
		}
		response{s, s.call(r, target{handle: "x", memory: "x", held: "x", plan: "x"})}.lacks("2345", "August", "loan", "Latest runs")
	}
	s.get(200, "/").has("<b>1</b>waiting", "<b>0</b>open", "of 1 farmer")
	s.get(200, s.pageOf(bhikha)).has("yearly bonus")
	s.post(404, "/farmers", "farmer", "2345")
	s.upload(403, plan).has("does not cover")
	s.upload(200, s.planFile(0)).has("chaff cutter")
	s.signIn(s.key(keys.Request{Name: "kaira", Role: "staff", Farmers: []string{asha}}))
	s.get(200, "/matters/open-matters.csv").has(asha)
}

func TestOnlyTheStartLinkSignsInByAddress(t *testing.T) {
	s := emptySite(t)
	s.cookies = nil
	s.get(200, "/signin?token="+adminToken).has(`name="token"`)
	s.get(303, "/farmers")
	if to := s.get(303, "/signin?token="+s.startToken).Header().Get("Location"); to != "/" {
		t.Errorf("the link leads to %q", to)
	}
	s.get(200, "/audit")
	if strings.Contains(s.log.String(), s.startToken) {
		t.Error("the token is in the log")
	}
}

func TestWrongSignInsAreLimited(t *testing.T) {
	s := newSite(t)
	token := s.key(keys.Request{Name: "meena", Role: "staff"})
	for range 10 {
		s.post(403, "/signin", "token", "guess")
	}
	s.post(429, "/signin", "token", "guess").has("in a minute")
	s.post(429, "/signin", "token", adminToken)
	s.signIn(token).signIn(readToken)
}

func TestTheTrailShowsDownloadsAndKeepsToTheKeysFarmers(t *testing.T) {
	s := newSite(t)
	ctx := must(audit.As(t.Context(), "ramesh", "he rang from "+asha+" "+script))
	if err := audit.Write(ctx, s.services.Store, s.now, "correct", asha, s.payment); err != nil {
		t.Fatal(err)
	}
	s.signIn(s.key(keys.Request{Name: "meena", Role: "staff"})).get(200, "/matters/open-matters.csv")
	s.get(200, s.pageOf(asha)).lacks("ramesh", "/audit")
	s.signIn(adminToken).get(200, "/audit").has("meena", "Downloaded the open matters", "…2345", script).lacks(asha, "<script>")
	s.get(200, s.pageOf(asha)).has("ramesh</b> corrected a memory")
	s.signIn(s.key(keys.Request{Name: "union", Role: "admin", Farmers: []string{bhikha}}))
	s.get(200, "/audit").lacks("ramesh", "meena")
}

package api

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/store"
)

func TestAnswers(t *testing.T) {
	s := newSite(t)
	profile := `{"id":"` + store.ProfileID(
		farmer,
	) + `","payload":{"type":"profile_record","farmer_id":"9000000001","profile":{"name_used":"Suresh","phone":"9"}}}`
	_, err := s.services.Writer().Import(t.Context(), strings.NewReader(profile))
	must(t, err)
	ids := func(ids ...string) string { return `["` + strings.Join(ids, `","`) + `"]` }
	for _, c := range []struct{ method, rest, path, want string }{
		{"GET", "/settings", "@this", `{"memory_enabled":true}`},
		{"HEAD", "/settings", "memory_enabled", `true`},
		{"GET", "/profile", "profile", `{"name_used":"Suresh"}`},
		{"GET", "/keys", "keys.#.[filter_path,values_for_this_farmer]", `[["metadata.animal",["Gauri"]]]`},
		{"POST", `/search {"query":"August payment","limit":1,"later":true}`, "hits.#.id", ids(payment)},
		{"POST", "/search \ufeff{\r\n\"query\":\"૪,૬૫૦\",\"limit\":null,\"memory_ref\":null}\r\n", "hits.0.id",
			`"` + payment + `"`},
		{"POST", `/search_expanded {"query":"udder"}`, "hits.#.id", ids(cow, cow, cow)},
		{"POST", `/search_expanded {"query":"payment","memory_ref":"` + oldPayment + `"}`, "hits.#.[headline,chunk_number]",
			`[["August payment has come.",1]]`},
		{"POST", `/search {"query":"\"August\" * NEAR(payment http://example.invalid/a.png"}`, "hits.0.id", `"` + payment + `"`},
		{"POST", `/context {"query":"hello"}`, "dropped", `0`},
		{"GET", "/entries", "[entries.#.id,next_cursor,truncated]", "[" + ids(cow, payment) + ",null,false]"},
		{"GET", "/entries?limit=1", "[next_cursor,truncated]", `["` + cow + `",true]`},
		{"GET", "/entries?cursor=" + cow, "entries.#.id", ids(payment)},
		{"GET", "/entries?order=asc&kind=goal&status=&cursor=&limit=", "entries.#.id", ids(payment, cow)},
		{"GET", "/entries?status=resolved&status=pending", "entries.#.id", ids(payment)},
		{"GET", "/entries?filters=" + url.QueryEscape(`{"metadata.animal": "Gauri"}`), "entries.#.visible_metadata",
			`[{"animal":"Gauri"}]`},
		{"GET", "/entries?status=n%2Fa", "entries", `[]`},
		{"POST", "/entries/" + cow + "/read", "[current,chunks.#.number,continuation]", `[true,[1,2,3],{"chunk_ids":[4,5]}]`},
		{"POST", "/entries/" + cow + `/read {"chunk_ids":[5,4]}`, "[chunks.#.number,continuation]", `[[4,5],null]`},
		{"POST", "/entries/" + oldPayment + "/read {}", "[entry.id,current,current_id,chunks.0.text]",
			`["` + oldPayment + `",false,"` + payment + `","Reports that the August payment is short by Rs 4,650."]`},
		{"GET", "/entries/" + oldPayment + "/history", "[history.#.id,truncated]", "[" + ids(oldPayment, payment) + ",false]"},
		{"GET", "/entries/" + payment + "/history?limit=1", "[history.#.id,truncated]", "[" + ids(payment) + ",true]"},
	} {
		if got := s.expect(200, readToken, c.method+" "+base+c.rest).Get(c.path).Raw; got != c.want {
			t.Errorf("%s %s: %s is %s, want %s", c.method, c.rest, c.path, got, c.want)
		}
	}
	if block := s.expect(200, readToken, everyRead["POST /context"]).
		Get("context").
		Str; !strings.Contains(block, "Suresh") ||
		!strings.Contains(block, "August payment has come.") {
		t.Errorf("the context is %q", block)
	}
	for _, spelling := range []string{"+919000000001", "09000000001", "+91 90000-00001", "૯૦૦૦૦૦૦૦૦૧"} {
		if got := s.expect(200, readToken, "GET /memory/"+url.PathEscape(spelling)+"/entries").Get("entries.#").Int(); got != 2 {
			t.Errorf("%s has %d memories", spelling, got)
		}
	}
}

func TestALargeLimitIsLowered(t *testing.T) {
	s := siteOf(t, open(t))
	var lines strings.Builder
	for i := range 60 {
		fmt.Fprintf(
			&lines,
			`{"payload":{"farmer_id":%q,"headline":"Calf %d is weak.","expanded":"Calf %d is weak."}}`+"\n",
			farmer,
			i,
			i,
		)
	}
	_, err := s.services.Writer().Import(t.Context(), strings.NewReader(lines.String()))
	must(t, err)
	if got := s.expect(200, readToken, "GET "+base+"/entries?limit=100").Get("[entries.#,truncated]").Raw; got != "[50,true]" {
		t.Errorf("a list gave %s", got)
	}
	if got := s.expect(200, readToken, "POST "+base+`/search {"query":"weak calf","limit":100}`).Get("hits.#").Int(); got != 50 {
		t.Errorf("a search gave %d", got)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		status             int
		method, rest, want string
	}{
		{400, "POST", `/search {"query":`, "malformed"},
		{400, "POST", `/search {"query":"a"} {}`, "malformed"},
		{400, "POST", `/search ["a"]`, "cannot be a JSON array"},
		{400, "POST", "/search " + strings.Repeat("[", 20000), "malformed"},
		{400, "POST", `/search {"query":"a","limit":"3"}`, "limit cannot be"},
		{400, "POST", `/search {"query":"a","limit":0}`, "1 to 50"},
		{400, "POST", "/search {\"query\":\"caf\xe9\"}", "UTF-8"},
		{400, "POST", "/search_expanded", "query is empty"},
		{400, "POST", `/context {"query":"` + strings.Repeat(`\ud83d\udc04`, 8001) + `"}`, "8001 characters"},
		{413, "POST", `/search {"query":"` + strings.Repeat("a", maxBodyBytes) + `"}`, "128 KiB"},
		{400, "GET", "/entries?limit=-1", "1 to 50"},
		{400, "GET", "/entries?limit=many", "whole number"},
		{400, "GET", "/entries?cursor=nonsense", "cursor"},
		{400, "GET", "/entries?cursor=" + neighbours, "cursor"},
		{400, "GET", "/entries?status=closed", "status must be"},
		{400, "GET", "/entries?order=sideways", "order must be"},
		{400, "GET", "/entries?filters=animal", "JSON object"},
		{400, "GET", "/entries?filters=%zz", "query string"},
		{400, "GET", "/entries?filters={}&filters={}", "once"},
		{400, "POST", "/entries/" + cow + `/read {"chunk_ids":[6]}`, "no chunk 6"},
		{404, "POST", "/entries/" + neighbours + "/read", "no such memory"},
		{404, "GET", "/entries/" + neighbours + "/history", "no such memory"},
		{404, "POST", `/search_expanded {"query":"loan","memory_ref":"` + neighbours + `"}`, "no such memory"},
		{404, "GET", "/entries/nonsense/history", "no such memory"},
		{404, "GET", "/nothing", "no such route"},
		{405, "GET", "/search", "takes POST"},
		{405, "DELETE", "/settings", "GET or PUT"},
		{400, "PUT", "/settings {}", "true or false"},
		{400, "PUT", `/settings {"memory_enabled":null}`, "true or false"},
		{400, "PUT", `/settings {"memory_enabled":"false"}`, "memory_enabled cannot be"},
	} {
		answer := s.expect(c.status, adminToken, c.method+" "+base+c.rest)
		if !strings.Contains(answer.Get("error").Str, c.want) || !answer.Get("memory_enabled").IsBool() ||
			len(answer.Map()) != 2 {
			t.Errorf("%s %.60s gave %s, want %q", c.method, c.rest, answer.Raw, c.want)
		}
	}
	for _, nobody := range []string{"%20", "%00", "%ff"} {
		s.expect(400, readToken, "GET /memory/"+nobody+"/entries")
	}
	s.expect(405, "", "POST /health")
}

func TestEveryRouteNeedsItsToken(t *testing.T) {
	s := newSite(t)
	for _, call := range everyRead {
		s := siteOf(t, s.services) // wrong tokens are counted by each server
		for _, token := range []string{"", "wrong", readToken + "x", readToken[1:]} {
			if answer := s.send(token, call); answer.Code != 401 || answer.Header().Get("WWW-Authenticate") != "Bearer" {
				t.Errorf("%s with %q gave %d", call, token, answer.Code)
			}
		}
		s.expect(200, adminToken, call)
	}
	off := "PUT " + base + `/settings {"memory_enabled":false}`
	s.expect(401, readToken, off)
	s.expect(401, "", off)
	if !s.expect(200, readToken, everyRead["GET /settings"]).Get("memory_enabled").Bool() {
		t.Error("a refused request changed the flag")
	}
	siteOf(t, open(t, map[string]string{"MEMORY_ADMIN_TOKEN": ""})).expect(403, readToken, off)
	if got := s.expect(200, "", "GET /health").Raw; got != `{"status":"ok"}` {
		t.Errorf("health is %s", got)
	}
}

func TestReplyUseOffOrUnreadableGivesNothing(t *testing.T) {
	s := newSite(t)
	silent := func() {
		t.Helper()
		for _, call := range everyRead {
			if got := s.expect(200, adminToken, call).Raw; got != `{"memory_enabled":false}` {
				t.Errorf("%s gave %s", call, got)
			}
		}
	}
	s.expect(200, adminToken, `PUT /memory/+919000000001/settings {"memory_enabled":false}`)
	silent()
	s.expect(200, adminToken, "PUT "+base+`/settings {"memory_enabled":true}`)
	if s.expect(200, readToken, everyRead["GET /entries"]).Get("entries.#").Int() != 1 {
		t.Error("the memories did not come back")
	}
	garbled := store.Point{
		ID:      store.SettingsID(farmer),
		Payload: []byte(`{"type":"settings","farmer_id":"9000000001","memory_enabled":"yes"}`),
	}
	must(t, s.services.Store.Mutator().Put(t.Context(), []store.Point{garbled}))
	silent()
}

func TestLogsNameNoFarmerAndQuoteNothing(t *testing.T) {
	s := newSite(t)
	for _, call := range everyRead {
		s.send(readToken, call)
		s.send("wrong", call)
	}
	s.send(readToken, "AUGUST "+base+"/entries?filters=August")
	s.send(readToken, "GET "+base+"/entries?filters=August")
	log := s.log.String()
	for _, private := range []string{farmer, "August", "AUGUST", cow, readToken, "wrong"} {
		if strings.Contains(log, private) {
			t.Errorf("the log holds %q:\n%s", private, log)
		}
	}
	if !strings.Contains(log, "POST /memory/{farmer}/entries/{id}/read") ||
		!strings.Contains(log, s.services.Settings.Pseudonym(farmer)) {
		t.Errorf("the log lacks the route or the pseudonym:\n%s", log)
	}
}

func TestAStoreMayAppearAfterTheStart(t *testing.T) {
	s := siteOf(t, open(t))
	path := s.services.Settings.Store.Path
	s.expect(200, "", "GET /health")
	if got := s.expect(200, readToken, everyRead["POST /search"]).Get("hits").Raw; got != "[]" {
		t.Errorf("hits are %s", got)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("reading made the store")
	}
	other := open(t, map[string]string{"MEMORY_DB": path})
	other.Embedder = renamed{other.Embedder}
	mismatched := siteOf(t, other)

	fill(t, open(t, map[string]string{"MEMORY_DB": path}))
	if got := s.expect(200, readToken, everyRead["POST /search"]).Get("hits.0.id").Str; got != payment {
		t.Errorf("the first hit is %q", got)
	}
	if cause := mismatched.expect(503, readToken, everyRead["POST /search"]).
		Get("error").
		Str; !strings.Contains(
		cause,
		"embedded by",
	) {
		t.Errorf("another embedder gave %q", cause)
	}
}

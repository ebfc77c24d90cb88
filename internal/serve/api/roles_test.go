package api

import (
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/web"
)

// everyChange has a good call of each route that is not in [everyRead], and the least role that may make it.
var everyChange = map[string]struct {
	call  string
	least web.Role
}{
	"PUT /settings": {"PUT " + base + `/settings {"memory_enabled":true}`, web.Staff},
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	services := fill(t, open(t))
	now := time.Now()
	add := func(request keys.Request) string {
		_, token, err := keys.Add(t.Context(), services.Store, now.Add(-time.Hour), request)
		must(t, err)
		return token
	}
	holders := []struct {
		token string
		role  web.Role
		// refusal is the status where the role is not enough.
		refusal int
	}{
		{"", 0, 401},
		{add(keys.Request{Name: "revoked", Role: "admin"}), 0, 401},
		{add(keys.Request{Name: "expired", Role: "admin", Expires: now.Add(-time.Minute)}), 0, 401},
		{add(keys.Request{Name: "other", Role: "admin", Farmers: []string{"9000000002"}}), 0, 403},
		{add(keys.Request{Name: "own", Role: "admin", Farmers: []string{farmer}}), web.Admin, 0},
		{add(keys.Request{Name: "read", Role: "read"}), web.Reader, 403},
		{add(keys.Request{Name: "staff", Role: "staff"}), web.Staff, 403},
		{add(keys.Request{Name: "admin", Role: "admin"}), web.Admin, 0},
		{readToken, web.Reader, 401},
		{adminToken, web.Admin, 0},
	}
	_, err := keys.Revoke(t.Context(), services.Store, now, "revoked", "")
	must(t, err)
	for _, route := range new(server).routes() {
		name := route.method + " " + route.path
		want := everyChange[name]
		if call, reads := everyRead[name]; reads {
			want.call = call
			want.least = web.Reader
		}
		if want.call == "" {
			t.Fatalf("add %s to everyRead or everyChange", name)
		}
		s := siteOf(t, services)
		for _, holder := range holders {
			if holder.role >= want.least {
				s.expect(200, holder.token, want.call)
				continue
			}
			known := s.expect(holder.refusal, holder.token, want.call)
			absent := s.expect(holder.refusal, holder.token, strings.Replace(want.call, farmer, "9333300000", 1))
			if known.Raw != absent.Raw {
				t.Errorf("%s tells who exists: %s, %s", name, known.Raw, absent.Raw)
			}
		}
	}
}

func TestGuessingIsLimitedAndTheBotGoesOn(t *testing.T) {
	s := newSite(t)
	call := everyRead["GET /settings"]
	for range 10 {
		s.expect(401, "guess", call)
	}
	if got := s.send("guess", call); got.Code != 429 || got.Header().Get("Retry-After") == "" {
		t.Errorf("the eleventh guess gave %d", got.Code)
	}
	s.expect(429, adminToken, call)
	s.expect(200, readToken, call)
}

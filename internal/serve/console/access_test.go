package console

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func (s *site) pages() []string {
	farmer := "/farmers/" + s.services.Settings.Pseudonym(asha)
	return []string{
		"/",
		"/farmers",
		farmer,
		farmer + "?q=payment",
		"/memories/" + s.payment,
		"/memories/" + s.cow,
		"/memories/" + s.loan,
		"/held",
		"/matters",
		"/plans",
		"/try",
		farmer + "?by=animal",
		farmer + "/more",
		farmer + "/why",
		"/matters?show=dormant",
	}
}

// adminCalls are good requests, but for who sends them.
func (s *site) adminCalls() (calls []*http.Request) {
	farmer := "/farmers/" + s.services.Settings.Pseudonym(asha)
	for path, form := range map[string]string{
		farmer + "/reply-use": "use=off", farmer + "/held/" + must(s.writer.Held(s.Context(), asha))[0].Ref: "decision=approve",
		"/memories/" + s.payment + "/correct": "text=It+came.", "/memories/" + s.cow + "/forget": "sure=on",
		"/plans/any/apply": "",
	} {
		calls = append(calls, s.request(http.MethodPost, path, strings.NewReader(form)))
	}
	return append(calls, s.request(http.MethodGet, "/matters/open-matters.csv", nil))
}

func TestReadingNeedsASignIn(t *testing.T) {
	s := newSite(t)
	s.cookies = nil
	for _, path := range append(s.pages(), "/plans/any") {
		s.get(200, path).has(`name="token"`).lacks("August", "2345")
	}
	for _, path := range []string{"/farmers", "/try", "/plans", "/plans/any"} {
		s.post(403, path, "question", "payment?").has(`name="token"`).lacks("2345")
	}
	s.post(403, "/signin", "token", "wrong").has("not the token")
	s.post(403, "/signin", "token", "")
	s.post(200, "/signin", "token", readToken, "next", "/matters").has("August payment", "read only")

	cookie := s.cookies[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, readToken) {
		t.Errorf("the cookie is %v", cookie)
	}
	s.post(200, "/signout")
	s.cookies = []*http.Cookie{cookie}
	s.get(303, "/matters")

	s.signIn(adminToken).get(200, "/held").has("Approve")
	s.now = s.now.Add(sessionTime + time.Minute)
	s.get(303, "/matters")
}

func TestSignInLeadsOnlyToOwnPages(t *testing.T) {
	s := emptySite(t)
	for _, next := range []string{"//other.invalid", `/\other.invalid`, "https://other.invalid", "/./\t/other.invalid", ""} {
		if got := s.post(303, "/signin", "token", adminToken, "next", next).Header().Get("Location"); got != "/" {
			t.Errorf("%q leads to %q", next, got)
		}
		if got := s.post(303, "/signin", "token", adminToken, "resend", next).Header().Get("Location"); got != "/" {
			t.Errorf("a form for %q is sent to %q", next, got)
		}
	}
	s.post(403, "/signin", "token", "anything")
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	before := s.export()
	for _, call := range append(s.adminCalls(), s.request("POST", "/signin", nil), s.request("POST", "/plans", nil)) {
		if call.Header.Set("Sec-Fetch-Site", "cross-site"); call.Method == http.MethodPost {
			s.send(403, call).has("another site")
		}
	}
	if s.export() != before {
		t.Error("the store changed")
	}
}

func TestPagesKeepNumbersAndMarkupToThemselves(t *testing.T) {
	s := newSite(t)
	for _, path := range s.pages() {
		page := s.get(200, path).lacks(asha, bhikha, "<script>", " style=")
		if policy := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
	s.get(200, "/matters").has(script, "…2345")

	s.signIn(adminToken)
	for _, list := range []string{"/", "/farmers", "/held", "/matters"} {
		s.get(200, list).lacks(asha, bhikha)
	}
	s.get(200, s.pageOf(asha)).has(asha)
	s.get(200, "/matters/open-matters.csv").has(asha + ",The office promised")
	s.get(200, s.pageOf(asha)).form("reply-use").send(200, "use", "off")
	if log := s.log.String(); !strings.Contains(log, "reply-off") || strings.Contains(log, asha) ||
		strings.Contains(log, adminToken) {
		t.Errorf("the log is %s", log)
	}
}

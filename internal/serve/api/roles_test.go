package api

import "testing"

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

package web

import (
	"net/http"
	"testing"
	"time"
)

func TestFailuresCountByClientAndPass(t *testing.T) {
	now := time.Now()
	a := &attempts{now: func() time.Time { return now }}
	from := func(address string) *http.Request { return &http.Request{RemoteAddr: address} }
	for range maxFailures {
		a.admit(from("[2001:db8::1]:1"), true)
	}
	if a.admit(from("[2001:db8::2]:2"), false) || !a.admit(from("192.0.2.1:1"), false) {
		t.Error("the limit is not by client")
	}
	now = now.Add(failureTime)
	if !a.admit(from("[2001:db8::1]:1"), false) {
		t.Error("the limit does not pass")
	}
}

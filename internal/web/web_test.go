package web

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
)

func TestCheck(t *testing.T) {
	both, _ := NewAccess(config.Memory{ReadToken: "r", AdminToken: "a"})
	readOnly, _ := NewAccess(config.Memory{ReadToken: "r"})
	adminOnly, _ := NewAccess(config.Memory{AdminToken: "a"})
	none, _ := NewAccess(config.Memory{})
	for i, c := range []struct {
		access                    Access
		role                      Role
		host, authorization, site string
		want                      int
	}{
		{both, Reader, "memory.example", "Bearer r", "", 200},
		{both, Reader, "localhost", "bearer  a", "", 200},
		{both, Reader, "localhost", "", "", 401},
		{both, Reader, "localhost", "Basic r", "", 401},
		{both, Admin, "localhost", "Bearer r", "", 401},
		{both, Admin, "localhost", "Bearer a", "same-origin", 200},
		{both, Admin, "localhost", "Bearer a", "cross-site", 403},
		{readOnly, Reader, "localhost", "Bearer ", "", 401},
		{adminOnly, Reader, "localhost", "", "", 200},
		{adminOnly, Admin, "localhost", "", "", 401},
		{none, Admin, "localhost", "Bearer ", "", 401},
		{none, Reader, "LOCALHOST:8080", "Bearer anything", "", 200},
		{none, Reader, "127.0.0.1:8080", "", "", 200},
		{none, Reader, "[::1]:8080", "", "", 200},
		{none, Reader, "rebound.example:8080", "", "", 403},
		{none, Reader, "127.0.0.1.example", "", "", 403},
		{none, Reader, "localhost.example", "", "", 403},
		{none, Reader, "", "", "", 403},
	} {
		request := httptest.NewRequest(http.MethodPost, "/", nil)
		request.Host, request.Header = c.host, http.Header{"Authorization": {c.authorization}, "Sec-Fetch-Site": {c.site}}
		got := 200
		if refusal, ok := errors.AsType[*Refusal](c.access.Check(request, c.role)); ok {
			got = refusal.Status
		}
		if got != c.want {
			t.Errorf("case %d gave %d, want %d", i, got, c.want)
		}
	}
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	if _, err := NewAccess(config.Memory{ReadToken: "same", AdminToken: "same"}); !errors.Is(err, fault.ErrInput) {
		t.Errorf("one token for both roles gave %v", err)
	}
	for address, want := range map[string]string{
		":0": "MEMORY_INTERNAL_TOKEN", "0.0.0.0:0": "MEMORY_INTERNAL_TOKEN", "[::]:0": "MEMORY_INTERNAL_TOKEN",
		"": "HOST:PORT", "8080": "HOST:PORT", "127.0.0.1:99999": "HOST:PORT", "http://127.0.0.1:0": "HOST:PORT",
	} {
		if _,
			err := (Access{admin: HashOf("a")}).Listen(address); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", address, err)
		}
	}
}

func TestServeBoundsHeadersAndDrains(t *testing.T) {
	listener, err := Access{}.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() {
		served <- Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			stop()
			for conn, err := net.Dial("tcp", address); err == nil; conn, err = net.Dial("tcp", address) {
				_ = conn.Close()
				time.Sleep(time.Millisecond)
			}
			if r.Context().Err() == nil && len(served) == 0 {
				_, _ = io.WriteString(w, "finished")
			}
		}), slog.New(slog.DiscardHandler))
	}()
	get := func(path string) (int, string) {
		answer, err := http.Get("http://" + address + path)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		body, _ := io.ReadAll(answer.Body)
		return answer.StatusCode, string(body)
	}
	if status, _ := get("/" + strings.Repeat("a", 2*maxHeaderBytes)); status != http.StatusRequestHeaderFieldsTooLarge {
		t.Fatalf("long headers gave %d", status)
	}
	if _, body := get("/"); body != "finished" {
		t.Errorf("the request in hand got %q", body)
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}

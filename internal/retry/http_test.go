package retry

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func newClient() *Client {
	return &Client{
		Policy: Policy{
			Service:   "the service",
			Tries:     3,
			FirstWait: time.Millisecond,
			Timeout:   time.Minute,
			Deadline:  time.Minute,
		},
		MaxReply: 6,
	}
}

// post sends "s3cret" in both the query and the body.
func post(t *testing.T, c *Client, server *httptest.Server) (status int, body string, err error) {
	t.Helper()
	defer server.Close()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/?user=s3cret", strings.NewReader("s3cret"))
	if err != nil {
		t.Fatal(err)
	}
	resp, err := c.Do(req)
	if err != nil {
		if strings.Contains(err.Error(), "s3cret") {
			t.Errorf("the error repeats the request: %v", err)
		}
		return 0, "", err
	}
	defer func() { _ = resp.Body.Close() }()
	content, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(content), err
}

// echo answers with the request's body under each status in turn. Status 0 cuts the answer off.
func echo(calls *atomic.Int32, statuses ...int) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", "/elsewhere")
		if status := statuses[calls.Add(1)-1]; status == 0 {
			w.Header().Set("Content-Length", "100")
		} else {
			w.WriteHeader(status)
		}
		_, _ = w.Write(body)
	}))
}

func TestClientTriesAgainOnlyWhatMayPass(t *testing.T) {
	for _, statuses := range [][]int{{429, 408, 200}, {0, 502, 200}, {400}, {401}, {307}, {503, 501}} {
		var calls atomic.Int32
		c, throttled := newClient(), false
		c.Throttled = func() { throttled = true }
		c.Final = func(status int, body []byte) bool { return status == 501 && string(body) == "s3cret" }
		status, body, err := post(t, c, echo(&calls, statuses...))
		if err != nil || status != statuses[len(statuses)-1] || body != "s3cret" || int(calls.Load()) != len(statuses) ||
			throttled != (statuses[0] == 429) {
			t.Errorf("%v gave %d, %q and %v after %d calls; throttled: %v", statuses, status, body, err, calls.Load(), throttled)
		}
	}
}

func TestClientFailures(t *testing.T) {
	if _, _, err := post(t, newClient(), echo(new(atomic.Int32), 500, 500, 503)); !errors.Is(err, ErrUnavailable) ||
		!strings.Contains(err.Error(), "503") {
		t.Errorf("server errors gave %v", err)
	}
	hangingUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	if _, _, err := post(t, newClient(), hangingUp); !errors.Is(err, ErrUnavailable) {
		t.Errorf("a server that hangs up gave %v", err)
	}
	small := newClient()
	small.MaxReply--
	if _, _, err := post(t, small, echo(new(atomic.Int32), 200)); !errors.Is(err, ErrReplyTooLarge) ||
		errors.Is(err, ErrUnavailable) {
		t.Errorf("a long reply gave %v", err)
	}
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	if _, _, err := post(t, newClient(), untrusted); err == nil || errors.Is(err, ErrUnavailable) ||
		!strings.Contains(err.Error(), "certificate") {
		t.Errorf("an untrusted certificate gave %v", err)
	}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for value, want := range map[string]time.Duration{
			"7": 7 * time.Second, "0.5": 500 * time.Millisecond, "": 0, "soon": 0, "-3": 0, "NaN": 0, "1e30": 1e6 * time.Second,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): time.Minute,
		} {
			if got := max(retryAfter(http.Header{"Retry-After": {value}}), 0); got != want {
				t.Errorf("%q gave %s, want %s", value, got, want)
			}
		}
	})
}

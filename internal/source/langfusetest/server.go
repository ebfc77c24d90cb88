// Package langfusetest is an in-process double of Langfuse's read API, v3 or v4, for tests.
//
// It filters, orders and pages as Langfuse's source does, with its faults: the traces route parses
// text that looks like JSON, and orders traces of one instant differently in each request.
package langfusetest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
)

// API is the kind of server.
type API string

const (
	// V3 has only the traces routes.
	V3 API = "v3"
	// V4 has only v2 observations, with each trace's input and output on an added root.
	V4 API = "v4"
	// V4Direct is V4 without the added root, so a trace's own input and output are lost.
	V4Direct API = "v4-direct"
)

// APIs lists every kind of server.
var APIs = []API{V3, V4, V4Direct}

const publicKey, secretKey = "pk-lf-test", "sk-lf-test"

// Server is the double. Set its fields before the first request.
type Server struct {
	URL string
	// MaxPage, if set, caps every page.
	MaxPage int
	// Ignored names query parameters that the server pays no heed to.
	Ignored []string
	// Before, if set, sees each request first, numbered from 1, and returns true if it has answered it.
	Before func(number int, w http.ResponseWriter, r *http.Request) bool

	mu       sync.Mutex
	api      API
	traces   []Trace
	requests []*url.URL
	served   int
}

// New starts a server that stops when the test ends.
func New(t testing.TB, api API, traces ...Trace) *Server {
	s := &Server{api: api}
	s.Add(traces...)
	running := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(running.Close)
	s.URL = running.URL
	return s
}

// Vars are the settings that point at the server.
func (s *Server) Vars() map[string]string {
	return map[string]string{"LANGFUSE_BASE_URL": s.URL, "LANGFUSE_PUBLIC_KEY": publicKey, "LANGFUSE_SECRET_KEY": secretKey}
}

// Config is [Server.Vars] as a settings group.
func (s *Server) Config() config.Source {
	return config.Source{BaseURL: s.URL, PublicKey: publicKey, SecretKey: secretKey}
}

// Add lets traces arrive.
func (s *Server) Add(traces ...Trace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, trace := range traces {
		trace.Time = trace.Time.UTC().Truncate(time.Millisecond)
		s.traces = append(s.traces, trace)
	}
}

// Remove lets traces expire.
func (s *Server) Remove(ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.traces = slices.DeleteFunc(s.traces, func(t Trace) bool { return slices.Contains(ids, t.ID) })
}

// Become changes the kind of server, as an upgrade does.
func (s *Server) Become(api API) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.api = api
}

// Requests returns the address of each request so far.
func (s *Server) Requests() []*url.URL {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Served counts the rows that lists have returned.
func (s *Server) Served() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.served
}

type object = map[string]any

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.URL)
	number := len(s.requests)
	s.mu.Unlock()
	if s.Before != nil && s.Before(number, w, r) {
		return
	}
	reply, status := s.answer(r, number)
	if status != http.StatusOK {
		reply = object{"message": http.StatusText(status)}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *Server) answer(r *http.Request, number int) (object, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	query := r.URL.Query()
	for _, name := range s.Ignored {
		query.Del(name)
	}
	user, password, _ := r.BasicAuth()
	traceID, isOneTrace := strings.CutPrefix(r.URL.Path, "/api/public/traces/")
	switch {
	case user != publicKey || password != secretKey:
		return nil, http.StatusUnauthorized
	case r.Method != http.MethodGet:
		return nil, http.StatusMethodNotAllowed
	case s.api == V3 && r.URL.Path == "/api/public/traces":
		return s.listTraces(query, number)
	case s.api == V3 && isOneTrace:
		return s.oneTrace(traceID)
	case s.api != V3 && r.URL.Path == "/api/public/v2/observations":
		return s.listObservations(query)
	}
	return nil, http.StatusNotFound
}

// limit returns the size of a page, and false if more than most was asked for.
func (s *Server) limit(query url.Values, most int) (int, bool) {
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil {
		limit = 50
	}
	ok := limit >= 1 && limit <= most
	if s.MaxPage > 0 {
		limit = min(limit, s.MaxPage)
	}
	return limit, ok
}

// passes applies the filters that both routes have. The lower bound is inclusive, the upper is not.
func passes(query url.Values, t *Trace, at time.Time, fromName, toName string) bool {
	from, noFrom := time.Parse(time.RFC3339, query.Get(fromName))
	to, noTo := time.Parse(time.RFC3339, query.Get(toName))
	return (noFrom != nil || !at.Before(from)) && (noTo != nil || at.Before(to)) &&
		allows(query, "userId", t.UserID) && allows(query, "environment", t.Environment)
}

func allows(query url.Values, name, value string) bool {
	return !query.Has(name) || slices.Contains(query[name], value)
}

func wants(query url.Values, group string) bool {
	return slices.Contains(strings.Split(query.Get("fields"), ","), group)
}

func timestamp(t time.Time) string { return t.Format("2006-01-02T15:04:05.000Z") }

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

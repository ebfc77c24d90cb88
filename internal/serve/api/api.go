// Package api answers the reply bot and staff's own tools over HTTP, as openapi.json describes.
//
// Every JSON answer under /memory carries memory_enabled. A route that the bot may call gives content only
// if the farmer's reply-use flag was read as on for that very request. An outage is 503, never an empty
// result. Logs carry the route's pattern and a pseudonym, never a path, a query or a body.
package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	workTime   = 10 * time.Second
	healthTime = 2 * time.Second
	// maxWorking bounds how many farmers are in memory at once. Other requests wait, within their workTime.
	maxWorking = 64

	farmerPath   = "/memory/{farmer}"
	reasonHeader = "X-Audit-Reason"
)

//go:embed openapi.json
var openAPI []byte

// Services is what the API works with.
type Services struct {
	Settings *config.Settings
	Store    store.Reader
	// Embedder stands in place of a recall engine, because the API must tell its failures from a client's.
	Embedder embed.Embedder
	Fit      *fit.Checker
	Writer   *writer.Writer
	Now      func() time.Time
}

type server struct {
	services Services
	access   web.Access
	log      *slog.Logger
	engine   *recall.Engine
	reader   store.Reader

	working      chan struct{}
	embedderFits atomic.Bool
}

// handler returns a [page], or what to encode as JSON.
type handler func(context.Context, *request) (any, error)

// route is one operation under [farmerPath].
type route struct {
	method string
	path   string
	role   web.Role
	answer handler
}

func (s *server) routes() []route {
	return []route{
		{http.MethodGet, "/settings", web.Reader, s.settings},
		{http.MethodGet, "/profile", web.Reader, s.reads(profile)},
		{http.MethodGet, "/keys", web.Reader, s.reads(metadataKeys)},
		{http.MethodPost, "/search", web.Reader, s.searches(hitsOf((*recall.Recall).SearchSummaries))},
		{http.MethodPost, "/search_expanded", web.Reader, s.searches(hitsOf((*recall.Recall).SearchPassages))},
		{http.MethodPost, "/context", web.Reader, s.searches(contextBlock)},
		{http.MethodGet, "/entries", web.Reader, s.reads(entries)},
		{http.MethodPost, "/entries/{id}/read", web.Reader, s.reads(s.read)},
		{http.MethodGet, "/entries/{id}/history", web.Reader, s.reads(history)},

		{http.MethodPost, "/entries", web.Staff, changes(s, `{"text": "Gauri is allergic to penicillin."}`, s.add)},
		{http.MethodPost, "/entries/{id}/correct", web.Staff, changes(s, `{"text": "It was Rs 4,560."}`, s.correct)},
		{http.MethodPost, "/entries/{id}/forget", web.Staff, changes(s, `{"text": "owes the shop", "confirm": true}`, s.forget)},

		{http.MethodPut, "/settings", web.Staff, s.changeSettings},
		{http.MethodGet, "/learning", web.Reader, s.learning},
		{http.MethodPut, "/learning", web.Staff, changes(s, learningExample, s.changeLearning)},
		{http.MethodGet, "/export", web.Staff, s.export},
		{http.MethodPost, "/erase", web.Admin, changes(s, `{"dry_run": true}`, s.erase)},
	}
}

// Routes adds /memory/, /health and /openapi.json to mux. They take every method, so as to refuse
// a wrong one in JSON; a catch-all beside them must therefore be "/", with no method.
func Routes(mux *http.ServeMux, services Services, access web.Access, log *slog.Logger) {
	s := &server{
		services: services,
		access:   access,
		log:      log,
		working:  make(chan struct{}, maxWorking),
		engine: recall.New(outsideEmbedder{services.Embedder}, services.Settings.Limits, services.Settings.Zone).
			WithDormancy(services.Settings.Policy.Retention()),
		reader: outsideReader{services.Store},
	}
	byPath := map[string][]route{}
	for _, each := range s.routes() {
		byPath[each.path] = append(byPath[each.path], each)
	}
	for path, routes := range byPath {
		mux.HandleFunc(farmerPath+path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, routes) })
	}
	mux.HandleFunc("/memory/", NotFound)
	mux.HandleFunc("/health", onlyGet(s.health))
	mux.HandleFunc("/openapi.json", onlyGet(func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, json.RawMessage(openAPI))
	}))
}

// NotFound answers a path that no route has.
func NotFound(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusNotFound, failure{Error: "there is no such route; /openapi.json lists them"})
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, routes []route) {
	started := time.Now()
	asked := &request{Request: r}
	answer, err := s.dispatch(w, asked, routes)
	status := statusOf(err)
	level := slog.LevelInfo
	pattern := strings.TrimSpace(asked.method + " " + r.Pattern)
	facts := []any{"route", pattern, "status", status, "ms", time.Since(started).Milliseconds()}
	if asked.farmer != "" {
		facts = append(facts, "farmer", s.services.Settings.Pseudonym(asked.farmer))
	}
	if asked.caller.Name != "" {
		facts = append(facts, "key", asked.caller.Name)
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "60")
	}
	switch {
	case status == http.StatusServiceUnavailable && r.Context().Err() != nil:
		answer = failure{Error: "the request was cancelled"}
		facts = append(facts, "cause", "the client left")
	case status == http.StatusServiceUnavailable:
		answer = failure{Error: err.Error()}
		level = slog.LevelError
		facts = append(facts, "cause", err.Error())
	case err != nil: // its cause may quote the request, so it stays out of the log
		answer = refusalOf(err, asked.enabled)
	}
	s.log.Log(r.Context(), level, "request", facts...)
	if download, isPage := answer.(page); isPage {
		download.write(w)
		return
	}
	writeJSON(w, status, answer)
}

func (s *server) dispatch(w http.ResponseWriter, asked *request, routes []route) (any, error) {
	chosen, err := choose(w, asked.Request, routes)
	if err != nil {
		return nil, err
	}
	asked.method = chosen.method
	asked.caller, err = s.access.Admit(asked.Request, chosen.role)
	if err != nil {
		return nil, err
	}
	if err := asked.receive(w); err != nil {
		return nil, err
	}
	// The store is not asked, so the answer cannot tell whether the farmer exists.
	if !asked.caller.Covers(asked.farmer) {
		return nil, &web.Refusal{Status: http.StatusForbidden, Cause: "this key does not cover that farmer"}
	}
	ctx, err := audit.As(asked.Context(), asked.caller.Name, asked.Header.Get(reasonHeader))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, workTime, fmt.Errorf("no answer in %s", workTime))
	defer cancel()
	select {
	case s.working <- struct{}{}:
		defer func() { <-s.working }()
		return chosen.answer(ctx, asked)
	case <-ctx.Done():
		return nil, errors.New("the server is too busy; try again")
	}
}

func choose(w http.ResponseWriter, r *http.Request, routes []route) (route, error) {
	var allowed []string
	for _, each := range routes {
		if each.method == r.Method || each.method == http.MethodGet && r.Method == http.MethodHead {
			return each, nil
		}
		allowed = append(allowed, each.method)
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return route{}, &web.Refusal{Status: http.StatusMethodNotAllowed, Cause: "this route takes " + strings.Join(allowed, " or ")}
}

func onlyGet(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := choose(w, r, []route{{method: http.MethodGet}}); err != nil {
			writeJSON(w, statusOf(err), failure{Error: err.Error()})
			return
		}
		handler(w, r)
	}
}

// health reads a point, which asks more of a store than describing it does.
// Anyone may call it, so only the log gets the cause.
func (s *server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), healthTime)
	defer cancel()
	if _, err := s.reader.Get(ctx, []string{store.SettingsID("")}, false); err != nil {
		s.log.Error("the store is out of reach", "route", r.Pattern, "cause", err.Error())
		writeJSON(w, http.StatusServiceUnavailable, map[string]string{"status": "unavailable"})
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

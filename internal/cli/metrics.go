package cli

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/amulmemory/amul-memory/internal/observe/telemetry"
	"github.com/amulmemory/amul-memory/internal/web"
)

// serveMetrics mounts /metrics behind the read token.
func serveMetrics(mux *http.ServeMux, metrics *telemetry.Metrics, access web.Access) {
	scrape := metrics.Handler()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if refusal, ok := errors.AsType[*web.Refusal](access.Check(r, web.Reader)); ok {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, refusal.Cause, refusal.Status)
			return
		}
		scrape.ServeHTTP(w, r)
	})
}

// measured mounts /metrics, and counts each request under its route's pattern: its path may hold a phone number.
func measured(mux *http.ServeMux, metrics *telemetry.Metrics, access web.Access) http.Handler {
	serveMetrics(mux, metrics, access)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		answer := &statusWriter{ResponseWriter: w}
		mux.ServeHTTP(answer, r)
		route := r.Pattern
		if r.Method == http.MethodConnect { // for its redirects, the mux gives a path as the pattern
			route = ""
		}
		metrics.Served(cmp.Or(route, "none"), cmp.Or(answer.status, http.StatusOK), time.Since(started))
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap serves [http.ResponseController].
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

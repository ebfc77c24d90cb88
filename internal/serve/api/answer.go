package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/writer"
)

// flag is part of every answer under /memory.
type flag struct {
	Enabled bool `json:"memory_enabled"`
}

type failure struct {
	flag
	Error string `json:"error"`
	// Current holds the versions that have replaced a stale one.
	Current []string `json:"current_ids,omitempty"`
}

func refusalOf(err error, enabled bool) failure {
	answer := failure{flag: flag{enabled}, Error: err.Error()}
	if stale, isStale := errors.AsType[*staleRef](err); isStale {
		answer.Current = stale.current
	}
	return answer
}

func statusOf(err error) int {
	refusal, refused := errors.AsType[*web.Refusal](err)
	switch {
	case err == nil:
		return http.StatusOK
	case refused:
		return refusal.Status
	case errors.As(err, new(*staleRef)):
		return http.StatusConflict
	case errors.Is(err, writer.ErrInUse):
		return http.StatusLocked
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, fault.ErrInput):
		return http.StatusBadRequest
	}
	return http.StatusServiceUnavailable
}

func writeJSON(w http.ResponseWriter, status int, answer any) {
	body, err := json.Marshal(answer)
	if err != nil { // such as a stored date past the year 9999
		writeJSON(w, http.StatusInternalServerError, failure{Error: "a stored value cannot be written as JSON"})
		return
	}
	send(w, status, "application/json", append(body, '\n'))
}

// page is a file to save. A browser must not show it as a page of the console's own site.
type page []byte

func (p page) write(w http.ResponseWriter) {
	w.Header().Set("Content-Disposition", `attachment; filename="memories.html"`)
	w.Header().Set("Content-Security-Policy", "sandbox")
	send(w, http.StatusOK, "text/html; charset=utf-8", p)
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // only a client that has left makes it fail
}

package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
)

// flag is part of every answer under /memory.
type flag struct {
	Enabled bool `json:"memory_enabled"`
}

type failure struct {
	flag
	Error string `json:"error"`
}

func statusOf(err error) int {
	refusal, refused := errors.AsType[*web.Refusal](err)
	switch {
	case err == nil:
		return http.StatusOK
	case refused:
		return refusal.Status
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
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // only a client that has left makes it fail
}

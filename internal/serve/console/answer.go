package console

import (
	"errors"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
)

// An answer sends a page, a file or a redirect.
type answer func(http.ResponseWriter) error

// handler may return both a page and an error. The page then says what went wrong, and keeps what was typed.
type handler func(*visit) (answer, error)

func (c *console) page(v *visit, name string, data any) answer {
	return func(w http.ResponseWriter) error {
		v.Data = data
		return c.pages.Render(w, http.StatusOK, name, v)
	}
}

func redirect(v *visit, path string) answer {
	return func(w http.ResponseWriter) error {
		http.Redirect(w, v.Request, path, http.StatusSeeOther)
		return nil
	}
}

func refuse(status int, cause string) error { return &web.Refusal{Status: status, Cause: cause} }

// noSuchPage answers a cut or mistyped link, and the address of a form opened again from the history.
func noSuchPage(*visit) (answer, error) {
	return nil, refuse(http.StatusNotFound, "there is no such page; choose one from the menu above")
}

// explain puts an error into words for the page, and returns its status.
func (c *console) explain(v *visit, err error) int {
	v.Problem = sentence(err.Error())
	refusal, refused := errors.AsType[*web.Refusal](err)
	switch {
	case refused:
		return refusal.Status
	case errors.Is(err, store.ErrNotFound):
		v.Problem = "There is no such memory. It may have been forgotten, or the link may be cut short."
		return http.StatusNotFound
	case errors.Is(err, fault.ErrInput):
		return http.StatusUnprocessableEntity
	case errors.Is(err, fault.ErrPartial):
		return http.StatusConflict
	}
	c.log.Error("console", "route", v.Pattern, "cause", err.Error())
	v.Problem = "This could not be done just now. Try again; if it goes on, tell whoever runs the server: " + err.Error()
	return http.StatusServiceUnavailable
}

// failing sends a page under the status of its error.
type failing struct {
	http.ResponseWriter
	status int
}

func (f *failing) WriteHeader(status int) { f.ResponseWriter.WriteHeader(max(status, f.status)) }

package console

import (
	"net/http"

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

// failing sends a page under the status of its error.
type failing struct {
	http.ResponseWriter
	status int
}

func (f *failing) WriteHeader(status int) { f.ResponseWriter.WriteHeader(max(status, f.status)) }

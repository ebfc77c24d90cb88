package console

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/web"
)

// visit is one request, and what every page knows of it.
type visit struct {
	*http.Request
	header http.Header

	SignedIn bool
	Admin    bool
	// Locked is set if the server has no admin token, so that nobody can change anything.
	Locked bool
	// Section is the first part of the path.
	Section string
	// Here is the page to come back to after signing in.
	Here string
	// Done tells of a change that was made, and Problem of one that was not.
	Done    string
	Problem string
	// Data is the page's own.
	Data any
}

func (c *console) visitOf(r *http.Request, header http.Header) *visit {
	section, _, _ := strings.Cut(r.URL.Path[1:], "/")
	v := &visit{
		Request: r,
		header:  header,
		Locked:  c.services.Settings.Memory.AdminToken.Reveal() == "",
		Section: section,
		Here:    r.URL.EscapedPath(),
		Done:    notices[r.URL.Query().Get("done")],
	}
	if r.Method == http.MethodPost {
		v.Here = pageOfForm(r)
	}
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		role, found := c.sessions.get(cookie.Value)
		v.SignedIn = found
		v.Admin = found && role == web.Admin
	}
	return v
}

// pageOfForm returns the page that holds the form which was sent.
func pageOfForm(r *http.Request) string {
	parts := strings.Split(r.URL.EscapedPath(), "/")
	return strings.Join(parts[:min(len(parts), 3)], "/")
}

// serve gives a route its visit and its time, and sends its answer under the status of its error.
func (c *console) serve(r route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), r.timeout())
		defer cancel()
		v := c.visitOf(request.WithContext(ctx), w.Header())
		if r.slow && (v.SignedIn || c.open()) {
			extendDeadlines(w, time.Now().Add(slowTime+workTime))
		}
		send, err := c.dispatch(r, v)
		if send == nil {
			send = c.page(v, "problem.html", nil)
		}
		if err != nil {
			w = &failing{ResponseWriter: w, status: c.explain(v, err)}
		}
		if err := send(w); err != nil {
			c.log.Error("console", "route", request.Pattern, "cause", err.Error())
		}
	})
}

// extendDeadlines ignores a connection that cannot move its deadlines, for which the server's own hold.
func extendDeadlines(w http.ResponseWriter, deadline time.Time) {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(deadline)
	_ = connection.SetWriteDeadline(deadline)
}

// dispatch runs a route's handler for a visitor who may use it.
func (c *console) dispatch(r route, v *visit) (answer, error) {
	if err := v.ParseForm(); err != nil {
		return nil, fault.Input("the form could not be read; it may hold more than %d MB", web.MaxFormBytes>>20)
	}
	switch {
	case r.who == readers && !v.SignedIn && !c.open():
		return redirect(v, "/signin?next="+url.QueryEscape(v.Here)), nil
	case r.who == admins && v.Locked:
		return nil, refuse(http.StatusForbidden, noAdminToken)
	case r.who == admins && !v.Admin:
		return c.page(v, "signin.html", v.Here), refuse(http.StatusForbidden, needsAdminToken)
	}
	return r.handle(v)
}

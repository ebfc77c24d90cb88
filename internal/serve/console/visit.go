package console

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/web"
)

// visit is one request, and what every page knows of it.
type visit struct {
	*http.Request
	header http.Header

	Caller   web.Caller
	SignedIn bool
	// Staff holds for an admin too.
	Staff bool
	Admin bool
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
		Section: section,
		Here:    r.URL.EscapedPath(),
		Done:    notices[r.URL.Query().Get("done")],
	}
	if r.Method == http.MethodPost {
		v.Here = pageOfForm(r)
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
		send, err := c.dispatch(w, r, v)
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

// dispatch runs a route's handler for a visitor who may use it, with him and his reason in the context.
func (c *console) dispatch(w http.ResponseWriter, r route, v *visit) (answer, error) {
	if err := c.identify(v); err != nil && r.who != anyone {
		return nil, err
	}
	if r.slow && v.SignedIn {
		extendDeadlines(w, time.Now().Add(slowTime+workTime))
	}
	if err := v.ParseForm(); err != nil {
		return nil, fault.Input("the form could not be read; it may hold more than %d MB", web.MaxFormBytes>>20)
	}
	switch {
	case r.who == anyone:
		return r.handle(v)
	case !v.SignedIn && (r.who == readers || r.method == http.MethodGet):
		return redirect(v, "/signin?next="+url.QueryEscape(v.Here)), nil
	case v.Caller.Role < roleNeeded[r.who]:
		return c.page(v, "signin.html", v.Here), refuse(http.StatusForbidden, r.needs())
	}
	ctx, err := audit.As(web.WithCaller(v.Context(), v.Caller), v.Caller.Name, v.PostForm.Get("reason"))
	if err != nil {
		return nil, err
	}
	v.Request = v.WithContext(ctx)
	send, err := r.handle(v)
	if err != nil || r.download == "" {
		return send, err
	}
	// A file that cannot be recorded is not sent.
	if err := c.recordDownload(v, r.download); err != nil {
		return nil, err
	}
	return send, nil
}

func (r route) needs() string {
	if r.who == staff {
		return "nothing was done, because this needs a staff or admin key; sign in with one, then do it again"
	}
	return "nothing was done, because this needs an admin key; sign in with one, then do it again"
}

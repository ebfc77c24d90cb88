package console

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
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
	// Here is the path of the page, and Section its first part.
	Here    string
	Section string
	query   url.Values
	// Typed is the form that was sent.
	Typed url.Values

	// Done tells of a change that was made, and Problem of one that was not.
	Done    string
	Problem string
	// Changes says why a form was stale.
	Changes []string
	// Unsent is set if a form is shown again on request, and failure if it is shown again for a cause.
	Unsent  bool
	failure error
	// Outage is set if trying again may help.
	Outage bool
	// Data is the page's own.
	Data any
}

// serve gives a route its visit and its time, and sends its answer under the status of its error.
func (c *console) serve(r route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), max(r.time, c.workTime))
		defer cancel()
		v := &visit{Request: request.WithContext(ctx), header: w.Header()}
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

// dispatch runs a route's handler for a visitor who may use it, with him and his reason in the context.
func (c *console) dispatch(w http.ResponseWriter, r route, v *visit) (answer, error) {
	unreadable := v.readForm(r)
	err := c.promptly(v.Context(), func(ctx context.Context) error { return c.identify(ctx, v) })
	switch {
	case unreadable != nil:
		return nil, unreadable
	case r.who == anyone:
		return r.handle(v)
	case err != nil:
		return nil, err
	case v.Caller.Role < roleNeeded[r.who]:
		return c.askToSignIn(v, r)
	}
	if r.time > 0 {
		if err := c.allowLonger(w, v, r.time); err != nil {
			return nil, err
		}
	}
	ctx, err := audit.As(web.WithCaller(v.Context(), v.Caller), v.Caller.Name, v.Typed.Get(fieldReason))
	if err != nil {
		return nil, err
	}
	v.Request = v.WithContext(ctx)
	v.Done = c.receipts.notice(v, v.URL.Query().Get(parameterDone))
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

func (v *visit) readForm(r route) error {
	err := v.ParseForm()
	v.Typed = v.PostForm
	if r.who != anyone {
		dropSignInFields(v.Typed)
	}
	v.locate()
	if err != nil {
		return fault.Input("the form could not be read; it may hold more than %d MB", web.MaxFormBytes>>20)
	}
	return nil
}

// promptly keeps one step of a slow route to the time of an ordinary page.
func (c *console) promptly(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.workTime)
	defer cancel()
	return step(ctx)
}

// allowLonger gives a slow route its time, but not to wait for a store that does not answer.
func (c *console) allowLonger(w http.ResponseWriter, v *visit, limit time.Duration) error {
	// Where a connection cannot move its deadlines, the server's own hold.
	deadline := time.Now().Add(limit + c.workTime)
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(deadline)
	_ = connection.SetWriteDeadline(deadline)
	return c.promptly(v.Context(), func(ctx context.Context) error {
		_, err := c.services.Store.Get(ctx, []string{store.ProfileID("")}, false)
		return err
	})
}

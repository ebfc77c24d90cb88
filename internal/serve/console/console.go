// Package console shows programme staff what is remembered and why, and lets them put it right.
//
// Reading follows the server's read rule. Every change is a POST that needs the admin token and goes
// through the writer. A farmer's whole id is in no list, address or log, and only an admin sees it.
package console

import (
	"context"
	"embed"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/writer"
)

//go:embed templates console.css
var files embed.FS

const (
	// workTime ends a request while its error can still be sent.
	workTime = 20 * time.Second
	// slowTime is for uploading or applying a plan, for the CSV, and for a model's answers.
	slowTime = 10 * time.Minute
)

type console struct {
	services *wire.Services
	access   web.Access
	log      *slog.Logger
	pages    web.Pages
	engine   *recall.Engine
	writer   *writer.Writer

	index *index
	// handles maps each pseudonym that a page has linked to back to its farmer.
	handles  sync.Map
	sessions *shelf[web.Role]
	plans    *shelf[*writer.Plan]
}

// visit is one request, and what every page knows of it.
type visit struct {
	*http.Request
	header http.Header

	SignedIn, Admin bool
	// Locked is set if the server has no admin token, so that nobody can change anything.
	Locked bool
	// Section is the first part of the path, and Here the page to come back to after signing in.
	Section, Here string
	Done, Problem string
	// Data is the page's own.
	Data any
}

// An answer sends a page, a file or a redirect.
type answer func(http.ResponseWriter) error

// handler may return both a page and an error. The page then says what went wrong, and keeps what was typed.
type handler func(*visit) (answer, error)

// Routes adds the console's pages to mux, and no catch-all. Work in the background ends with ctx.
func Routes(ctx context.Context, mux *http.ServeMux, services *wire.Services, access web.Access, log *slog.Logger) {
	c := &console{
		services: services, access: access, log: log, writer: services.Writer(),
		engine:   recall.New(services.Embedder, services.Settings.Limits, services.Settings.Zone),
		sessions: newShelf[web.Role](maxSessions, sessionTime, services.Now),
		plans:    newShelf[*writer.Plan](maxPlans, planTime, services.Now),
	}
	c.index = &index{life: ctx, services: services, writer: c.writer, log: log}
	c.pages = web.MustPages(files, "templates/*.html", c.funcs())

	hosts := web.Hosts(!c.open())
	quick := func(pattern string, h handler) { mux.Handle(pattern, web.Guard(hosts, c.serve(workTime, h))) }
	slow := func(pattern string, h handler) { mux.Handle(pattern, web.Guard(hosts, c.serve(slowTime, h))) }
	mux.Handle("GET /assets/{file}", web.Guard(hosts, web.Assets()))
	mux.Handle("GET /console.css", web.Guard(hosts, http.FileServerFS(files)))
	quick("GET /signin", c.signInForm)
	quick("POST /signin", c.signIn)
	quick("POST /signout", c.signOut)

	for _, section := range []string{"farmers", "memories", "matters", "held", "plans", "try", "signin"} {
		quick("GET /"+section+"/", noSuchPage)
	}
	quick("GET /{$}", c.reader(c.overview))
	quick("GET /farmers", c.reader(c.farmers))
	quick("POST /farmers", c.reader(c.findFarmer))
	quick("GET /farmers/{handle}", c.reader(c.farmer))
	quick("GET /memories/{id}", c.reader(c.memory))
	quick("GET /held", c.reader(c.held))
	quick("GET /matters", c.reader(c.matters))
	quick("GET /try", c.reader(c.tryForm))
	slow("POST /try", c.reader(c.try))
	quick("GET /plans", c.reader(c.planForm))
	mux.Handle("POST /plans", web.GuardUpload(hosts, maxPlanBytes, c.serve(slowTime, c.reader(c.uploadPlan))))
	quick("GET /plans/{key}", c.reader(c.plan))
	slow("POST /plans/{key}", c.reader(c.plan))

	slow("GET /matters/open-matters.csv", c.admin(c.mattersCSV))
	quick("POST /farmers/{handle}/reply-use", c.admin(c.setReplyUse))
	quick("POST /farmers/{handle}/held/{ref}", c.admin(c.decideHeld))
	quick("POST /memories/{id}/correct", c.admin(c.correct))
	quick("POST /memories/{id}/forget", c.admin(c.forget))
	slow("POST /plans/{key}/apply", c.admin(c.applyPlan))
}

func (c *console) serve(patience time.Duration, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		v := c.visitOf(r.WithContext(ctx), w.Header())
		if patience > workTime && (v.SignedIn || c.open()) {
			// If the connection cannot move its deadlines, the server's own hold.
			connection, deadline := http.NewResponseController(w), time.Now().Add(patience+workTime)
			_, _ = connection.SetReadDeadline(deadline), connection.SetWriteDeadline(deadline)
		}
		var send answer
		err := v.ParseForm()
		if err != nil {
			err = fault.Input("the form could not be read; it may hold more than %d MB", web.MaxFormBytes>>20)
		} else {
			send, err = handle(v)
		}
		if err != nil {
			if send == nil {
				send = c.page(v, "problem.html", nil)
			}
			w = &failing{w, c.explain(v, err)}
		}
		if err := send(w); err != nil {
			c.log.Error("console", "route", r.Pattern, "cause", err.Error())
		}
	})
}

// failing sends a page under the status of its error.
type failing struct {
	http.ResponseWriter
	status int
}

func (f *failing) WriteHeader(status int) { f.ResponseWriter.WriteHeader(max(status, f.status)) }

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

// noSuchPage answers a cut or mistyped link, and the address of a form opened again from the history.
func noSuchPage(*visit) (answer, error) {
	return nil, refuse(http.StatusNotFound, "there is no such page; choose one from the menu above")
}

func refuse(status int, cause string) error { return &web.Refusal{Status: status, Cause: cause} }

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

// outcomes are what a page says after a change. The address carries only the key, so a link cannot put words on a page.
var outcomes = map[string]string{
	"reply-on":  "Sarlaben uses this farmer's memories in her replies again.",
	"reply-off": "Sarlaben no longer uses this farmer's memories in her replies. She goes on learning.",
	"corrected": "The correction is saved. Sarlaben uses this version from now on.",
	"forgotten": "The memory is forgotten for good.",
	"removed":   "Those sentences are removed from every version.",
	"approved":  "Approved. It is now remembered.",
	"rejected":  "Rejected. Nothing of it is remembered.",
	"kept":      "The memory is in use again.",
}

// changed logs a change, brings the lists up to date, and leads to a page that says it is done.
func (c *console) changed(v *visit, farmer, outcome, path string) (answer, error) {
	c.log.Info("console change", "outcome", outcome, "farmer", c.services.Settings.Pseudonym(farmer))
	c.index.update(v.Context(), farmer)
	path, query, _ := strings.Cut(path, "?")
	return redirect(v, strings.TrimSuffix(path+"?done="+outcome+"&"+query, "&")), nil
}

func (c *console) visitOf(r *http.Request, header http.Header) *visit {
	v := &visit{Request: r, header: header, Locked: c.services.Settings.Memory.AdminToken.Reveal() == "", Done: outcomes[r.URL.Query().Get("done")]}
	v.Section, _, _ = strings.Cut(r.URL.Path[1:], "/")
	if v.Here = r.URL.EscapedPath(); r.Method == http.MethodPost {
		v.Here = pageOfForm(r)
	}
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		var role web.Role
		role, v.SignedIn = c.sessions.get(cookie.Value)
		v.Admin = v.SignedIn && role == web.Admin
	}
	return v
}

// pageOfForm returns the page that holds the form which was sent.
func pageOfForm(r *http.Request) string {
	parts := strings.Split(r.URL.EscapedPath(), "/")
	return strings.Join(parts[:min(len(parts), 3)], "/")
}

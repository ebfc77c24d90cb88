package console

import (
	"net/http"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/web"
)

const (
	// workTime ends a request while its error can still be sent.
	workTime = 20 * time.Second
	// slowTime is for uploading or applying a plan, for the CSV, and for a model's answers.
	slowTime = 10 * time.Minute
)

// audience says who may use a route. A row that names none is for admins.
type audience int

const (
	admins audience = iota
	staff
	readers
	anyone
)

var roleNeeded = map[audience]web.Role{admins: web.Admin, staff: web.Staff, readers: web.Reader}

type route struct {
	method string
	path   string
	who    audience
	handle handler
	// slow gives the route slowTime.
	slow bool
	// maxUpload is set for a route that takes a file of up to so many bytes.
	maxUpload int64
	// download is set for a route that gives a file. It is the action that the audit trail records.
	download string
}

// routes lists every page and form. No GET may change a memory.
func (c *console) routes() []route {
	const (
		get  = http.MethodGet
		post = http.MethodPost
	)
	return []route{
		{method: get, path: "/signin", who: anyone, handle: c.signInForm},
		{method: post, path: "/signin", who: anyone, handle: c.signIn},
		{method: post, path: "/signout", who: anyone, handle: c.signOut},

		{method: get, path: "/{$}", who: readers, handle: c.overview},

		{method: get, path: "/farmers", who: readers, handle: c.farmers},
		{method: post, path: "/farmers", who: readers, handle: c.findFarmer},
		{method: get, path: "/farmers/{handle}", who: readers, handle: c.farmer},
		{method: post, path: "/farmers/{handle}/reply-use", who: staff, handle: c.form(c.setReplyUse, c.farmer)},

		{method: get, path: "/memories/{id}", who: readers, handle: c.memory},
		{method: post, path: "/memories/{id}/correct", who: staff, handle: c.form(c.correct, c.memory)},
		{method: post, path: "/memories/{id}/forget", who: staff, handle: c.form(c.forget, c.memory)},

		{method: get, path: "/held", who: readers, handle: c.held},
		{method: post, path: "/farmers/{handle}/held/{ref}", who: staff, handle: c.form(c.decideHeld, c.held)},

		{method: get, path: "/matters", who: readers, handle: c.matters},
		{method: get, path: "/matters/open-matters.csv", who: staff, handle: c.mattersCSV, slow: true, download: "download matters"},

		{method: get, path: "/try", who: readers, handle: c.tryForm},
		{method: post, path: "/try", who: readers, handle: c.try, slow: true},

		{method: get, path: "/plans", who: readers, handle: c.planForm},
		{method: post, path: "/plans", who: readers, handle: c.uploadPlan, slow: true, maxUpload: maxPlanBytes},
		{method: get, path: "/plans/{key}", who: readers, handle: c.plan},
		{method: post, path: "/plans/{key}", who: readers, handle: c.plan, slow: true},
		{method: post, path: "/plans/{key}/apply", who: admins, handle: c.applyPlan, slow: true},

		{method: get, path: "/audit", who: admins, handle: c.audit},
	}
}

func (r route) timeout() time.Duration {
	if r.slow {
		return slowTime
	}
	return workTime
}

// mount adds the routes to mux, and under each of their sections a page for a link that leads nowhere.
func (c *console) mount(mux *http.ServeMux) {
	const hosts = web.AnyHost // every page needs a token
	mux.Handle("GET /assets/{file}", web.Guard(hosts, web.Assets()))
	mux.Handle("GET /console.css", web.Guard(hosts, http.FileServerFS(files)))

	sections := map[string]bool{}
	for _, r := range c.routes() {
		guarded := web.Guard(hosts, c.serve(r))
		if r.maxUpload > 0 {
			guarded = web.GuardUpload(hosts, r.maxUpload, c.serve(r))
		}
		mux.Handle(r.method+" "+r.path, guarded)
		if r.method == http.MethodGet && r.path != "/{$}" {
			section, _, _ := strings.Cut(r.path[1:], "/")
			sections[section] = true
		}
	}
	for section := range sections {
		mux.Handle("GET /"+section+"/", web.Guard(hosts, c.serve(route{who: anyone, handle: noSuchPage})))
	}
}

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
	// answerTime is for a model's answers.
	answerTime = 90 * time.Second
	// slowTime is for making, uploading, checking or applying a plan, for the CSV, and for a change to a whole farmer.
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
	// time is set for a route that needs more than workTime.
	time time.Duration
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
	replyUse := form{subject: c.replyUseSubject, read: c.setReplyUse, page: c.farmer}
	editField := form{subject: c.fieldSubject, read: c.editField, page: c.more}
	split := form{subject: c.memorySubject, read: c.split, page: c.splitForm}
	merge := form{subject: c.mergeSubject, read: c.merge, page: c.mergeForm}
	decideHeld := form{subject: c.heldSubject, read: c.decideHeld, page: c.held}
	applyPlan := form{subject: c.planSubject, read: c.applyPlan, page: c.checkedPlan}
	return []route{
		{method: get, path: "/signin", who: anyone, handle: c.signInForm},
		{method: post, path: "/signin", who: anyone, handle: c.signIn},
		{method: post, path: "/signout", who: anyone, handle: c.signOut},

		{method: get, path: "/{$}", who: readers, handle: c.overview},

		{method: get, path: "/farmers", who: readers, handle: c.orLookup(c.farmers, c.findFarmer)},
		{method: post, path: "/farmers", who: readers, handle: c.keepLookup(c.findFarmer)},
		{method: get, path: "/farmers/{handle}", who: readers, handle: c.farmer},
		{method: post, path: "/farmers/{handle}/reply-use", who: staff, handle: c.change(replyUse)},
		{method: get, path: "/farmers/{handle}/why", who: readers, handle: c.why},
		{method: get, path: "/farmers/{handle}/more", who: readers, handle: c.more},
		{method: get, path: "/farmers/{handle}/copy", who: staff, handle: c.readableCopy},
		{method: post, path: "/farmers/{handle}/add", who: staff, handle: c.moreForm(c.farmerVersion, c.add)},
		{method: post, path: "/farmers/{handle}/record/{field}", who: staff, handle: c.change(editField)},
		{method: post, path: "/farmers/{handle}/learning", who: staff, handle: c.moreForm(c.learningVersion, c.setLearning)},
		{method: post, path: "/farmers/{handle}/relearn", who: staff, handle: c.relearn, time: slowTime},
		{method: post, path: "/farmers/{handle}/move", who: staff, handle: c.moreForm(c.farmerVersion, c.move)},
		{method: post, path: "/farmers/{handle}/erase", who: admins, handle: c.moreForm(c.farmerVersion, c.erase)},
		{method: get, path: "/erasures/{key}", who: admins, handle: c.erasure},

		{method: get, path: "/memories/{id}", who: readers, handle: c.memory},
		{method: post, path: "/memories/{id}/correct", who: staff, handle: c.memoryForm(c.correct)},
		{method: post, path: "/memories/{id}/forget", who: staff, handle: c.memoryForm(c.forget)},
		{method: post, path: "/memories/{id}/forget-words", who: staff, handle: c.memoryForm(c.forgetWords)},
		{method: get, path: "/memories/{id}/split", who: staff, handle: c.splitForm},
		{method: post, path: "/memories/{id}/split", who: staff, handle: c.change(split)},
		{method: get, path: "/memories/{id}/merge", who: staff, handle: c.mergeForm},
		{method: post, path: "/memories/{id}/merge", who: staff, handle: c.change(merge)},

		{method: get, path: "/held", who: readers, handle: c.held},
		{method: post, path: "/farmers/{handle}/held/{ref}", who: staff, handle: c.change(decideHeld)},

		{method: get, path: "/matters", who: readers, handle: c.matters},
		{method: get, path: "/matters/open-matters.csv", who: staff, handle: c.mattersCSV, time: slowTime, download: "download matters"},

		{method: get, path: "/try", who: readers, handle: c.orLookup(c.tryForm, c.try)},
		{method: post, path: "/try", who: readers, handle: c.keepLookup(c.try), time: answerTime},

		{method: get, path: "/plans", who: readers, handle: c.planForm},
		{method: post, path: "/plans", who: readers, handle: c.uploadPlan, time: slowTime, maxUpload: maxPlanBytes},
		{method: get, path: "/plans/{key}", who: readers, handle: c.plan},
		{method: post, path: "/plans/{key}", who: readers, handle: c.plan, time: slowTime},
		{method: get, path: "/plans/{key}/check", who: readers, handle: c.checkedPlan},
		{method: post, path: "/plans/{key}/apply", who: admins, handle: c.change(applyPlan)},

		{method: get, path: "/audit", who: admins, handle: c.audit},
	}
}

// mount adds the routes to mux, and a page for a link that leads nowhere.
func (c *console) mount(mux *http.ServeMux, notFound http.Handler) {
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
	lost := web.Guard(hosts, c.serve(route{who: anyone, handle: noSuchPage}))
	for section := range sections {
		mux.Handle("GET /"+section+"/", lost)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept"), "text/html") {
			lost.ServeHTTP(w, r)
			return
		}
		notFound.ServeHTTP(w, r)
	})
}

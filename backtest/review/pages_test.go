package review

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs/pairstest"
	"github.com/amulmemory/amul-memory/internal/web/webtest"
)

// restartable serves one site after another at one address.
func restartable(t *testing.T) (base string, start func(http.Handler)) {
	var current atomic.Pointer[http.Handler]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		(*current.Load()).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, func(handler http.Handler) { current.Store(&handler) }
}

func TestAFormIsSavedUnderItsOwnReviewer(t *testing.T) {
	for _, invited := range [][]string{nil, {"one", "two"}} {
		s := open(t, experiment(1, 2))
		site, base := serve(t, s, invited...)
		v := newVisitor(t, base)
		for i, name := range []string{"one", "two"} {
			if invited == nil {
				v.ask(200, "/name", "reviewer="+name)
			} else {
				v.ask(200, site.Invitations[i].Path, "")
			}
		}
		has(t, v.ask(409, "/pairs/1", goodForm+"&as=one&shown=another"), "other answers", "my words")
		has(t, v.ask(200, "/pairs/1", goodForm+"&as=one&then=//elsewhere"), "Pair 2", `name="as" value="one"`)
		has(t, s.file(reviewsFile), `"reviewer":"one"`)
	}
}

func TestARestartKeepsTheReviewAndFollowupsAppear(t *testing.T) {
	s := open(t, experiment(1, 1))
	base, start := restartable(t)
	v := newVisitor(t, base)
	first := must(s.Site([]string{"one", "two"}, nil))
	start(first.Handler())
	v.ask(200, first.Invitations[0].Path, "")
	v.ask(401, "/pairs/1", goodForm+"&as=two")

	second := must(s.Site([]string{"one"}, nil))
	start(second.Handler())
	page := v.ask(401, "/pairs/1", goodForm+"&as=one")
	has(t, page, `name="reason" value="my words"`, "Save again")
	if strings.Contains(page, cow) {
		t.Error("a pair is shown without a link")
	}
	v.ask(200, second.Invitations[0].Path, "")
	has(t, v.ask(200, "/pairs/1", goodForm+"&as=one"), "every pair")

	more := experiment(2, 3)
	more.Pairs[1].Memory = nil
	pairstest.Append(t, s.dir, more)
	has(t, v.ask(200, "/", ""), "Pair 2", "1 of 2 saved")
	has(t, v.ask(200, "/pairs/2", goodForm), "Still being answered: 1 pair")
}

func TestNothingTypedIsLostInChromium(t *testing.T) {
	b := webtest.Start(t)
	e := experiment(1, 3)
	e.Pairs[0].Earlier = slices.Repeat(e.Pairs[0].Earlier, 4)
	s := open(t, e)
	base, start := restartable(t)
	site := must(s.Site(nil, nil)).Handler()
	start(site)
	b.Open(base + "/?as=one")
	holds := func(what, expression string) {
		t.Helper()
		if !webtest.Eval[bool](b, expression) {
			t.Errorf("%s: %s", what, b.Text("main"))
		}
	}
	const dockInView = `document.querySelector(".dock").getBoundingClientRect().bottom <= innerHeight + 1`
	holds("the choices are out of view", dockInView)
	b.Press("5" + kb.ArrowDown + kb.ArrowRight)
	b.Click("[name=score_b][value='5']")
	b.Press(kb.ArrowDown + kb.ArrowRight + "n")
	has(t, b.Text("main"), "Pair 1", "Not saved yet")
	b.Look("pair-unsaved")
	b.PressToLeave("a\r")
	has(t, s.file(reviewsFile), `"score_a":5,"score_b":5`)

	b.PressToLeave("p")
	b.PressToLeave("bn")
	has(t, s.file(reviewsFile), `"winner":"B"`)

	// The server fails as the review is sent, and Back finds it again.
	b.Press("2es/kept\x1b")
	start(http.NotFoundHandler())
	b.PressToLeave("\r")
	start(site)
	b.Back()
	holds("Back lost the review", `document.forms[0].reason.value === "kept" && document.forms[0].score_a.value === "2"`)
	has(t, b.Text("main"), "not saved")

	// The server hangs on the first click, and the second goes through.
	var posts atomic.Int32
	second := make(chan int, 1)
	released := make(chan struct{})
	defer close(released)
	start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && posts.Add(1) == 1 {
			site.ServeHTTP(httptest.NewRecorder(), r)
			<-released
			return
		}
		if r.Method == http.MethodPost {
			answer := httptest.NewRecorder()
			site.ServeHTTP(answer, r)
			second <- answer.Code
			w.WriteHeader(http.StatusNoContent) // the page stays, so that the test can go on from it
			return
		}
		site.ServeHTTP(w, r)
	}))
	webtest.Eval[int](b, `window.setTimeout = ((later) => (run) => later(run, 300))(setTimeout);
		new MutationObserver(() => document.forms[0].requestSubmit())
			.observe(document.querySelector("[data-while=waiting]"), { attributes: true }); 0`)
	b.Press("\r")
	select {
	case status := <-second:
		if status != http.StatusSeeOther {
			t.Errorf("the second click gave %d", status)
		}
	case <-time.After(time.Minute):
		t.Fatal("the page never said that the server hangs")
	}
	has(t, s.file(reviewsFile), `"reason":"kept"`)

	b.Phone()
	b.Open(base + "/pairs/1?as=one")
	holds("the choices are out of view on a phone", dockInView)
	holds("a target is under 44 pixels", `[...document.querySelectorAll("main a, nav a, button, summary, .choice, .check")]
		.every((target) => Math.min(target.offsetWidth, target.offsetHeight) >= 44)`)
}

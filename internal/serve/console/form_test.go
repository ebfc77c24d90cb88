package console

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// changingForm opens a form that changes the store, and gives the fields that carry it out.
type changingForm struct {
	open   func(*site) shownForm
	fields []string
}

func onMemory(action string) func(*site) shownForm {
	return func(s *site) shownForm { return s.get(200, "/memories/"+s.payment).form(action) }
}

func onMore(action string) func(*site) shownForm {
	return func(s *site) shownForm { return s.more(asha).form(action) }
}

// chosen opens a page of the payment's memory, and picks the choice with those words.
func chosen(action, field, words string) func(*site) shownForm {
	return func(s *site) shownForm {
		page := s.get(200, "/memories/"+s.payment+"/"+action)
		form := page.form(action)
		form.hidden = append(form.hidden, field, page.box(words))
		return form
	}
}

// changingForms has every such form, by its route. Each is put through all the tests of this file.
var changingForms = map[string]changingForm{
	"/memories/{id}/correct":           {onMemory("correct"), []string{"text", "It has come.", "keep", "on"}},
	"/memories/{id}/forget":            {onMemory("forget$"), []string{"sure", "on"}},
	"/memories/{id}/forget-words":      {onMemory("forget-words"), []string{"words", "office promised", "sure", "on"}},
	"/memories/{id}/split":             {chosen("split", "move", "short by"), []string{"headline", "Short.", "rest", "Due.", "sure", "on"}},
	"/memories/{id}/merge":             {chosen("merge", "other", "ગૌરી"), []string{"headline", "One matter.", "sure", "on"}},
	"/farmers/{handle}/add":            {onMore("/add"), []string{"fact", "She has a new shed.", "sure", "on"}},
	"/farmers/{handle}/record/{field}": {onMore("/record/name_used"), []string{"value", "Asha"}},
	"/farmers/{handle}/learning":       {onMore("/learning"), []string{"learn", "off"}},
	"/farmers/{handle}/move":           {onMore("/move"), []string{"number", newNumber, "sure", "on"}},
	"/farmers/{handle}/erase":          {onMore("/erase"), []string{"sure", "on"}},
	"/farmers/{handle}/reply-use": {
		func(s *site) shownForm { return s.get(200, s.pageOf(asha)+"?status=open").form("reply-use") },
		[]string{"use", "off"},
	},
	"/farmers/{handle}/held/{ref}": {
		func(s *site) shownForm { return s.get(200, "/held").form("/held/") },
		[]string{"decision", "approve", "sure", "on"},
	},
	"/plans/{key}/apply": {
		func(s *site) shownForm {
			return s.upload(200, s.planFile(0)).form("/plans/").send(200, "check", "1", "keep", "2").form("/apply")
		},
		nil,
	},
}

const reason = "the society rang"

// forEachForm gives test a form that is filled in, with a reason.
func forEachForm(t *testing.T, prepare func(*site), test func(*site, shownForm)) {
	for path, changing := range changingForms {
		t.Run(path, func(t *testing.T) {
			s := newSite(t)
			if prepare != nil {
				prepare(s)
			}
			form := changing.open(s.signIn(adminToken))
			form.hidden = slices.Concat(form.hidden, changing.fields, []string{"reason", reason})
			test(s, form)
		})
	}
}

// decisions counts a move once, though it is recorded under both numbers.
func (s *site) decisions() []audit.Entry {
	entries := must(audit.List(s.Context(), s.services.Store, audit.Filter{}))
	return slices.DeleteFunc(entries, func(entry audit.Entry) bool { return entry.Reason != reason || entry.Ref == "old number" })
}

func (f shownForm) request(ctx context.Context) *http.Request {
	form := url.Values{}
	for pair := range slices.Chunk(f.hidden, 2) {
		form.Add(pair[0], pair[1])
	}
	return f.site.request(http.MethodPost, f.action, strings.NewReader(form.Encode())).WithContext(ctx)
}

func TestEveryChangingFormIsListed(t *testing.T) {
	for _, r := range new(console).routes() {
		if strings.HasSuffix(r.path, "/relearn") { // it only makes a plan
			continue
		}
		if _, listed := changingForms[r.path]; !listed && r.method == http.MethodPost && roleNeeded[r.who] > roleNeeded[readers] {
			t.Errorf("add %s to changingForms", r.path)
		}
	}
}

func TestADoubleClickAndBackMakeOneDecision(t *testing.T) {
	t.Parallel()
	forEachForm(t, nil, func(s *site, form shownForm) {
		var clicks sync.WaitGroup
		for range 2 {
			clicks.Go(func() {
				got := httptest.NewRecorder()
				s.mux.ServeHTTP(got, form.request(s.Context()))
				if got.Code != http.StatusSeeOther {
					s.Errorf("a click gave %d: %s", got.Code, got.Body)
				}
			})
		}
		clicks.Wait()
		form.send(200).find(`role="status">[^<]*(farmer)`)

		s.now = s.now.Add(receiptTime + time.Second)
		late := httptest.NewRecorder()
		s.mux.ServeHTTP(late, form.request(s.Context()))
		response{s, late}.has("What you typed", reason).lacks(`role="status"`)
		if made := s.decisions(); len(made) != 1 {
			s.Errorf("the audit trail has %+v", made)
		}
	})
}

func TestAFormWithNoVersionDoesNothing(t *testing.T) {
	t.Parallel()
	forEachForm(t, nil, func(s *site, form shownForm) {
		before := s.export()
		form.hidden[slices.Index(form.hidden, fieldVersion)+1] = ""
		form.send(409).has("What changed", ">"+reason+"</textarea>")
		if s.export() != before {
			s.Error("the store changed")
		}
	})
}

func TestAnEndedSignInKeepsTheForm(t *testing.T) {
	t.Parallel()
	forEachForm(t, nil, func(s *site, form shownForm) {
		s.post(200, "/signout")
		signIn := form.send(403).has("sign-in has ended").form("/signin")
		signIn = signIn.send(403, "token", "mistyped").lacks("mistyped").form("/signin")
		page := signIn.send(200, "token", adminToken).has("Nothing was done yet", ">"+reason+"</textarea>").lacks(adminToken)
		if again := page.form(form.action + "$"); !slices.Equal(again.hidden[:2], form.hidden[:2]) || again.hidden[5] != form.hidden[5] {
			s.Errorf("the form came back as %q, and was %q", again.hidden, form.hidden)
		}
		if len(s.decisions()) > 0 {
			s.Error("signing in made the change")
		}
	})
}

// stalling is a store that can hang: in its reads until they are given up, or in its writes until it is released.
type stalling struct {
	store.Store
	reads   atomic.Bool
	writes  atomic.Bool
	reached chan struct{}
	release chan struct{}
}

func (s *site) stall() *stalling {
	slow := &stalling{Store: s.services.Store, reached: make(chan struct{}), release: make(chan struct{})}
	s.services.Store = slow
	s.writer = s.services.Writer()
	s.start()
	return slow
}

func (s *stalling) wait(ctx context.Context) error {
	if s.reads.Load() {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (s *stalling) Get(ctx context.Context, ids []string, vectors bool) ([]store.Point, error) {
	points, err := s.Store.Get(ctx, ids, vectors)
	return points, errors.Join(err, s.wait(ctx))
}

func (s *stalling) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	return errors.Join(s.Store.Scan(ctx, filter, visit), s.wait(ctx))
}

func (s *stalling) PutRecords(ctx context.Context, records []store.Record) error {
	if s.writes.CompareAndSwap(true, false) {
		close(s.reached)
		<-s.release
	}
	return s.Store.PutRecords(ctx, records)
}

func TestAWriteThatHangsGivesAPageAndIsDoneOnce(t *testing.T) {
	t.Parallel()
	var slow *stalling
	forEachForm(t, func(s *site) { slow = s.stall() }, func(s *site, form shownForm) {
		slow.writes.Store(true)
		ctx, giveUp := context.WithCancel(s.Context())
		go func() {
			<-slow.reached
			giveUp()
		}()
		page := s.send(503, form.request(ctx)).has("not known yet whether it was saved", reason)
		close(slow.release)
		page.form(form.action).send(200).has(`role="status"`)
		if made := s.decisions(); len(made) != 1 {
			s.Errorf("the audit trail has %+v", made)
		}
	})
}

func TestAStoreThatHangsGivesAPage(t *testing.T) {
	s := newSite(t)
	s.workTime = 50 * time.Millisecond
	s.stall().reads.Store(true)
	s.signIn(adminToken)
	for _, path := range []string{"/", "/farmers", "/matters/open-matters.csv", "/memories/" + s.payment} {
		s.get(503, path).has("Try again").lacks("context deadline")
	}
	s.post(503, "/try", "farmer", asha, "question", "Is it paid?").has("did not answer in time", "Is it paid?", "Send it again")
	s.post(503, "/memories/"+s.payment+"/correct", "once", "1", "text", "It has come.").has("It has come.", "Send it again")
}

func TestAStaleFormUndoesNobodysWork(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	memory := "/memories/" + s.payment
	mine := s.get(200, memory).form("correct")
	s.get(200, memory).form("forget-words").send(200, "words", "office promised").confirm()
	mine = mine.send(409, "text", "He rang again.", "keep", "on").
		has("The summary is now", "no longer there", ">He rang again.</textarea>").
		lacks("office promised").
		form("correct")

	s.get(200, memory).form("correct").send(200, "text", "It was paid.", "headline", "Paid in full.", "status", "resolved")
	mine = mine.send(409, "text", "He rang again.", "keep", "on").
		has("The summary is now: Paid in full.", "The status is now: resolved", "It was paid.").
		form("correct")
	s.tell(writer.Options{}, asha, 25, schema.Proposal{Headline: "I sold a buffalo."}) // another matter
	mine.send(200, "text", "He rang again.", "keep", "on").has("He rang again.")
	s.get(200, s.pageOf(asha)+"?status=resolved").has("Paid in full.")
	if strings.Contains(s.export(), "office promised") {
		t.Error("the forgotten words are back")
	}
}

func TestANoticeDoesNotOutliveWhatItQuotes(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	back := s.get(200, "/held?farmer="+s.services.Settings.Pseudonym(asha)).form("/held/").send(303, "decision", "reject")
	s.get(200, back.Header().Get("Location")).has("loan for a shed")
	s.get(200, "/memories/"+s.loan).form("forget$").send(200).confirm()
	s.get(200, back.Header().Get("Location")).lacks("loan for a shed")
}

func TestSignInKeepsTheQueryAndTheTicks(t *testing.T) {
	s := newSite(t)
	page := s.upload(200, s.planFile(0)).form("/plans/").send(200, "keep", "0", "keep", "1", "signin", "1")
	page.form("/signin").send(200, "token", adminToken).has(`value="1" checked`, `value="2" id=`)

	farmer := s.pageOf(asha)
	s.cookies = nil
	s.get(200, farmer+"?q=payment+short&asof=2026-09-01").form("/signin").send(200, "token", readToken).
		has(`value="payment short"`, "end of 1 Sep 2026")
	s.cookies = nil
	s.post(403, "/try", "farmer", asha, "question", "Is it paid?").form("/signin").send(200, "token", readToken).
		has(">Is it paid?</textarea>", "office promised")
}

// racing is a store that lets someone else go first when a lease is next asked for.
type racing struct {
	store.Store
	other atomic.Pointer[func()]
}

func (r *racing) Swap(ctx context.Context, old string, next store.Record) (bool, error) {
	if other := r.other.Swap(nil); other != nil {
		(*other)()
	}
	return r.Store.Swap(ctx, old, next)
}

func TestAChangeJustBeforeTheLeaseMakesAFormStale(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"/farmers/{handle}/erase", "/farmers/{handle}/move", "/memories/{id}/forget"} {
		s := newSite(t)
		direct := s.writer
		raced := &racing{Store: s.services.Store}
		s.services.Store = raced
		s.writer = s.services.Writer()
		s.start()
		form := changingForms[action].open(s.signIn(adminToken))
		other := func() {
			must(direct.Correct(t.Context(), asha, s.payment, writer.Correction{Text: "It was paid.", Headline: "Paid in full."}))
		}
		raced.other.Store(&other)
		form.send(409, changingForms[action].fields...).has("What changed", "Paid in full.")
		s.get(200, s.pageOf(asha)).has("Paid in full.")
	}
}

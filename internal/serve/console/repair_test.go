package console

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const newNumber = "9333354321"

// more opens that page of a farmer, even if nothing is remembered of him.
func (s *site) more(farmer string) response {
	s.Helper()
	found := httptest.NewRecorder()
	s.mux.ServeHTTP(found, s.request(http.MethodPost, "/farmers", strings.NewReader("farmer="+farmer)))
	if found.Code == http.StatusNotFound {
		return s.get(200, response{s, found}.find(`id="anyway" href="([^"]+)"`)+"/more")
	}
	return s.get(200, found.Header().Get("Location")+"/more")
}

// box returns the value of the box or the choice whose label has those words.
func (r response) box(words string) string {
	r.Helper()
	return r.find(`value="([^"]+)"[^>]*><span[^>]*>[^<]*` + words)
}

// previews checks that a form shows what it would do and writes nothing.
func (f shownForm) previews(fields ...string) response {
	f.site.Helper()
	before := f.site.export()
	page := f.send(200, fields...).isPlain()
	if f.site.export() != before {
		f.site.Error("a preview changed the store")
	}
	return page
}

func TestSplitAndJoinAgain(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	page := s.get(200, "/memories/"+s.payment+"/split").isPlain()
	short := page.box("short by")
	names := []string{"headline", "August is Rs 4,650 short.", "rest", "The office made a promise."}
	page.form("split").send(422, names...).has("tick the statements", ">August is Rs 4,650 short.</textarea>").isPlain()

	must(s.writer.Correct(t.Context(), asha, s.payment, writer.Correction{Text: "The secretary has the file."}))
	names = append(names, "move", short, "rest-status", "pending")
	page = page.form("split").send(409, names...).has("The secretary has the file.", short+`" checked`)
	page = page.form("split").previews(names...).has("What moves out", "What stays").confirm().has("is now two")
	moved := page.find(`href="(/memories/[^"]+)">August is Rs 4,650 short.`)
	s.get(200, moved).has("My August payment is short", ", split ")
	s.get(200, s.pageOf(asha)+"?status=pending").has("The office made a promise.")
	s.get(200, moved+"/split").has("only one statement")

	page = s.get(200, moved+"/merge").isPlain().lacks("yearly bonus", "loan for a shed")
	page.form("merge").previews("other", page.box("made a promise"), "headline", "August is still unpaid.").
		has("short by Rs 4,650", "secretary").confirm().has("are now one", "August is still unpaid.", "secretary")
	s.get(422, "/memories/"+s.loan+"/merge").has("not in use")
}

func TestAddAFactAndCorrectItsDeadlineAndDetails(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	fact := []string{"fact", "The calf is due for its vaccine.", "status", "open", "detail", "Animal", "values", "Kali"}
	page := s.more(asha).isPlain().form("/add").previews(append(fact, "deadline", "2026-11-05")...).
		confirm().has("deadline 5 Nov 2026", "Animal: Kali", "staff")
	s.more(asha).form("/add").send(422, "fact", "The calf is due for its vaccine.", "deadline", "soon").isPlain()
	page = page.form("correct").previews("deadline", "2026-11-20", "detail", "Animal", "values", "Kali\r\nGauri", "keep", "on", "look", "1").
		confirm().has("deadline 20 Nov 2026", "Animal: Kali, Gauri")
	page.form("correct").send(422, "deadline", "2026-11-21", "no-deadline", "on").has("either give")
	page.form("correct").send(422, "detail", "Animal").has("type the value")
	page.form("correct").send(422, "deadline", "2026-11-21", "status", "resolved").isPlain()
	page.form("correct").send(200, "no-deadline", "on", "detail", "Animal", "no-detail", "on").lacks("; deadline", "Animal: ")
	s.more(asha).form("/add").send(422, "fact", "The calf is due for its vaccine.").has("Another memory says that already").isPlain()
}

func TestEditTheStandingRecord(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	mine := s.more(asha).has(">Ashaben</textarea>").form("record/name_used")
	s.more(asha).form("record/name_used").send(200, "value", "આશાબેન").has("આશાબેન", "from staff").isPlain()
	page := mine.send(409, "clear", "1").has("Name used is now: આશાબેન")
	page.form("record/name_used").send(422, "value", strings.Repeat("long ", 200)).isPlain()
	page.form("record/name_used").previews("clear", "1").has("આશાબેન").confirm().has("Empty so far")
}

func TestMoveEraseAndLearnAgain(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]vars{"sqlite": {}, "qdrant": qdranttest.New(t).Vars(false)} {
		t.Run(name, func(t *testing.T) {
			if name == "qdrant" {
				settings["MEMORY_DB"] = ""
				settings["EMBED_MODEL"] = "builtin"
			}
			s := newSite(t, settings).signIn(adminToken)
			s.more(asha).form("/move").send(422, "number", "93333").has("ten digits").isPlain()
			s.more(asha).form("/move").previews("number", bhikha).has("cannot be parted again", "1 memory in use")
			stale := s.more(asha).form("/erase")
			s.more(asha).form("/move").previews("number", "+91 93333 54321").has("2 memories in use").lacks("cannot be parted").
				confirm().has("Farmer "+newNumber, "August payment", "Ashaben")
			s.get(200, "/farmers").has("…4321").lacks("…2345")
			stale.send(409, "sure", "on").has("moved to another number").isPlain()

			s.tell(writer.Options{}, bhikha, 5, schema.Proposal{Headline: "I sold a buffalo."})
			receipt := s.more(newNumber).form("/erase").previews("stop", "on").has("2 memories in use").
				confirm().isPlain().has("Receipt", "2 memories in use", "What this cannot reach", "Learning is off").
				lacks("August", "can find out more")
			if strings.Contains(s.export(), "August") || !strings.Contains(s.export(), "buffalo") {
				t.Errorf("after %s the store holds %s", receipt.Body, s.export())
			}

			page := s.post(404, "/farmers", "farmer", newNumber).find(`id="anyway" href="([^"]+)"`)
			s.get(200, page).has("learning is off", "was erased")
			s.more(newNumber).form("/add").send(422, "fact", "He has a cow.").has("switch it on first")
			s.more(newNumber).form("/learning").send(200, "learn", "on").lacks("learning is off")
		})
	}
}

func TestAnErasureTakesTheFarmersPlansToo(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	plan := s.upload(303, s.planFile(0)).Header().Get("Location")
	s.more(bhikha).form("/erase").send(200).confirm()
	s.get(404, plan).lacks("chaff cutter")
}

func TestTheFarmersCopyIsRecorded(t *testing.T) {
	s := newSite(t)
	page := s.pageOf(asha)
	s.signIn(s.key(keys.Request{Name: "meena", Role: "staff"}))
	got := s.get(200, page+"/copy").has("August payment", "ગૌરી").lacks("<script>", "loan for a shed")
	if name := got.Header().Get("Content-Disposition"); !strings.HasPrefix(name, "attachment") || strings.Contains(name, asha) {
		t.Errorf("the file is %q", name)
	}
	s.signIn(adminToken).get(200, page).has("meena</b> took a readable copy")
}

func TestALimitedKeyReachesNobodyElse(t *testing.T) {
	t.Parallel()
	s := newSite(t).signIn(adminToken)
	others := s.tell(writer.Options{}, bhikha, 5, schema.Proposal{Headline: "I sold a buffalo."})
	receipt := s.more("9222200000").form("/erase").send(303, "sure", "on").Header().Get("Location")
	s.signIn(s.key(keys.Request{Name: "union", Role: "admin", Farmers: []string{asha, newNumber}}))
	before := s.export()
	same := func(status int, form shownForm, field, theirs, nobodys string) {
		t.Helper()
		problem := func(value string) string {
			return form.send(status, field, value, "headline", "One matter.", "sure", "on").find(`role="alert"><p>([^<]*)`)
		}
		if got, want := problem(theirs), problem(nobodys); got != want {
			t.Errorf("another's gives %q, and nobody's %q", got, want)
		}
	}
	same(403, s.more(asha).form("/move"), "number", bhikha, "9444400000")
	same(404, s.get(200, "/memories/"+s.payment+"/merge").form("merge"), "other", others, "00000000-0000-4000-8000-000000000009")
	s.get(200, s.pageOf(asha)+"/why?q=buffalo").has("Nothing that is kept").lacks("I sold")
	s.get(404, receipt)
	s.post(404, "/farmers", "farmer", "9444400000").lacks("anyway")
	if s.export() != before {
		t.Error("the store changed")
	}
	s.more(asha).form("/move").send(200, "number", newNumber).confirm().has("August payment")
}

func TestWhyIsThisMissing(t *testing.T) {
	s := newSite(t)
	write := writer.Options{RunID: "run", NoModel: true}
	s.learn(write, asha, 16, "What does maize cost today?", schema.Proposals{})
	turns := s.turn(asha, 17, "I bought some feed.")
	session := must(s.writer.Begin(t.Context(), asha, turns, write))
	draft := session.Draft(turns)
	draft.Check(schema.Proposals{Memories: []schema.Proposal{{Headline: "Feed.", Account: "Feed.", Evidence: cite("never said")}}})
	if err := draft.Finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	must(draft.Commit(t.Context()))
	_ = session.Close()

	why := s.pageOf(asha) + "/why"
	s.get(200, why).isPlain().has("Name used: Ashaben", "asked to have something forgotten").lacks("loan for a shed", "not read")
	s.get(200, why+"?q=short").has("1 Sep 2026", "/memories/"+s.payment).lacks("16 Sep")
	s.get(200, why+"?day=2026-09-16").has("nothing in it was found worth keeping").lacks("August")
	s.get(200, why+"?day=2026-09-17").has("not the farmer's own words")
	s.get(200, why+"?day=2026-09-18").has("knows no message")
	s.get(200, why+"?q=maize").has("Try the day alone")
	judged := writer.Finding{Fate: writer.FateRejected, Code: string(schema.CodeJudge), Reason: "the judge refused it: a price; no fact"}
	if got := findingRowOf(judged).Why; !strings.HasSuffix(got, "turned it down: a price; no fact") {
		t.Errorf("a verdict reads %q", got)
	}
	s.get(422, why+"?day=yesterday").has("not a date")
	s.get(422, why+"?q=???").isPlain()
	s.signIn(adminToken).get(200, "/memories/"+s.payment).form("forget$").send(200).confirm()
	s.get(200, why).has("had it forgotten").lacks("August")
}

func TestRelearnOneFarmerThroughAPlan(t *testing.T) {
	chats := langfusetest.New(t, langfusetest.V3)
	s := emptySite(t, chats.Vars(), llmtest.New(t, proposing).Vars()).signIn(adminToken)
	turns := s.turn(asha, 20, udder+". "+vet+".")
	turns[0].Assistant = "Noted."
	chats.Add(langfusetest.FromTurns(turns)...)
	session := must(s.writer.Begin(t.Context(), asha, turns, writer.Options{RunID: "run", NoModel: true}))
	s.commit(session, turns, schema.Proposals{})
	_ = session.Close()
	s.tell(writer.Options{}, bhikha, 2, schema.Proposal{Headline: "The yearly bonus has come."})

	s.more(bhikha).form("/relearn").send(422, "days", "90").has("No message of the last 90 days").isPlain()
	s.more(asha).form("/relearn").previews("days", "30").has("Nothing is saved yet", "swollen udder").
		form("/plans/").send(200, "keep", "0", "check", "1").form("/apply").send(200).has("The plan is applied")
	s.get(200, s.pageOf(asha)).has("swollen udder")
	newSite(t).signIn(adminToken).more(asha).has("has no model").lacks(`/relearn"`)
}

func TestDormantMattersAreShownOnRequest(t *testing.T) {
	s := newSite(t)
	s.now = s.now.Add(200 * 24 * time.Hour)
	s.tell(writer.Options{}, bhikha, 220, schema.Proposal{Headline: "My calf has a cough.", Status: schema.StatusOpen})
	s.signIn(adminToken).get(200, "/matters").has("Dormant · 2", "cough").lacks("August")
	s.get(200, "/matters?show=dormant").isPlain().has("August").lacks("cough")
	s.get(200, "/matters/open-matters.csv?show=dormant").has("August").lacks("cough")
}

package console

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func TestWithNoStoreEachPageSaysWhatToDo(t *testing.T) {
	s := emptySite(t)
	for path, next := range map[string]string{
		"/": "No run is recorded", "/farmers": "start one", "/matters": "start one", "/held": "after the next run",
		"/plans": "trial run", "/try": "give it a model",
	} {
		s.get(200, path).has(next)
	}
	s.post(404, "/try", "farmer", asha, "question", "Is it paid?").has("No farmer with memories matches", "Is it paid?")
	s.get(404, "/memories/nothing").has("no such memory")
	s.get(404, "/farmers/"+asha).has("find the farmer again")
	if _, err := os.Stat(s.services.Settings.Store.Path); err == nil {
		t.Error("reading made a store")
	}
}

func (s *site) recordRuns() {
	for day := range 3 {
		run := runs.Run{
			ID:               string(rune('a' + day)),
			Job:              "agent",
			Started:          time.Date(2026, 9, 20+day, 0, 0, 0, 0, time.UTC),
			Ending:           runs.Done,
			Accepted:         7 + day,
			Rejected:         2,
			PromptTokens:     40_000,
			CompletionTokens: 500,
			LagSeconds:       36_000,
			Reasons:          map[string]int{"its quote is not in the turn": 2},
		}
		if err := runs.Save(s.Context(), s.services.Store, run); err != nil {
			s.Fatal(err)
		}
	}
}

func TestOverview(t *testing.T) {
	s := newSite(t)
	s.recordRuns()
	s.get(200, "/").has("<b>2</b>waiting", "<b>1</b>overdue", "<b>2</b>open matters", "<b>3</b>memories of 2 farmers",
		"22 Sep, 05:30, accepted: 9", "hours: 10", "1,21,500 in these runs",
		`Its quote is not in the turn.</span><b class="push">6<`)
}

func TestOverviewWordsTheCodesOfRefusals(t *testing.T) {
	s := newSite(t)
	s.recordRuns()
	run := runs.Run{ID: "coded", Started: s.now, Ending: runs.Done, Reasons: map[string]int{string(schema.CodeFigure): 3}}
	if err := runs.Save(s.Context(), s.services.Store, run); err != nil {
		t.Fatal(err)
	}
	s.get(200, "/").has(`It gave a figure that nobody said.</span><b class="push">3<`, "Its quote is not in the turn.")
}

func TestFindingAFarmer(t *testing.T) {
	s := newSite(t, vars{"MEMORY_PSEUDONYM_KEY": "a-key-that-is-long-enough-for-this"})
	page := s.pageOf(asha)
	for _, typed := range []string{"+91 90000 12345", "2345", "…2345", "૨૩૪૫"} {
		if got := s.pageOf(typed); got != page {
			t.Errorf("%q leads to %s, want %s", typed, got, page)
		}
	}
	// A reader learns no digit beyond the last four: a right guess and a wrong one find the same.
	for _, typed := range []string{"012345", "992345"} {
		s.post(200, "/farmers", "farmer", typed).has("only the last four digits", page)
	}
	s.post(404, "/farmers", "farmer", "9999992345")
	s.post(422, "/farmers", "farmer", " ")
	s.tell(writer.Options{}, "9333332345", 5, schema.Proposal{Headline: "The fat reading is wrong.", Status: schema.StatusOpen})
	s.start()
	s.get(200, page).has("Ashaben")
	s.post(200, "/farmers", "farmer", "2345").has("2 farmers", "Ashaben", "fat reading is wrong").lacks(asha)
	s.post(422, "/try", "farmer", "2345", "question", "Is it paid?").has("whole number")
	if s.label(asha) == s.label("9333332345") || s.pageOf(s.label(asha)) != page {
		t.Errorf("%s does not tell her from the other", s.label(asha))
	}
	s.tell(writer.Options{}, "Suresh-Patel", 5, schema.Proposal{Headline: "The bonus is late."})
	s.start()
	s.post(200, "/farmers", "farmer", "suresh").has("bonus is late")
	s.post(200, "/farmers", "farmer", "ASHA").has("August")
	s.signIn(adminToken).post(200, "/farmers", "farmer", "012345").has("August")
	s.post(404, "/farmers", "farmer", "992345")
}

func TestFarmer(t *testing.T) {
	s := newSite(t)
	page := s.pageOf(asha)
	s.get(200, page).
		has("Ashaben", "1 proposal waits", "overdue", "1 Sep 2026: first noted. 10 Sep 2026: updated.", "Pending · 1").
		lacks("shed", "bonus")
	s.get(200, page+"?status=pending").has("ગૌરી").lacks("August")
	s.get(200, page+"?q=payment+short&status=pending").has("Best matches", "Rs 4,650")
	s.get(200, page+"?asof=2026-09-01").has("short by Rs 4,650").lacks("promised", "Ashaben", "overdue")
	s.get(200, page+"?asof=2026-08-31").has("later date")
	s.get(422, page+"?asof=01/09/2026").has("year-month-day")

	merged := s.tell(
		writer.Options{},
		asha,
		20,
		schema.Proposal{Headline: "The cow's treatment is why I need that money.", Replaces: []string{s.payment, s.cow}},
	)
	s.get(200, page).has("20 Sep 2026: merged.", "4 versions")
	s.get(200, "/memories/"+s.cow).has("earlier version", merged)
}

func TestMemory(t *testing.T) {
	s := newSite(t, vars{"LANGFUSE_BASE_URL": "https://langfuse.invalid/", "LANGFUSE_PUBLIC_KEY": "pk", "LANGFUSE_SECRET_KEY": "sk"})
	s.get(200, "/memories/"+s.payment).
		has("https://langfuse.invalid/trace/trace-1", "/trace/trace-2", "Read chunk 1", "deadline 15 Sep 2026",
			"What changed since 1 Sep 2026", "<del")
	s.get(200, "/memories/"+s.oldPayment).has("earlier version").lacks("What changed")
	s.get(200, "/memories/"+s.loan).has("asked to have this forgotten")
	other := newSite(t)
	other.get(200, "/memories/"+other.payment).lacks("Langfuse")
}

func TestStatementsLoseNothingWhateverTheOffsets(t *testing.T) {
	m := schema.Memory{
		Account:    "દૂધ ઓછું. Then more.",
		Statements: []schema.Statement{{Start: 0}, {Start: 10}, {Start: 4}, {Start: 99}},
		Evidence:   []schema.Evidence{{Quote: "a", Start: -1}, {Quote: "b", Start: 10}, {Quote: "c", Start: 99}},
	}
	want := []statementRow{{"દૂધ ઓછું.", m.Evidence[:1]}, {"Then more.", m.Evidence[1:]}}
	if got := statementsOf(&m); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestDiffKeepsWordsWhole(t *testing.T) {
	want := []piece{{"Short by Rs", " 4,650", " 4,560"}, {" today.", "", " દૂધ"}, {}}
	if got := diff("Short by Rs 4,650 today.", "Short by Rs 4,560 today. દૂધ"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCorrectAndForget(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	memory, before := "/memories/"+s.payment, s.export()
	page := s.get(200, memory)
	correct := page.form("correct")
	correct.send(422, "text", "It was Rs 4,560.", "wrong", "words that nobody said").
		has("exactly from the story", ">It was Rs 4,560.</textarea>").
		lacks("corrects")
	page.form("forget$").send(200).has("Nothing is removed yet", "short by Rs 4,650").
		form("forget$").send(200, "again", "1", "reason", "he rang").has("Nothing was done yet", ">he rang</textarea>")
	page.form("forget-words").send(422).has("type the words")
	page.form("forget-words").send(422, "words", "zebra").has("copy them from the story")
	correct.send(422, "text", strings.Repeat("long ", 300_000)).has("1 MB")
	run := must(s.writer.Begin(t.Context(), asha, nil, writer.Options{}))
	correct.send(409, "text", "It has come.").has("try again when it has finished", ">It has come.</textarea>")
	if err := run.Close(); err != nil || s.export() != before {
		t.Fatalf("the store changed, or %v", err)
	}

	s.get(200, "/matters").has("August")
	page = correct.send(200, "text", "Rs 4,560 was paid.", "wrong", "Rs 4,650", "status", "resolved").
		has("correction is saved", "[corrected", "(from staff)")
	s.get(200, "/matters").lacks("August", "was paid")
	page = page.form("forget-words").send(200, "words", "office promised").confirm().has("Removed from every version").lacks("office")
	page.form("forget$").send(200).confirm().has("forgotten for good").lacks("August")
	s.get(404, memory)
	if strings.Contains(s.export(), "August") {
		t.Error("the memory is still stored")
	}
}

func TestClosingAMatterCanKeepItsSummary(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	correct := s.get(200, "/memories/"+s.payment).form("correct")
	correct.send(422, "text", " ", "keep", "on").has("type what is right")
	correct.send(422, "text", "It has come.", "keep", "on", "headline", "Paid.").has("either keep", `"keep" checked>`)
	correct.send(422, "text", "It is due on 25 September.", "keep", "on", "wrong", "15 September").has("summary holds the wrong words")
	correct.send(200, "text", "It has come.", "keep", "on", "status", "resolved").has("(from staff): It has come.")
	s.get(200, s.pageOf(asha)+"?status=resolved").find(`<div class="tight"><p><a [^>]*>(The office promised the August payment)`)
}

func TestAWrongAddressGetsAPage(t *testing.T) {
	s := newSite(t)
	for _, path := range []string{
		"/farmers/",
		"/held/",
		"/memories/",
		"/memories/" + s.payment + "/correct",
		"/plans/key/apply",
	} {
		s.get(404, path).has("no such page", "Open matters")
	}
}

func TestASentenceEndsOnce(t *testing.T) {
	for given, want := range map[string]string{
		"not in turn …": "Not in turn …",
		"paid?":         "Paid?",
		"paid.":         "Paid.",
		"paid":          "Paid.",
	} {
		if got := sentence(given); got != want {
			t.Errorf("%q gave %q", given, got)
		}
	}
}

func TestDecidingStaysWithOneFarmer(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	own := s.get(200, s.get(200, s.pageOf(asha)).find(`href="(/held\?[^"]+)"`))
	own.form("/held/").send(200, "decision", "reject").
		has("in use again", "other farmers").lacks("always say")
}

func TestHeld(t *testing.T) {
	for decision, want := range map[string][2]bool{"approve": {false, true}, "reject": {true, false}} {
		s := newSite(t).signIn(adminToken)
		s.get(200, "/held").has("Please forget what I said", "always say that my milk")
		s.get(200, "/held?farmer="+s.services.Settings.Pseudonym(asha)).lacks("always say")
		for range 2 {
			form := s.get(200, "/held").form("/held/")
			other := s.get(200, "/held").form("/held/")
			form.send(422)
			page := form.send(200, "decision", decision)
			if strings.Contains(page.Body.String(), "Nothing is removed yet") {
				page = page.has("a loan for a shed").confirm()
			}
			page.has(`role="status"`)
			other.send(409, "decision", decision).has("decided it already")
		}
		s.get(200, "/held").has("Nothing waits")
		got := [2]bool{strings.Contains(s.get(200, "/matters").Body.String(), "shed"), strings.Contains(s.export(), "always say")}
		if got != want {
			t.Errorf("after %s, the loan and the order are remembered: %v", decision, got)
		}
	}
}

func TestPlanKeepsTicksFromPageToPage(t *testing.T) {
	t.Parallel()
	s := newSite(t).signIn(adminToken)
	before := s.export()
	plan := s.upload(200, s.planFile(rowsPerPage)).has("builds on 1", "1 to 50 of 53").lacks(bhikha).find(`action="(/plans/\w+)`)
	unticked := s.post(200, plan+"?page=2", "box", "0", "box", "1", "keep", "1").
		has("51 to 53").
		find(`name="unticked" value="(.*?)"`)
	s.post(200, plan, "unticked", unticked).has(`value="0" id=`, `value="1" checked`)
	apply := s.post(200, plan, "unticked", unticked, "box", "52", "check", "1").
		has("Proposal 1,", "Proposal 2, farmer "+s.label(bhikha)+". It builds on", "Proposal 53,", "save 50 proposals").
		form("/apply")
	s.post(422, plan, "unticked", "53", "check", "1")
	if s.export() != before {
		t.Fatal("the store changed before the plan was applied")
	}
	apply.send(200).has("The plan is applied", "saved 50 proposals")
	s.get(200, plan).has("The plan is applied").lacks("Nothing is saved yet")
	s.get(200, s.pageOf(bhikha)).has("chaff cutter").lacks("calf")
	s.get(200, "/matters?page=99").has("51 to 52 of 52", `href="/matters?page=1"`)
	s.start()
	s.get(200, "/").has("3 messages with a rejected proposal")
}

func TestPlanThatCannotBeApplied(t *testing.T) {
	t.Parallel()
	s := newSite(t).signIn(adminToken)
	file := s.planFile(1)
	s.upload(422, nil).has("choose a plan file")
	s.upload(422, []byte("farmer,matter\n")).has("not a plan")
	s.upload(422, bytes.Replace(file, []byte("cough"), []byte("fever"), 1)).has("edited")
	s.upload(422, emptySite(t).planFile(0)).has("another store")
	s.upload(413, make([]byte, maxPlanBytes)).has("over 64 MB")
	s.get(404, "/plans/unknown").has("choose its file again")

	saved := []byte("\ufeff\r\n" + string(file) + strings.Repeat("\r\n", 1<<19)) // more than a form may hold
	apply := s.upload(200, saved).form("/plans/").send(200, "check", "1", "keep", "0", "keep", "1", "keep", "2", "keep", "3").form("/apply")
	run := must(s.writer.Begin(t.Context(), bhikha, nil, writer.Options{}))
	apply.send(409).has("partly applied", "Try the rest again")
	_ = run.Close()
	s.tell(writer.Options{}, bhikha, 25, schema.Proposal{Headline: "I sold a buffalo."})
	apply.send(409).has("stale for 1 of its 2").lacks("Try the rest again")
	s.upload(200, file).has("Part of this plan is applied", "1. Not kept", "memories changed after the plan was made")
}

func TestTryAQuestion(t *testing.T) {
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		switch last := r.Messages[len(r.Messages)-1]; {
		case strings.Contains(last.Content, "outage"):
			return llmtest.Answer{Status: 401, Text: "no"}
		case len(r.Tools) == 0:
			return llmtest.Answer{Text: "Which payment? " + script}
		case last.Role == llm.ToolResult && strings.Contains(last.Content, "4,650"):
			return llmtest.Answer{Text: "It was short by Rs 4,650 (memory_ref: 00000000-0000-4000-8000-000000000001)."}
		}
		return llmtest.Call("search_memories", vars{"query": "August payment"})
	})
	s := newSite(t, model.Vars()).signIn(adminToken)
	ask := func(status int, question string, more ...string) response {
		return s.post(status, "/try", append([]string{"farmer", asha, "question", question}, more...)...).lacks(asha)
	}
	ask(200, "Has my August payment come? What of my loan for the shed?").has("office promised", "Ashaben").lacks("I want a loan")
	ask(422, " ")
	if calls := len(model.Requests()); calls > 0 {
		t.Errorf("%d model calls were not asked for", calls)
	}
	ask(
		200,
		"Has my August payment come? My OTP is 482913.",
		"answer",
		"1",
	).has("It was short by Rs 4,650.", "1 look-up", "Which payment? "+script).
		lacks(script)
	for _, request := range model.Requests() {
		if sent := string(request.Body); strings.Contains(sent, "482913") || strings.Contains(sent, asha) ||
			strings.Contains(sent, "promised") != (len(request.Tools) > 0) {
			t.Errorf("the model was sent %s", sent)
		}
	}
	ask(503, "August payment outage", "answer", "1").has("because the model", "office promised")
	s.get(200, s.pageOf(asha)).form("reply-use").send(200, "use", "off").has("no longer uses", "August")
	ask(200, "Has my August payment come?", "answer", "1").has("switched off", "Which payment?").lacks("promised", "With memory")
}

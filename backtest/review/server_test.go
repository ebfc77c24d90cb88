package review

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/web/webtest"
)

func serve(t *testing.T, s *Study, reviewers ...string) (*Site, string) {
	site := must(s.Site(reviewers, slog.New(slog.DiscardHandler)))
	server := httptest.NewServer(site.Handler())
	t.Cleanup(server.Close)
	return site, server.URL
}

// visitor is a browser with no script.
type visitor struct {
	t      *testing.T
	base   string
	client *http.Client
}

func newVisitor(t *testing.T, base string) visitor {
	return visitor{t, base, &http.Client{Jar: must(cookiejar.New(nil))}}
}

// ask gets a page, or posts the form if there is one.
func (v visitor) ask(status int, path, form string) string {
	v.t.Helper()
	request := must(http.NewRequest(map[bool]string{true: "GET", false: "POST"}[form == ""], v.base+path,
		strings.NewReader(form)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	page := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status {
		v.t.Fatalf("%s gave %d, want %d:\n%s", path, response.StatusCode, status, page)
	}
	return page
}

const goodForm = "winner=A&score_a=4&score_b=2&reason=my+words"

// Two experiments that differ only in which arm wrote which answer, and at what cost, look the same.
func TestPagesDoNotTellWhichAnswerHadMemory(t *testing.T) {
	s, mirror := open(t, experiment(1, 2)), open(t, experiment(1, 2))
	for i := range mirror.experiment.Pairs {
		pair := &mirror.experiment.Pairs[i]
		pair.Memory, pair.Baseline, pair.Flags = pair.Baseline, pair.Memory, []string{"stand-in prompt"}
		pair.Memory.PromptTokens, pair.Memory.Seconds, pair.Baseline.ToolCalls = 1, 9, 5
		mirror.memorySide[pair.Number] = mirror.memorySide[pair.Number].swapped()
	}
	pagesOf := func(s *Study) string {
		_, base := serve(t, s)
		v := newVisitor(t, base)
		for _, file := range []string{"/" + reviewsFile, "/config.json", "/answers/0001-memory.json", "/assets/config.json"} {
			v.ask(404, file, "")
		}
		return v.ask(200, "/name", "reviewer=one") + v.ask(200, "/pairs/1", goodForm) +
			v.ask(200, "/pairs/1", "") + v.ask(200, "/pairs", "")
	}
	if one, other := pagesOf(s), pagesOf(mirror); one != other || !strings.Contains(one, cow) {
		t.Errorf("the pages differ:\n%s\n%s", one, other)
	}
}

func TestTokensLetEachReviewerInAsThemselves(t *testing.T) {
	s := open(t, experiment(1, 2))
	site, base := serve(t, s, "one", "two")
	one, two, stranger := newVisitor(t, base), newVisitor(t, base), newVisitor(t, base)
	address := must(url.Parse(base))
	stranger.client.Jar.SetCookies(address, []*http.Cookie{{Name: "reviewer" + address.Port(), Value: "one"}})
	for _, path := range []string{"/", "/pairs", "/pairs/1", "/enter", "/enter?token=one"} {
		stranger.ask(401, path, "")
	}
	stranger.ask(401, "/pairs/1", goodForm)
	stranger.ask(404, "/name", "reviewer=one")

	one.ask(200, site.Invitations[0].Path, "")
	has(t, one.ask(200, "/pairs/1", goodForm+"&reviewer=two&model_labelled=true"), "Pair 2", "1 of 2 saved")
	page := two.ask(200, site.Invitations[1].Path, "")
	if strings.Contains(page, "my words") || !strings.Contains(page, "0 of 2 saved") {
		t.Errorf("the second reviewer sees:\n%s", page)
	}
	if records := must(s.readRecords()); len(records) != 1 || records[0].slot() != (slot{1, rater{name: "one"}}) {
		t.Errorf("saved %+v", records)
	}
}

func TestWithoutTokensOnlyLoopbackNamesAreAnswered(t *testing.T) {
	site, _ := serve(t, open(t, experiment(1, 1)))
	w := httptest.NewRecorder()
	if site.Handler().ServeHTTP(w, httptest.NewRequest("GET", "http://other.test/name", nil)); w.Code != http.StatusForbidden {
		t.Errorf("got %d", w.Code)
	}
}

func TestARefusedAnswerLosesNothing(t *testing.T) {
	s := open(t, experiment(1, 2))
	_, base := serve(t, s)
	v := newVisitor(t, base)
	v.ask(422, "/name", "reviewer=+")
	v.ask(200, "/name", "reviewer=one")
	v.ask(404, "/pairs/3", goodForm)
	has(t, v.ask(422, "/pairs/1", "winner=A&reason=my+words"), "score_a is missing", "my words")

	halfEdited := cleanFile[:40]
	s.put(t, halfEdited)
	has(t, v.ask(409, "/pairs/1", goodForm), "ends too early", "my words")
	if s.file(reviewsFile) != halfEdited {
		t.Error("a half-edited file was overwritten")
	}

	s.put(t, cleanFile)
	page := v.ask(409, "/pairs/1", goodForm)
	if has(t, page, "changed elsewhere", "my words"); s.file(reviewsFile) != cleanFile {
		t.Error("a review written by hand was replaced unseen")
	}
	again := goodForm + "&seen=" + regexp.MustCompile(`name="seen" value="(\w+)"`).FindStringSubmatch(page)[1]
	v.ask(200, "/pairs/1", again)
	v.ask(200, "/pairs/1", again) // a double click
	has(t, s.file(reviewsFile), "my words", secondReview)
}

func TestReviewInChromium(t *testing.T) {
	b := webtest.Start(t)
	s := open(t, experiment(1, 3))
	_, base := serve(t, s)
	b.Open(base)
	b.Type("[name=reviewer]", "પહેલા")
	b.Follow("button")
	pair := must(s.Show(1, 1))[0]
	unlisted := func(answer string) string { return strings.ReplaceAll(answer, "\n- ", "\n") }
	if b.Text("#question") != question || b.Text("#answer-A") != unlisted(pair.A) ||
		b.Text("#answer-B") != unlisted(pair.B) {
		t.Errorf("the page shows %s", b.Text("main"))
	}
	if !webtest.Eval[bool](b, `document.querySelector("#answer-A").offsetTop === document.querySelector("#answer-B").offsetTop`) {
		t.Error("the answers are not side by side")
	}

	b.Press("\r") // an empty form stays
	b.Press("4w7ya/સાચું b 1")
	b.Look("pair")
	b.Press("\x1b")
	b.PressToLeave("\r")
	has(t, b.Text("body"), "Pair 2", "1 of 3 saved")
	b.PressToLeave("p")
	b.Dark(true)
	b.Look("pair-dark")
	b.PressToLeave("b\r") // the rest of the form is as it was saved
	b.PressToLeave("33es\r")

	b.Phone()
	b.Dark(false)
	for _, input := range []string{
		"score_a][value='1'", "score_b][value='5'", "winner][value=B", "false_memory][value=A", "false_memory][value=B",
	} {
		b.Click("[name=" + input + "]")
	}
	b.Look("pair-phone")
	b.Follow("button")
	has(t, b.Text("main"), "You have reviewed every pair")
	b.Look("list-phone")

	want := []entry{
		{
			Pair:        1,
			Reviewer:    "પહેલા",
			Winner:      sideB,
			ScoreA:      4,
			ScoreB:      2,
			Reason:      "સાચું b 1",
			PrivacySlip: sideA,
			FalseMemory: sideB,
		},
		{Pair: 2, Reviewer: "પહેલા", Winner: tie, ScoreA: 3, ScoreB: 3},
		{Pair: 3, Reviewer: "પહેલા", Winner: sideB, ScoreA: 1, ScoreB: 5, FalseMemory: both},
	}
	records := must(s.readRecords())
	for i, e := range want {
		if len(records) != len(want) || records[i].entry != e {
			t.Fatalf("want %+v in:\n%s", e, s.file(reviewsFile))
		}
	}
}

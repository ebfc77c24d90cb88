package console

import (
	"fmt"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/web/webtest"
	"github.com/amulmemory/amul-memory/writer"
)

// chooseFile stands in for the file dialog, which is no part of the page.
func chooseFile(b *webtest.Browser, content []byte) {
	webtest.Eval[bool](
		b,
		`{const chosen = new DataTransfer(); chosen.items.add(new File([`+strconv.Quote(string(content))+`], "plan.json"));
		document.querySelector("[type=file]").files = chosen.files; true}`,
	)
}

// isPressable reports whether a click reaches a button, so many milliseconds after its page appeared.
func isPressable(b *webtest.Browser, selector string, after int) bool {
	return webtest.Eval[bool](b, fmt.Sprintf(`{for (const a of document.getAnimations()) { a.pause(); a.currentTime = %d; }
		const button = document.querySelector(%q); button.scrollIntoView(); const box = button.getBoundingClientRect();
		document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === button}`, after, selector))
}

// Starting the browser is much of the cost, so the flows share one.
func TestInABrowser(t *testing.T) {
	t.Parallel()
	b := webtest.Start(t)
	dailyWork(t, b)
	repairs(t, b)
}

// dailyWork leaves the browser as a phone.
func dailyWork(t *testing.T, b *webtest.Browser) {
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if strings.Contains(r.Text(), "promised") {
			return llmtest.Answer{Text: "The office **promised** it by 15 September."}
		}
		return llmtest.Answer{Text: "Which payment do you mean?"}
	})
	s := newSite(t, vars{"MEMORY_INTERNAL_TOKEN": readToken}, model.Vars())
	s.recordRuns()
	server := httptest.NewServer(s.mux)
	defer server.Close()
	sees := func(name, want string) {
		t.Helper()
		if got := b.Text("main"); !strings.Contains(got, want) {
			t.Fatalf("%s lacks %q:\n%s", name, want, got)
		}
		b.Look("console-" + name)
	}

	// By keyboard alone: sign in, find a farmer, and search his memories.
	b.Open(server.URL + "/farmers")
	sees("signin", "Token")
	b.Paste("[name=token]", adminToken)
	b.PressToLeave("\r")
	sees("farmers", "…2345")
	b.PressToLeave("/2345\r")
	b.PressToLeave("/payment\r")
	sees("farmer", "Best matches")
	sees("farmer", script)

	b.Follow("a[href^='/try?']")
	if !webtest.Eval[bool](b, `{const notice = document.querySelector("[data-sending]"); const before = notice.hidden;
		document.dispatchEvent(new Event("submit")); before && !notice.hidden}`) {
		t.Error("the page does not say when a form is on its way")
	}
	b.Paste("[name=question]", "Has my August payment come?")
	b.Follow("[name=answer]")
	sees("try", "promised it by")
	sees("try", "Which payment")
	b.Follow("#context li a")
	b.Back()
	sees("try-again", "would recall\n")

	b.Follow("nav a[href='/matters']")
	sees("matters", "overdue")
	b.Follow("tbody a")
	b.Paste("[name=text]", "Rs 4,560 is missing.")
	b.Paste("[name=wrong]", "Rs 4,650")
	must(s.writer.Correct(t.Context(), asha, s.payment, writer.Correction{Text: "The secretary has the file."}))
	b.Follow("#correct button")
	sees("stale", "What changed")
	s.now = s.now.Add(sessionTime + time.Minute)
	b.Follow("#correct button")
	sees("ended", "Rs 4,560 is missing.")
	b.Paste("[name=token]", adminToken)
	b.PressToLeave("\r")
	sees("resumed", "Nothing was done yet")
	b.Follow("#correct button")
	sees("memory", "The correction is saved")

	b.Follow("nav a[href='/plans']")
	chooseFile(b, s.planFile(0))
	b.Follow("main button")
	b.Click("[name=keep]")
	sees("plan", "left out with it")
	if b.Click("[name=keep]"); strings.Contains(b.Text("main"), "left out with it") {
		t.Error("a proposal is still shown as left out after the one that it builds on was ticked again")
	}
	b.Click("[name=keep]")
	b.Follow("[name=check]")
	b.Back()
	sees("plan", "left out with it")
	b.Follow("[name=check]")
	sees("check", "It builds on a proposal")
	b.Follow("main .primary")
	sees("applied", "The plan is applied")

	b.Phone()
	b.Dark(true)
	for i, path := range s.pages() {
		b.Open(server.URL + path)
		b.Look("console-phone-" + strconv.Itoa(i))
	}
	b.Open(server.URL + "/plans")
	chooseFile(b, s.planOfWishes())
	b.Follow("main button")
	sees("wish", "waits under Held")
	b.Click(".removes [name=keep]")
	sees("wish", "goes on using it")
	b.Open(server.URL + "/audit")
	sees("audit", "Applied a plan")
	b.Open(server.URL + "/held")
	b.Follow("[value=reject]")
	sees("decided", "Rejected")
	if isPressable(b, "[value=approve]", 350) || !isPressable(b, "[value=approve]", 1000) {
		t.Error("the next item can be decided by the second half of a double click, or not at all")
	}
	b.Follow("[value=reject]")
	sees("held", "Nothing waits")
	b.Open(server.URL + "/memories/" + s.cow)
	b.Click("#forget-all summary")
	b.Follow("#forget-all button")
	sees("removal", "What goes")
	b.Follow("[name=sure]")
	b.Back()
	sees("back", "It may have been forgotten")
	b.Open(server.URL + s.pages()[2])
	b.Follow("#reply-use button")
	sees("off", "not used in replies")

	stored := s.export()
	for words, want := range map[string]bool{
		"4,560":        true,
		"chaff cutter": true,
		"shed":         true,
		"calf":         false,
		"ગૌરી":         false,
		"always say":   false,
	} {
		if strings.Contains(stored, words) != want {
			t.Errorf("that %q is stored is %v", words, !want)
		}
	}
}

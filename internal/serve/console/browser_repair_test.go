package console

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/web/webtest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// comeBack does what the browser does when Back brings a page from its cache.
const comeBack = `dispatchEvent(new PageTransitionEvent("pageshow", {persisted: true}))`

func repairs(t *testing.T, b *webtest.Browser) {
	s := newSite(t)
	const short = "મારા દૂધના પૈસા હજી આવ્યા નથી"
	mixed := s.learn(writer.Options{}, asha, 20, udder, schema.Proposals{Memories: []schema.Proposal{{
		Headline: "Cow Gauri has a swollen udder.", Account: "Cow Gauri has a swollen udder.", Status: schema.StatusOpen, Evidence: cite(udder),
	}}})[0].Ref
	mixed = s.learn(writer.Options{}, asha, 22, short, schema.Proposals{Memories: []schema.Proposal{{
		Headline: "Gauri is ill, and money is due.", Account: "Her milk money has not come.", Replaces: []string{mixed}, Evidence: cite(short),
	}}})[0].Ref
	server := httptest.NewServer(s.mux)
	defer server.Close()
	sees := func(name, want string) {
		t.Helper()
		if got := b.Text("main"); !strings.Contains(got, want) {
			t.Fatalf("%s lacks %q:\n%s", name, want, got)
		}
		b.Look("repair-" + name)
	}

	b.Open(server.URL + "/memories/" + mixed)
	b.Paste("[name=token]", adminToken)
	b.PressToLeave("\r")
	b.Click("#details-and-deadline summary")
	sees("memory", "New deadline")
	b.Follow("a[href$='/split']")
	b.Click("li:last-child [name=move]")
	b.Paste("[name=headline]", "Her milk money has not come.")
	b.Paste("[name=rest]", "Cow Gauri has a swollen udder.")
	b.RunToLeave(comeBack)
	if ticked := webtest.Eval[int](b, `document.querySelectorAll("[name=move]:checked").length`); ticked != 1 {
		t.Errorf("%d statements are ticked after Back", ticked)
	}
	sees("split", short)
	b.Follow("main .primary")
	sees("halves", "What moves out")
	b.Follow("[name=sure]")
	sees("farmer", "is now two")

	b.Open(server.URL + "/memories/" + s.payment + "/merge")
	b.Click("[name=other]")
	b.Paste("[name=headline]", "The August payment is still short.")
	sees("merge", "Which other memory")
	b.Open(server.URL + s.pageOf(asha))
	b.Follow("#why")
	sees("why", "Her milk money")
	b.Follow("a[href$='open=add']")
	b.Paste("[name=fact]", "She has built a new shed.")
	b.Click("#move summary")
	sees("add", "The new phone number")
	b.Follow("#add .primary")
	sees("added", "The new memory")
	b.Follow("[name=again]")
	b.Click("#add summary")
	b.Click("#record summary")
	sees("record", "Ashaben")
	must(s.writer.ClearProfile(t.Context(), asha, "name_used", writer.ProfileEdit{}))
	b.RunToLeave(comeBack)
	if value := webtest.Eval[string](b, `document.querySelector("[action$=name_used] [name=value]").value`); value != "" {
		t.Errorf("Back brought back %q, which had been removed", value)
	}
	b.Click("#move summary")
	b.Paste("[name=number]", bhikha)
	b.Follow("#move button")
	sees("move", "cannot be parted")
	b.Follow("[name=sure]")
	b.Follow("#more")
	sees("more", "Erase everything")
	b.Click("#erase summary")
	b.Follow("#erase button")
	sees("erase", "What is erased")
	b.Follow("[name=sure]")
	sees("receipt", "What was erased")
	if strings.Contains(s.export(), short) {
		t.Error("the farmer's words are still stored")
	}
}

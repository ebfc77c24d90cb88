package console

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func TestBackShowsALookupAgainOnlyToItsSender(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	const address = `data-address="([^"]*)"`
	s.tell(writer.Options{}, "9555512345", 4, schema.Proposal{Headline: "I sold a buffalo."})
	found := s.post(200, "/farmers", "farmer", "12345").find(address)
	asked := s.post(200, "/try", "farmer", asha, "question", "Is it paid?").find(address)
	s.get(200, found).has("2 farmers match", `value="12345"`)
	s.get(200, asked).has("Is it paid?", "office promised")
	s.signIn(readToken)
	s.get(200, found).has("Ashaben").lacks("farmers match", `value="12345"`)
	s.get(200, asked).lacks("Is it paid?")
}

func TestAMistypedAddressGivesABrowserAPage(t *testing.T) {
	s := emptySite(t)
	s.get(404, "/farmer").lacks("<html")
	browser := s.request(http.MethodGet, "/farmer", nil)
	browser.Header.Set("Accept", "text/html,*/*;q=0.8")
	s.send(404, browser).has("Go to the overview").isPlain()
}

func TestAnUploadAfterAnEndedSignInSaysSo(t *testing.T) {
	s := emptySite(t)
	s.cookies = nil
	s.upload(403, []byte("{}")).has("choose the file once more").form("/signin").send(200, "token", readToken).has("Review a plan")
}

func TestAnEarlierVersionIsNotLinkedToItself(t *testing.T) {
	s := emptySite(t)
	first := s.tell(writer.Options{}, asha, 1, schema.Proposal{Headline: "My ticket 050920268841 is open."})
	s.tell(writer.Options{}, asha, 2, schema.Proposal{Headline: "Ticket 050920268841 is closed.", Replaces: []string{first}})
	s.get(200, "/memories/"+first).has("earlier version").lacks("Also about")
}

func TestPagesNameThePolicysAssistant(t *testing.T) {
	policy := t.TempDir()
	assistant := []byte(`{"name": "Khetmitra", "description": "an assistant for crop farmers"}`)
	if err := os.WriteFile(filepath.Join(policy, "assistant.json"), assistant, 0o600); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, vars{"MEMORY_POLICY": policy}).signIn(adminToken)
	s.recordRuns()
	for _, path := range s.pages() {
		s.get(200, path).lacks("Sarlaben", " she ", "She ")
	}
	s.get(200, "/").has("What Khetmitra remembers")
	s.upload(200, s.planOfWishes()).has("Khetmitra goes on using it").lacks("Sarlaben")
	s.get(200, s.pageOf(asha)).form("reply-use").send(200, "use", "off").has("Khetmitra no longer uses").lacks("Sarlaben")
	s.more(asha).form("/erase").send(200).lacks("Sarlaben")
}

func TestAFactFromStaffHasItsDate(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	const noted = "noted by staff on 1 Oct 2026"
	s.writer = s.services.Writer() // with the site's clock
	added := must(s.writer.Add(t.Context(), bhikha, writer.Addition{Text: "The farmer has a new shed."})).Ref
	s.get(200, "/memories/"+added).has(noted).lacks("raised once")
	s.get(200, s.pageOf(bhikha)).has(noted, `cx="100.0%" cy="14" r="7"><title>1 Oct 2026, first noted`)
	s.post(200, "/try", "farmer", bhikha, "question", "What of my shed?").has(noted)
	s.get(200, "/memories/"+added).form("forget$").send(200).confirm().has("on 1 Oct 2026 is forgotten")
}

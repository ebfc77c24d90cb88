package console

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

var (
	markup      = regexp.MustCompile(`<[^>]*>`)
	forPrograms = regexp.MustCompile(`.{0,40}(\w_\w|--\w|[{}]|dreamer [a-z]|n/a|[0-9a-f]{8}-[0-9a-f]{4}|\d\dT\d\d:).{0,40}`)
)

// isPlain fails the test if the page shows JSON, a key, an id or a command.
func (r response) isPlain() response {
	r.Helper()
	shown := html.UnescapeString(markup.ReplaceAllString(r.Body.String(), "\n"))
	if found := forPrograms.FindAllString(shown, -1); found != nil {
		r.Errorf("the page shows %q", found)
	}
	return r
}

func TestPagesAreInPlainWords(t *testing.T) {
	empty := emptySite(t)
	for _, path := range []string{"/", "/farmers", "/signin", "/plans", "/try"} {
		empty.get(200, path).isPlain()
	}
	s := newSite(t).signIn(adminToken)
	s.recordRuns()
	s.get(200, s.pageOf(asha)).form("reply-use").send(200, "use", "on")
	for _, path := range append(s.pages(), "/audit") {
		s.get(200, path).isPlain()
	}
	s.post(200, "/try", "farmer", asha, "question", "Is it paid?").isPlain()
	short := s.tell(writer.Options{}, bhikha, 5, schema.Proposal{Headline: "I sold a buffalo."})
	s.get(200, "/memories/"+short).form("forget-words").send(422, "words", "buffalo").has("forget it whole").isPlain()
	for _, file := range []string{"farmer,matter", `{"plan_format":2,"farmers":7}`, `{"plan_format":99}`, "[]", "{"} {
		s.upload(422, []byte(file)).isPlain()
	}
	if got := detailWords(json.RawMessage(`{"dose_ml":[10,2.50],"given":true}`)); got != "dose ml 10, 2.50, given yes" {
		t.Errorf("a nested detail reads %q", got)
	}
}

func TestTheOverviewOpensWithTheLastRun(t *testing.T) {
	t.Parallel()
	const outage = "a service was out of reach; see doctor"
	now := emptySite(t).now
	night := now.Add(-8 * time.Hour)
	for want, past := range map[string][]runs.Run{
		"finished.":                             {{Started: night, Ending: runs.Done}},
		"failed: a service was out of reach. T": {{Started: night, Ending: runs.Failed, Cause: outage}},
		"not finish: a service was out of reach": {
			{Started: night, Ending: runs.Partial, Cause: outage},
			{Started: now, Ending: runs.Done, Job: runs.JobApply},
		},
		"No run has started for 5 days": {
			{Started: now.AddDate(0, 0, -5), Ending: runs.Done},
			{Started: night, Ending: runs.Done, Job: runs.JobConsolidate},
			{Started: now.AddDate(1, 0, 0), Ending: runs.Done},
		},
		"5 days, though a plan was applied": {
			{Started: now.AddDate(0, 0, -5), Ending: runs.Done},
			{Started: night, Ending: runs.Done, Job: runs.JobApply},
		},
		"it was stopped":         {{Started: night, Alive: night, Ending: runs.Unfinished}},
		"far fewer chats":        {{Started: night, Ending: runs.Done, Collapsed: true}},
		"first run is going on.": {{Started: night, Alive: now, Ending: runs.Unfinished}},
	} {
		s := emptySite(t)
		if err := s.writer.EnsureStore(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, run := range past {
			run.ID = runs.NewID(run.Started)
			if err := runs.Save(t.Context(), s.services.Store, run); err != nil {
				t.Fatal(err)
			}
		}
		if first := s.get(200, "/").isPlain().find(`<main id="main">\s*<p[^>]*>([^<]*)`); !strings.Contains(first, want) {
			t.Errorf("the first line is %q, and lacks %q", first, want)
		}
	}
}

// planOfWishes has two proposals for the standing record, of which the second extends the first, and then a wish to forget.
func (s *site) planOfWishes() []byte {
	options := writer.Options{RunID: "wishes", DryRun: true, NoModel: true, Plan: new(writer.Plan)}
	session := must(s.writer.Begin(s.Context(), asha, nil, options))
	for i, names := range []string{"Gauri", "Gauri and Kali"} {
		words := "I keep " + names
		proposed := schema.ProfileProposal{Field: "animal_references", Value: names, Evidence: cite(words)}
		s.commit(session, s.turn(asha, 20+i, words), schema.Proposals{Profile: []schema.ProfileProposal{proposed}})
	}
	const wish = "Please forget what I said about the cow"
	s.commit(session, s.turn(asha, 23, wish), schema.Proposals{Forget: []schema.ForgetProposal{{Memory: s.cow, Evidence: cite(wish)}}})
	_ = session.Close()
	return must(options.Plan.MarshalJSON())
}

func TestAPlanSaysWhatUntickingDoes(t *testing.T) {
	s := newSite(t).signIn(adminToken)
	file := s.planOfWishes()
	s.upload(200, file).isPlain().has("Animal references: Gauri and Kali", "builds on 1", "A wish to forget").
		form("/plans/").send(200, "keep", "1", "check", "1").isPlain().
		has("Proposal 2, farmer "+s.label(asha)+". It builds on", "Sarlaben goes on using it", "સોજો છે", "save 0 proposals").
		form("/apply").send(200)
	s.get(200, s.pageOf(asha)).has("ગૌરી").lacks("Kali")

	s.tell(writer.Options{}, asha, 25, schema.Proposal{Headline: "I sold a buffalo."})
	s.upload(200, file).has("The plan is applied").lacks("Nothing is saved yet")
}

package api

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/serve/keys"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/writer"
)

func (s *site) export() string {
	var out strings.Builder
	must(s.T, s.services.Writer().Export(s.Context(), &out, ""))
	return out.String()
}

func (s *site) key(name, role string) string {
	_, token, err := keys.Add(s.Context(), s.services.Store, time.Now(), keys.Request{Name: name, Role: role})
	must(s.T, err)
	return token
}

func (s *site) trail(actor string) (lines []string) {
	entries, err := audit.List(s.Context(), s.services.Store, audit.Filter{Actor: actor, Farmer: farmer})
	must(s.T, err)
	for _, entry := range entries {
		lines = append(lines, entry.Action+": "+entry.Reason)
	}
	slices.Sort(lines)
	return lines
}

func TestChangesArePreviewedThenMadeAndRecorded(t *testing.T) {
	s := newSite(t)
	token := s.key("meena", "admin")
	change := func(call, field, want string) string {
		t.Helper()
		method, rest, _ := strings.Cut(call, " ")
		call = method + " " + base + strings.TrimSuffix(rest, "}") + `,"reason":"he rang from 9876543210"`
		before := s.export()
		preview := s.expect(200, token, call+`,"dry_run":true}`)
		if s.export() != before || !preview.Get("dry_run").Bool() {
			t.Errorf("the dry run of %s wrote, or does not say that it is one", call)
		}
		made := s.expect(200, token, call+"}")
		if !strings.Contains(preview.Get(field).String(), want) || !strings.Contains(made.Get(field).String(), want) {
			t.Errorf("%s lacks %q:\n%s\n%s", field, want, preview.Raw, made.Raw)
		}
		return made.Get("entry.id").Str
	}
	added := change(`POST /entries {"text":"Kali is allergic to penicillin.","metadata":{"animal":"Kali"}}`,
		"entry.visible_metadata", "Kali")
	corrected := change("POST /entries/"+added+`/correct {"text":"Kali owes nothing to the shop."}`, "account", "owes nothing")
	change("POST /entries/"+corrected+`/forget {"text":"owes nothing","confirm":true}`, "left.account", "penicillin")
	change("POST /entries/"+payment+`/forget {"confirm":true}`, "removed.versions", "2")
	change(`PUT /settings {"memory_enabled":false,"run_id":"7"}`, "memory_enabled", "false")
	change(`PUT /learning {"learning":false}`, "learning", "false")
	if got := s.expect(200, readToken, "GET "+base+"/learning"); got.Get("learning").Bool() || !got.Get("learning_off_since").Exists() {
		t.Errorf("learning is %s", got.Raw)
	}
	change(`PUT /learning {"learning":true}`, "learning", "true")
	page := s.download(token, "GET "+base+"/export")
	if !strings.Contains(page, "penicillin") || strings.Contains(page, "owes") || strings.Contains(page, "4,650") {
		t.Errorf("the page is %s", page)
	}
	change(`POST /erase {"confirm":true,"stop_learning":true}`, "removed.memories", "2")
	if left := s.export(); strings.Contains(left, "Kali") || !strings.Contains(left, "loan for a shed") {
		t.Errorf("after the erasure the store holds %s", left)
	}

	const why = ": he rang from [phone]"
	want := []string{
		"add" + why, "correct" + why, "erase" + why, "export readable: ", "forget text" + why, "forget" + why,
		"learning off" + why, "learning on" + why, "reply-use off" + why,
	}
	slices.Sort(want)
	if got := s.trail("meena"); !slices.Equal(got, want) {
		t.Errorf("the trail is %q", got)
	}
	if log := s.log.String(); strings.Contains(log, "Kali") || strings.Contains(log, farmer) || strings.Contains(log, "rang") {
		t.Errorf("the log is %s", log)
	}
}

func TestARefusedChangeSaysWhyAndWritesNothing(t *testing.T) {
	s := newSite(t)
	before := s.export()
	for _, c := range []struct {
		status             int
		method, rest, want string
	}{
		{400, "POST", "/erase", "confirm"},
		{400, "POST", `/erase {"confirm":true,"dryrun":true}`, `no field "dryrun"`},
		{400, "POST", `/erase {"confirm":true,"dry_run":"true"}`, ": dry_run cannot be"},
		{400, "POST", `/erase {"confirm":true,"dry_run":null}`, "dry_run is null"},
		{400, "POST", `/erase?dry_run=true {"confirm":true}`, "query string"},
		{400, "POST", `/erase {"confirm":true,"reason":"` + strings.Repeat("a", 501) + `"}`, "500 characters"},
		{405, "GET", "/erase", "takes POST"},
		{400, "POST", "/entries/" + payment + "/forget", "confirm"},
		{400, "POST", "/entries/" + payment + `/forget {"confirm":true,"text":""}`, "some words"},
		{400, "POST", "/entries/" + payment + `/forget {"confirm":true,"text":" "}`, "as the account has them"},
		{400, "POST", "/entries/" + payment + `/forget {"confirm":true,"text":null}`, "text is null"},
		{400, "POST", "/entries/" + payment + `/forget {"confirm":true,"words":"has come"}`, `no field "words"`},
		{400, "POST", "/entries/" + payment + `/forget {"confirm":true,"text":"tractor"}`, "copy them from the account"},
		{409, "POST", "/entries/" + oldPayment + `/forget {"confirm":true}`, payment},
		{404, "POST", "/entries/" + neighbours + `/forget {"confirm":true}`, "GET /entries"},
		{409, "POST", "/entries/" + oldPayment + `/correct {"text":"It came late."}`, payment},
		{409, "POST", "/entries/" + oldPayment + `/correct {"text":"It came late.","dry_run":true}`, payment},
		{404, "POST", "/entries/" + neighbours + `/correct {"text":"It came late."}`, "no such memory"},
		{400, "POST", "/entries/" + payment + "/correct", "needs its text"},
		{400, "POST", "/entries/" + payment + `/correct {"text":"It was Rs 10.","corrects":["Rs 99"]}`, "corrects"},
		{400, "POST", "/entries/" + payment + `/correct {"text":"It came late.","status":"closed"}`, "status"},
		{400, "POST", "/entries/" + cow + `/correct {"deadline":"soon"}`, "2026-10-31"},
		{400, "POST", `/entries {"text":"His ATM PIN is 4821."}`, "private"},
		{400, "POST", `/entries {"text":"Kali is dry.","corrects":["wet"]}`, `no field "corrects"`},
		{400, "POST", `/entries {"text":" "}`, "needs its text"},
		{413, "POST", `/entries {"text":"` + strings.Repeat("a", maxBodyBytes) + `"}`, "128 KiB"},
		{400, "PUT", "/learning {}", "true or false"},
		{400, "PUT", `/learning {"learning":"off"}`, "learning cannot be"},
		{400, "PUT", `/settings {"memory_enabled":false,"dryRun":true}`, "looks like a dry run"},
		{400, "PUT", `/settings {"memory_enabled":false,"dyr_run":true}`, "looks like a dry run"},
		{400, "PUT", `/settings {"memory_enabled":false,"preview":true}`, "looks like a dry run"},
		{400, "PUT", `/settings {"memory_enabled":false,"dry_run":null}`, "looks like a dry run"},
		{400, "PUT", `/settings {"memory_enabled":false,"learning":false}`, "PUT /learning"},
	} {
		answer := s.expect(c.status, adminToken, c.method+" "+base+c.rest)
		if !strings.Contains(answer.Get("error").Str, c.want) || (answer.Get("current_ids.0").Str == payment) != (c.status == 409) {
			t.Errorf("%s %.90s gave %s, want %q", c.method, c.rest, answer.Raw, c.want)
		}
		if s.export() != before {
			t.Fatalf("%s %.90s changed the store", c.method, c.rest)
		}
	}
}

func TestASplitMemoryNamesBothHalves(t *testing.T) {
	s := newSite(t)
	first := s.expect(200, adminToken, "POST "+base+`/entries {"text":"Kali is dry."}`).Get("entry.id").Str
	whole := s.expect(200, adminToken, "POST "+base+"/entries/"+first+`/correct {"text":"The shed leaks."}`).Get("entry.id").Str
	splitting := writer.Splitting{Statements: []int{2}, Headline: "The shed leaks.", RestHeadline: "Kali is dry."}
	_, err := s.services.Writer().Split(t.Context(), farmer, whole, splitting)
	must(t, err)
	for _, stale := range []string{first, whole} {
		halves := s.expect(409, adminToken, "POST "+base+"/entries/"+stale+`/forget {"confirm":true}`).Get("current_ids").Array()
		if len(halves) != 2 {
			t.Fatalf("the halves are %v", halves)
		}
		for _, half := range halves {
			s.expect(200, adminToken, "POST "+base+"/entries/"+half.Str+`/correct {"text":"Seen today.","dry_run":true}`)
		}
	}
}

func TestAnAdditionSentTwiceIsMadeOnce(t *testing.T) {
	s := newSite(t)
	call := "POST " + base + `/entries {"text":"Kali is allergic to penicillin."}`
	first := s.expect(200, adminToken, call)
	second := s.expect(200, adminToken, call)
	if first.Get("note").Exists() || !second.Get("note").Exists() || first.Get("entry.id").Str != second.Get("entry.id").Str {
		t.Errorf("got %s, then %s", first.Raw, second.Raw)
	}
}

func TestOnlyAnOptOutPassesARunThatHasTheFarmer(t *testing.T) {
	s := newSite(t)
	session, err := s.services.Writer().Begin(t.Context(), farmer, nil, writer.Options{RunID: "run", NoModel: true})
	must(t, err)
	defer session.Close()
	s.expect(423, adminToken, "POST "+base+`/entries {"text":"Kali is dry."}`)
	s.expect(423, adminToken, "POST "+base+"/entries/"+payment+`/correct {"text":"It came late."}`)
	s.expect(423, adminToken, "POST "+base+"/entries/"+payment+`/forget {"confirm":true}`)
	s.expect(423, adminToken, "PUT "+base+`/learning {"learning":false}`)
	s.expect(423, adminToken, "POST "+base+`/erase {"confirm":true}`)
	s.expect(200, adminToken, "PUT "+base+`/settings {"memory_enabled":false}`)
}

func TestAWrongEmbedderIsNotTheClientsFault(t *testing.T) {
	path := newSite(t).services.Settings.Store.Path
	other := map[string]string{"MEMORY_DB": path, "EMBED_MODEL": "", "MARQO_URL": "http://127.0.0.1:0", "MARQO_INDEX": "other"}
	s := siteOf(t, open(t, other))
	s.expect(503, adminToken, "POST "+base+`/entries {"text":"Kali is dry."}`)
	s.expect(200, adminToken, "POST "+base+"/entries/"+payment+`/forget {"confirm":true}`)
}

package recall

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
)

func herd() []schema.Memory {
	return []schema.Memory{
		remembered("payment", "February payment missing",
			"2026-03-03: Farmer says the payment of Rs 4,650 has not reached him; "+
				"ticket 030320261234. | ફેબ્રુઆરીનો પગાર હજુ ખાતામાં આવ્યો નથી"),
		remembered("udder", "Cow Gauri has mastitis",
			"2026-06-10: Farmer says cow Gauri, tag 106321458890, has a swollen udder. | ગૌરીના આંચળમાં સોજો છે"),
		remembered("sale", "Farmer sold an animal", "2026-07-15: Farmer sold the one with tag 106321458890 to a trader."),
		remembered("loan", "Loan application pending",
			"2026-04-02: Farmer applied for a loan of 1.5 lakh rupees. | मैंने भैंसों के लिए कर्ज़ माँगा"),
		remembered("vaccine", "Gauri was vaccinated", "2026-01-20: Farmer says Gauri got her yearly vaccine."),
	}
}

func TestFirstHit(t *testing.T) {
	r := newFixture(t, herd()...).reply()
	for query, want := range map[string]string{
		"missing payments": "payment",
		"મારા પગારનું શું થયું?":       "payment",
		"આંચળનો સોજો":                  "udder",
		"भैंस का कर्ज":                 "loan",
		"મારી લોન":                     "loan",
		"mastitus":                     "udder",
		"vaccination":                  "vaccine",
		"Gauri's udder and ૪૬૫૦":       "payment",
		"the 150000":                   "loan",
		"what did I say in April?":     "loan",
		"Gauri in January":             "vaccine",
		"Gauri in June":                "udder",
		"what happened last month":     "sale",
		`"udder" NEAR( * OR http://x/`: "udder",
	} {
		passages := must(r.Passages(t.Context(), query, "", 1))(t)
		summaries := must(r.SearchSummaries(t.Context(), Query{Text: query}))(t)
		if len(passages) == 0 || passages[0].Entry.ID != id(want) || summaries[0].Entry.ID != id(want) {
			t.Errorf("%q: want %s, got %+v", query, want, HitRows(passages))
		}
	}
	if hits := must(r.Passages(t.Context(), "xylophone", "", 3))(t); len(hits) > 0 {
		t.Errorf("nothing has that word, yet %q was found", hits[0].Entry.Headline)
	}
}

func inScript(digits string, zero rune) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return zero + r - '0'
		}
		return r
	}, digits)
}

// Each question repeats the words of other memories, so only its figure can find the right one.
func TestIdentifierIsAlwaysTheFirstHit(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var memories []schema.Memory
	want := map[string]string{}
	for n, tail := range random.Perm(3000)[:30] {
		tag := fmt.Sprintf("%08d%04d", 10000000+random.IntN(3), tail)
		if n == 0 {
			tag = tag[:8] + "2024"
		}
		ticket, amount := fmt.Sprintf("0303202%05d", 3000+n), 5000+37*n
		filler := "2026-01-01: " + strings.Repeat("Farmer asked what the news is of the ticket, the tag and the amount. ", 17)
		m := remembered(tag, "Some matter", filler,
			fmt.Sprintf("2026-02-01: Noted AB%s, ear tag %s and Rs %d,%03d.", ticket, tag, amount/1000, amount%1000))
		memories = append(memories, m)
		for _, form := range []string{
			tag, tag[:4] + " " + tag[4:8] + " " + tag[8:], tag[:4] + "-" + tag[4:8] + "-" + tag[8:],
			"tag " + tag[:6] + " " + tag[6:],
			tag[8:], "tag ending " + tag[8:], "AB" + ticket, "ab" + ticket, "ticket " + ticket, "AB-" + ticket,
			fmt.Sprint(amount), fmt.Sprintf("₹%d,%03d", amount/1000, amount%1000), fmt.Sprintf("%d.00 rupees", amount),
		} {
			want[inScript(form, []rune("0૦०")[random.IntN(3)])] = m.ID
		}
	}
	r := newFixture(t, memories...).reply()
	for form, ref := range want {
		if hit := must(r.Passages(t.Context(), "what is the news of "+form+"?", "", 1))(t)[0]; hit.Entry.ID != ref ||
			hit.ChunkNumber != 2 {
			t.Errorf("%q found %.100q", form, hit.Passage)
		}
	}
}

func TestWholeTagBeatsItsLastDigits(t *testing.T) {
	r := newFixture(t,
		remembered("whole", "One", "2026-01-01: Noted tag 106321458890."),
		remembered("other", "Two", "2026-01-02: The lame cow with tag 999999998890 is lame."),
		remembered("tail", "Three", "2026-01-03: The lame cow with the tag ending 8890."),
	).reply()
	hits := must(r.SearchSummaries(t.Context(), Query{Text: "lame cow with tag 106321458890"}))(t)
	if len(hits) != 3 || hits[0].Entry.ID != id("whole") || hits[1].Entry.ID != id("tail") {
		t.Errorf("hits: %+v", HitRows(hits))
	}
}

func TestLinks(t *testing.T) {
	r := newFixture(t, herd()...).reply()
	var got []string
	for _, link := range r.Links(must(r.Resolve(t.Context(), id("udder")))(t)) {
		got = append(got, link.Entry.Headline+" "+strings.Join(link.Shared, ","))
	}
	if want := []string{"Farmer sold an animal 106321458890", "Gauri was vaccinated Gauri"}; !slices.Equal(got, want) {
		t.Errorf("links: %q", got)
	}
	got = nil
	for _, hit := range must(r.Passages(t.Context(), "mastitis", "", 5))(t) {
		got = append(got, hit.Entry.Headline)
	}
	slices.Sort(got[1:])
	if want := []string{"Cow Gauri has mastitis", "Farmer sold an animal", "Gauri was vaccinated"}; !slices.Equal(got, want) {
		t.Errorf("one hop: %q", got)
	}
}

func TestPeriods(t *testing.T) {
	for question, want := range map[string]string{
		"in June": "2026-06-01 2026-07-01 yearly",
		"જૂનમાં શું થયું":       "2026-06-01 2026-07-01 yearly",
		"मई में":                "2026-05-01 2026-06-01 yearly",
		"on 3rd of May, 2025":   "2025-05-03 2025-05-04",
		"March 7, 2026":         "2026-03-07 2026-03-08",
		"December 2025":         "2025-12-01 2026-01-01",
		"૦૩/૦૪/૨૦૨૬":            "2026-04-03 2026-04-04",
		"2026-04-03":            "2026-04-03 2026-04-04",
		"in 2025":               "2025-01-01 2026-01-01",
		"yesterday":             "2026-08-19 2026-08-20",
		"last week":             "2026-08-10 2026-08-17",
		"ગયા મહિને":             "2026-07-01 2026-08-01",
		"इस साल":                "2026-01-01 2027-01-01",
		"may I ask":             "",
		"is this may be":        "",
		"મે ગાય વેચી":           "",
		"Rs 2025 on 45/45/2026": "",
	} {
		var got []string
		for _, p := range periodsIn(question, today) {
			if got = append(got, p.start.Format(time.DateOnly), p.end.Format(time.DateOnly)); p.yearly {
				got = append(got, "yearly")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: %q, want %q", question, got, want)
		}
	}
	december := periodsIn("in December", today)[0]
	in := december.nearness(day("2024-12-31"))
	after := december.nearness(day("2025-01-02"))
	before := december.nearness(day("2025-11-30"))
	if in != 1 || after <= 0 || after >= 1 || before != 0 {
		t.Errorf("nearness: %v, %v, %v", in, after, before)
	}
}

func TestBadQueries(t *testing.T) {
	for _, r := range []*Recall{newFixture(t, herd()...).reply(), newFixture(t).reply()} {
		for _, q := range []Query{
			{Text: " "}, {Text: strings.Repeat("ગ", MaxQueryChars+1)}, {Text: "hi", Limit: -1}, {Text: "hi", Mode: "fuzzy"},
		} {
			_, searchErr := r.SearchPassages(t.Context(), q)
			_, contextErr := r.Context(t.Context(), q)
			if !errors.Is(searchErr, fault.ErrInput) || !errors.Is(contextErr, fault.ErrInput) {
				t.Errorf("%.40v: %v, %v", q, searchErr, contextErr)
			}
		}
	}
}

func TestEmbedderOutageIsAnError(t *testing.T) {
	embedder := &watched{Embedder: embed.Builtin()}
	r := newFixtureWith(t, storetest.InMemory(), embedder, herd()...).reply()
	embedder.err = errOutage
	_, searchErr := r.Passages(t.Context(), "payment", "", 3)
	_, contextErr := r.Context(t.Context(), Query{Text: "payment"})
	_, relevantErr := r.Relevant(t.Context(), []string{"payment"}, 2)
	for _, err := range []error{searchErr, contextErr, relevantErr} {
		if !errors.Is(err, errOutage) {
			t.Errorf("got %v", err)
		}
	}
	if hits := must(r.SearchPassages(t.Context(), Query{Text: "payment", Mode: Keywords}))(t); len(hits) == 0 {
		t.Error("keywords alone need no embedder")
	}
}

func TestRelevant(t *testing.T) {
	memories := herd()
	for i := range memories {
		memories[i].Status = schema.StatusResolved
	}
	memories = append(memories, remembered("roof", "Shed roof leaks", "2026-02-01: The roof leaks."))
	embedder := &watched{Embedder: embed.Builtin()}
	r := newFixtureWith(t, storetest.InMemory(), embedder, memories...).reply()
	turns := []string{"નમસ્તે", "પગાર ખાતામાં આવી ગયો", strings.Repeat("कर्ज़ मिल गया। ", 500)}
	for limit, calls := range map[int]int{3: 1, 6: 0} {
		embedder.calls = 0
		got := must(r.Relevant(t.Context(), turns, limit))(t)
		first := strings.Split(headlines(got[:3]), "; ")
		slices.Sort(first[:2])
		if len(got) != limit || embedder.calls != calls ||
			strings.Join(first, "; ") != "February payment missing; Loan application pending; Shed roof leaks" {
			t.Errorf("limit %d: %q after %d calls", limit, headlines(got), embedder.calls)
		}
	}
	if got := headlines(must(r.Relevant(t.Context(), nil, 2))(t)); got != "Shed roof leaks; Farmer sold an animal" {
		t.Errorf("with no text: %q", got)
	}
}

func TestIndexCacheIsBoundedAndNeverStale(t *testing.T) {
	var cache indexCache
	first := cache.of(source{summary: "first"})
	if cache.of(source{summary: "first"}) != first || cache.of(source{chunks: []string{"first"}}) == first {
		t.Fatal("the cache does not go by the text")
	}
	blank := make([]string, 2000)
	for n := range 100 {
		cache.of(source{summary: fmt.Sprint(n), chunks: blank})
	}
	if held := len(cache.newer) + len(cache.older); held > 40 || cache.of(source{summary: "first"}) == first {
		t.Errorf("%d indexes of 1 MB are held", held)
	}
}

func TestConcurrentSearchesAgree(t *testing.T) {
	f := newFixture(t, herd()...)
	shared := f.reply()
	var group sync.WaitGroup
	for _, r := range []*Recall{shared, shared, f.reply(), f.reply()} {
		group.Go(func() {
			if hits, err := r.Passages(t.Context(), "રૂ. ૪૬૫૦", "", 1); err != nil || len(hits) != 1 ||
				hits[0].Entry.ID != id("payment") {
				t.Errorf("got %v, %v", hits, err)
			}
		})
	}
	group.Wait()
}

func FuzzSearch(f *testing.F) {
	r := newFixture(f, herd()...).reply()
	for _, seed := range []string{"3 May 2026", "tag ૮૮૯૦", "\xff*\"", "last", "1.2.3 AB-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		hits, err := r.Passages(t.Context(), query, "", 3)
		if err != nil && !errors.Is(err, fault.ErrInput) ||
			slices.ContainsFunc(hits, func(h Hit) bool { return !(h.Score >= 0) }) {
			t.Errorf("got %v, %v", hits, err)
		}
	})
}

package writer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/rawjson"
)

func TestAnUpdateKeepsWhatItOmits(t *testing.T) {
	f := newFarm(t)
	p := proposal(
		"Gauri, tag 340111222333, reacts to penicillin.",
		"Gauri, tag 340111222333, reacts to penicillin; check her by 1 April",
	)
	p.Status, p.ExpiresAt, p.Metadata = schema.StatusOpen, "2026-04-01", metadata(`{"tag":"340111222333"}`)
	first := f.accept(3, p)
	f.tell(10, "Gauri has calved.", first)

	m := f.only()
	if want := "2026-03-03: Gauri, tag 340111222333, reacts to penicillin.\n\n2026-03-10: Gauri has calved."; m.Account != want {
		t.Errorf("the account is %q", m.Account)
	}
	got := fmt.Sprint(m.Headline, m.Status, m.Metadata.Texts("tag"), m.ExpiresAt.UTC(), m.TimesRaised, m.PreviousVersion == first)
	if want := "Gauri has calved.open[340111222333] 2026-04-01 18:29:59 +0000 UTC 2 true"; got != want {
		t.Errorf("got %s", got)
	}
	if quote := m.Evidence[1]; string([]rune(m.Account)[quote.Start:quote.End]) != "2026-03-10: Gauri has calved." {
		t.Errorf("the quote points at %+v", quote)
	}
	f.isSound()
}

func TestAStatementIsDatedFromItsTurnInTheFarmersZone(t *testing.T) {
	for zone, want := range map[string]string{"": "2026-03-03: ", "America/Los_Angeles": "2026-03-02: "} {
		f := newFarm(t, vars{"MEMORY_TIMEZONE": zone})
		f.tell(3, "Gauri was inseminated yesterday")
		if m := f.only(); !strings.HasPrefix(m.Account, want) || m.LastSaid.Month() != 3 || !m.RecordedAt.Equal(today) {
			t.Errorf("in %q: %+v", zone, m.Memory)
		}
	}
}

func TestTheNewestEvidenceDecidesWhicheverArrivesLast(t *testing.T) {
	f := newFarm(t)
	paid := proposal("The bonus was paid.", "The bonus was paid")
	paid.Status = schema.StatusResolved
	late := proposal("The bonus is late.", "The bonus is late", f.accept(20, paid))
	late.Status = schema.StatusOpen
	f.accept(5, late)
	if m := f.only(); m.Headline != paid.Headline || m.Status != schema.StatusResolved || m.FirstSaid.Day() != 5 ||
		m.LastSaid.Day() != 20 ||
		m.Account != "2026-03-05: The bonus is late.\n\n2026-03-20: The bonus was paid." {
		t.Errorf("%+v", m.Memory)
	}
}

func TestAMergeInterleavesByDate(t *testing.T) {
	f := newFarm(t)
	a := f.tell(9, "The vet gave Gauri an injection.", f.tell(1, "Gauri has a fever."))
	b := f.tell(4, "The shed roof leaks.")
	merge := schema.Proposal{
		Replaces: []string{b, a},
		Headline: "Gauri fell ill under a leaking roof",
		Account:  "His mobile is 9876543210",
	}
	plan := new(Plan)
	s := f.begin(Options{DryRun: true, Plan: plan})
	f.commit(s, memories(merge))
	noError(t, s.Close())
	lacks(t, string(must(plan.MarshalJSON())), "9876543210")
	must(f.Apply(t.Context(), reread(t, plan)))

	m := f.only()
	if m.Account != "2026-03-01: Gauri has a fever.\n\n2026-03-04: The shed roof leaks.\n\n"+
		"2026-03-09: The vet gave Gauri an injection." ||
		m.TimesRaised != 3 ||
		m.PreviousVersion != a ||
		m.Headline != merge.Headline {
		t.Errorf("%+v", m.Memory)
	}
	if merged := must(store.DecodeMemory(must(f.parts.Store.Get(t.Context(), []string{b},
		false))[0])); merged.MergedInto != m.ID {
		t.Errorf("merged into %q", merged.MergedInto)
	}
	f.isSound()
}

func TestCorrectedWordsStayMarked(t *testing.T) {
	f := newFarm(t)
	first := f.tell(1, "I gave Gauri 40 ml daily.")
	p := proposal("It was 20 ml.", "It was 20 ml", first)
	p.Corrects = []string{"60 ml"}
	holds(t, f.learn(memories(p), f.turn(2, "It was 20 ml"))[0].Reason, "words in corrects")
	p.Corrects = []string{"40 ml"}
	f.accept(2, p)
	holds(t, f.only().Account, "I gave Gauri 40 ml [corrected 2026-03-02: 20 ml] daily.")
	f.isSound()
}

func TestARetypedStoryIsNotToldTwice(t *testing.T) {
	for _, retyped := range []string{"2026-03-01: Gauri has a fever.\n\n2026-03-02: The vet came.\n\n",
		"Gauri has a fever. The vet came. "} {
		f := newFarm(t)
		p := proposal("She eats again.", "She eats again", f.tell(2, "The vet came.", f.tell(1, "Gauri has a fever.")))
		p.Account = retyped + p.Account
		f.accept(3, p)
		if got := f.only().Account; got != "2026-03-01: Gauri has a fever.\n\n2026-03-02: The vet came.\n\n"+
			"2026-03-03: She eats again." {
			t.Errorf("%q", got)
		}
	}
}

func TestAnOldEntryKeepsItsWordsAndUnknownFields(t *testing.T) {
	onEachStore(t, func(t *testing.T, where vars) {
		f := newFarm(t, where)
		noError(t, f.journal.Prepare(t.Context()))
		old := store.Point{ID: store.DeriveID("old"), Payload: []byte(
			`{"type":"complaint","farmer_id":"asha","headline":"Sold","expanded":"sold Gauri","times_raised":3,` +
				`"source_traces":["t1"],"crm":{"case":[7,"b"]}}`,
		)}
		noError(t, f.parts.Store.Mutator().Put(t.Context(), []store.Point{old}))
		s := f.begin(Options{DryRun: true}, f.turn(1, "I sold Gauri"))
		if _, fresh := s.Pending(); len(fresh) > 0 {
			t.Error("a turn that another program learned is read again")
		}
		f.tell(2, "I have not sold Gauri after all.", old.ID)
		m := f.only()
		if m.Account != "sold Gauri\n\n2026-03-02: I have not sold Gauri after all." || m.TimesRaised != 4 {
			t.Errorf("%+v", m.Memory)
		}
		holds(t, string(must(rawjson.Canonical(m.Payload))), `"crm":{"case":[7,"b"]}`)
	})
}

type countingEmbedder struct {
	embed.Embedder
	texts int
}

func (e *countingEmbedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	e.texts += len(texts)
	return e.Embedder.Documents(ctx, texts)
}

func TestTwentyUpdatesKeepTheFirstDetail(t *testing.T) {
	f := newFarm(t)
	const opening = "On ticket 202603010077 I reported Rs 4,650 missing from my February milk payment."
	ref := f.story(f.tell(1, opening), 2, 20)
	counter := &countingEmbedder{Embedder: f.parts.Embedder}
	f.journal.Embedder = counter
	f.story(ref, 21, 21)

	m := f.only()
	holds(t, m.Account, opening, "7002", "7021")
	if len(m.Chunks) < 3 || len(m.Contents) != len(m.Chunks) || m.TimesRaised != 21 || counter.texts > 2 {
		t.Errorf(
			"%d chunks, %d rows, raised %d times, %d texts embedded for the last update",
			len(m.Chunks),
			len(m.Contents),
			m.TimesRaised,
			counter.texts,
		)
	}
	all, chain := f.holdings().Entries, 0
	for ; m.PreviousVersion != ""; chain++ {
		before := all[slices.IndexFunc(all, func(e *store.Entry) bool { return e.ID == m.PreviousVersion })]
		if before.Current() || before.SupersededBy != m.ID {
			t.Fatalf("the chain breaks at %+v", before.Memory)
		}
		m = before
	}
	if chain != 20 {
		t.Errorf("%d retired versions", chain)
	}
	f.isSound()
}

var shortAccounts = vars{"MEMORY_ACCOUNT_MAX_CHARS": "1000"}

func TestAFullAccountIsContinued(t *testing.T) {
	f := newFarm(t, shortAccounts)
	last := f.story("", 2, 20)
	f.story(last, 1, 1) // older than all the rest
	parts := f.current()
	var whole string
	for _, part := range parts {
		if whole += part.Account; len(part.Account) > 1000 ||
			(part.ContinuedIn != "") != strings.HasPrefix(part.Headline, "Earlier part") {
			t.Errorf("%+v", part.Memory)
		}
	}
	for n := 1; n <= 20; n++ {
		if count := strings.Count(whole, fmt.Sprint(7000+n)); count != 1 {
			t.Errorf("update %d is told %d times", n, count)
		}
	}
	if len(parts) != 3 || len(memory.Parts(parts, parts[0])) != 3 {
		t.Fatalf("%d parts, of which %d are linked", len(parts), len(memory.Parts(parts, parts[0])))
	}

	f.tell(21, "It was paid.", parts[0].ID)
	if open := f.current()[2]; open.Headline != "It was paid." || open.ContinuedIn != "" || open.TimesRaised != 21 {
		t.Errorf("an update of a closed part gives %+v", open.Memory)
	}
	if got := f.learn(memories(schema.Proposal{Replaces: []string{parts[0].ID, f.current()[2].ID}}))[0]; got.Outcome !=
		schema.Rejected {
		t.Errorf("the parts were merged again: %+v", got)
	}
	f.isSound()
}

func BenchmarkUpdate(b *testing.B) {
	for _, size := range []struct{ updates, memories int }{{20, 0}, {200, 0}, {1, 100}, {1, 1000}} {
		f := newFarm(b)
		var lines []string
		for n := range size.memories {
			lines = append(
				lines,
				fmt.Sprintf(
					`{"payload":{"farmer_id":"asha","headline":"Cow %d calved","expanded":"The cow with tag %d calved."}}`,
					n,
					340111000000+n,
				),
			)
		}
		f.load(lines...)
		ref := f.story("", 1, size.updates)
		turns := []schema.Turn{f.turn(300, "The society paid Rs 7001. I want a shed loan.")}
		b.Run(fmt.Sprintf("plan/%d-updates-%d-memories", size.updates, size.memories), func(b *testing.B) {
			for b.Loop() {
				must(
					f.Plan(
						b.Context(),
						turns,
						memories(
							proposal("Rs 7001 was paid.", "paid Rs 7001", ref),
							proposal("Wants a shed loan.", "want a shed loan"),
						),
					),
				)
			}
		})
		b.Run(fmt.Sprintf("check/%d-updates-%d-memories", size.updates, size.memories), func(b *testing.B) {
			for b.Loop() {
				f.isSound()
			}
		})
	}
}

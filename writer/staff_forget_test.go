package writer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
)

func (f *farm) reread(turns ...schema.Turn) []schema.Turn {
	retried, fresh := f.begin(Options{DryRun: true}, turns...).Pending()
	return append(retried, fresh...)
}

func TestForgettingOneMatterOfATurnLeavesTheOther(t *testing.T) {
	const loan = "I borrowed Rs 5,000 from the moneylender"
	const fever = "Gauri has a high fever"
	for name, c := range map[string]struct{ said, loanQuote, feverQuote string }{
		"two sentences":   {loan + ". " + fever + ".", loan, fever},
		"one sentence":    {loan + " and " + fever, loan, fever},
		"a short quote":   {fever + ". " + loan + ".", "I borrowed", fever},
		"a masked number": {loan + " on 9876543210 today. " + fever, loan + " on [phone] today", fever},
		"quoted whole":    {loan + ". " + fever, loan + ". " + fever, loan + ". " + fever},
		"Gujarati":        {"મેં શાહુકાર પાસેથી ૫૦૦૦ રૂપિયા લીધા. ગૌરીને તાવ છે.", "મેં શાહુકાર પાસેથી ૫૦૦૦ રૂપિયા લીધા", "ગૌરીને તાવ છે"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFarm(t)
			turn := f.turn(1, c.said, "A moneylender is costly. A debt is a worry. Call the vet for the fever.")
			results := f.learn(memories(proposal("Borrowed Rs 5,000 from the moneylender.", c.loanQuote),
				proposal("Gauri has a fever.", c.feverQuote)), turn)
			must(f.Forget(t.Context(), asha, results[0].Ref))
			gone := []string{"moneylender", "5,000", "debt", "શાહુકાર", "૫૦૦૦", "9876543210"}
			lacks(t, f.export(), gone...)
			lacks(t, f.export(), text.Digest(asha, "5000"))
			if len(f.only().Evidence) == 0 {
				t.Error("the other matter lost its quote")
			}
			f.isSound()
			if _, err := f.Plan(t.Context(), []schema.Turn{turn}, memories()); !errors.Is(err, fault.ErrInput) {
				t.Errorf("the turn is taken as it was said: %v", err)
			}

			next := f.turn(1, "What now?")
			s := f.begin(Options{DryRun: true}, turn, next)
			lacks(t, fmt.Sprint(*s.Draft([]schema.Turn{next}).Earlier()), gone...)
			lacks(t, fmt.Sprint(must(f.Usable(t.Context(), asha, []schema.Turn{turn}))), gone...)

			must(f.Revert(t.Context(), "run", asha, false))
			again := f.reread(turn)
			lacks(t, fmt.Sprint(again), gone...)
			quote := strings.TrimPrefix(c.feverQuote, loan+". ")
			if got := outcomes(f.learn(memories(proposal("Gauri has a fever.", quote)), again...)); got != "accepted" {
				t.Errorf("%s, from %+v", got, again)
			}
		})
	}
}

func TestATurnThatChangedAtItsSourceIsBlankedWhole(t *testing.T) {
	f := newFarm(t)
	turn := f.turn(1, "I pawned the gold. Gauri is ill.")
	results := f.learn(memories(proposal("Pawned gold", "I pawned the gold"), proposal("Gauri is ill", "Gauri is ill")), turn)
	must(f.Forget(t.Context(), asha, results[0].Ref))
	turn.User = "I have pawned my gold. Gauri is ill."
	lacks(t, fmt.Sprint(must(f.Usable(t.Context(), asha, []schema.Turn{turn}))), "gold")
}

func TestForgettingASaleKeepsTheName(t *testing.T) {
	const said = "My name is Ramesh and I sold Kali"
	for _, quotes := range [][2]string{{"My name is Ramesh", "I sold Kali"}, {said, said}, {"My name is Ramesh", said}} {
		f := newFarm(t)
		proposals := memories(proposal("Ramesh sold Kali.", quotes[1]))
		proposals.Profile = []schema.ProfileProposal{{Field: "name_used", Value: "Ramesh", Evidence: cite(1, quotes[0])}}
		f.learn(proposals, f.turn(1, said))
		must(f.Forget(t.Context(), asha, f.only().ID))
		holds(t, f.export(), `"name_used":"Ramesh"`)
		lacks(t, f.export(), "Kali")
	}
}

func TestARemovedSentenceIsKnownAgainButItsAmountCannotBeGuessed(t *testing.T) {
	const loan = "I borrowed Rs 5,000 from my brother."
	f := newFarm(t)
	must(f.Forget(t.Context(), asha, f.tell(9, loan)))
	for day, c := range []struct {
		said string
		want schema.Outcome
	}{
		{loan, schema.Rejected},
		{"Gauri is ill. I borrowed 5000 rupees from my brother.", schema.Rejected},
		{"I borrowed Rs 3,000 from my brother.", schema.Accepted},
		{"My payment is short by Rs 5,000.", schema.Accepted},
	} {
		if got := f.learn(memories(proposal(c.said, c.said)), f.turn(day+1, c.said))[0]; got.Outcome != c.want {
			t.Errorf("%q: %s, %s", c.said, got.Outcome, got.Reason)
		}
	}
	fitting := 0
	for amount := 100; amount <= 100000; amount += 100 {
		if sentenceDigest(asha, fmt.Sprintf("I borrowed Rs %d from my brother.", amount)) == sentenceDigest(asha, loan) {
			fitting++
		}
	}
	if fitting < 30 {
		t.Errorf("only %d of 1,000 round amounts fit the digest", fitting)
	}
}

func TestARemovalOfFormat1StillBinds(t *testing.T) {
	f := newFarm(t)
	f.load(`{"payload":{"type":"dreamer_farmer","farmer":"asha","data":{"revision":"r","removed":[{"at":"2026-06-01T00:00:00Z",` +
		`"digests":["` + text.Digest(asha, "45000") + `"]}]}}}`)
	got := f.learn(memories(proposal("A debt of Rs 45000.", "debt")), f.turn(2, "My debt is 45000 rupees"))[0]
	if got.Code != schema.CodeRemoved {
		t.Errorf("%+v", got)
	}
}

func TestForgetTextMatchesByValue(t *testing.T) {
	const said = "Gauri is ill. On 12 February I paid Rs 2,380 under ticket TKT884213."
	for _, words := range []string{
		"2380", "૨૩૮૦", "₹2380", "2380 rupees", "paid Rs 2380", "tkt884213", "2026-02-12", "Feb 12", "12/02/2026",
	} {
		f := newFarm(t)
		p := proposal(said, said)
		p.Metadata = metadata(`{"ticket":"TKT884213","amount":2380,"animal":"Gauri"}`)
		if _, err := f.ForgetText(t.Context(), asha, f.accept(1, p), words); err != nil {
			t.Errorf("%q: %v", words, err)
			continue
		}
		m := f.only()
		lacks(t, fmt.Sprint(m.Summary(), m.Account, m.Evidence, string(must(json.Marshal(m.Metadata)))), "380", "884213", "February")
		if len(m.Evidence) != 1 || m.Evidence[0].Quote != "Gauri is ill." || len(m.Metadata) != 1 {
			t.Errorf("%q leaves %+v", words, m.Memory)
		}
	}
}

func TestForgetTextByTheWordsOfAQuote(t *testing.T) {
	f := newFarm(t)
	p := proposal("Gauri has a fever. He borrowed Rs 5,000.", "ગૌરીને તાવ છે")
	p.Evidence = append(p.Evidence, cite(1, "મેં 5000 રૂપિયા ઉછીના લીધા")...)
	ref := f.learn(memories(p), f.turn(1, "ગૌરીને તાવ છે. મેં 5000 રૂપિયા ઉછીના લીધા."))[0].Ref
	before := f.export()
	if _, err := f.ForgetText(t.Context(), asha, ref, "2026-03-01"); !errors.Is(err, fault.ErrInput) {
		t.Errorf("the day of the statement: %v", err)
	}
	preview := must(f.Remove(t.Context(), asha, ref, Forgetting{Words: "ઉછીના", DryRun: true}))
	if fmt.Sprint(preview.Sentences, preview.Quotes) != "[He borrowed Rs 5,000.] [મેં 5000 રૂપિયા ઉછીના લીધા]" || f.export() != before {
		t.Errorf("%+v", preview)
	}
	must(f.ForgetText(t.Context(), asha, ref, "ઉછીના"))
	lacks(t, f.export(), "borrowed", "ઉછીના")
	holds(t, f.export(), "ગૌરીને તાવ છે")
}

func TestForgottenWordsDoNotSayWhereAMatterStands(t *testing.T) {
	f := newFarm(t)
	late := proposal("My bonus is late.", "My bonus is late.")
	late.Status = schema.StatusOpen
	ref := f.accept(1, late)
	consent := proposal("Wants a complaint about the late bonus.", "Yes please", ref)
	consent.Account = "Yes please"
	ref = f.accept(2, consent)
	came := proposal("The money arrived through Ramesh.", "The money arrived through Ramesh.", ref)
	came.Status = schema.StatusResolved
	must(f.ForgetText(t.Context(), asha, f.accept(3, came), "Ramesh"))
	if m := f.only(); m.Headline != consent.Headline || m.Status != schema.StatusOpen {
		t.Errorf("%q, %s", m.Headline, m.Status)
	}
	must(f.ForgetText(t.Context(), asha, ref, "bonus is late"))
	lacks(t, f.only().Headline, "Yes please", "bonus")
	f.isSound()
}

func TestACorrectionKeepsTheSubjectAndIsNotTheFarmerSpeaking(t *testing.T) {
	for want, c := range map[string]Correction{
		"The payment is short by Rs 2,830.":                       {Text: "It is Rs 2,830.", Corrects: []string{"2380"}},
		"The payment is short by Rs 2,380. Staff: Sent upwards.":  {Text: "Sent upwards."},
		"The payment is short by … Staff: Nobody knows how much.": {Text: "Nobody knows how much.", Corrects: []string{"2380"}},
	} {
		f := newFarm(t)
		ref := f.tell(1, "The payment is short by Rs 2,380.")
		said := f.only().LastSaid
		before := f.export()
		c.DryRun = true
		if got := must(f.Correct(t.Context(), asha, ref, c)); got.After.Headline != want || f.export() != before {
			t.Errorf("a dry run gives %q, want %q", got.After.Headline, want)
		}
		c.DryRun = false
		must(f.Correct(t.Context(), asha, ref, c))
		if m := f.only(); m.Headline != want || !m.LastSaid.Equal(said) {
			t.Errorf("%q, last said %v", m.Headline, m.LastSaid)
		}
	}
}

func TestUsable(t *testing.T) {
	f := newFarm(t, sqliteVars(t))
	turns := []schema.Turn{f.turn(1, "I pawned gold."), f.turn(2, "Gauri is ill."), f.turn(150, "Gauri is well.")}
	usable := func(want int) {
		t.Helper()
		if got := must(f.Usable(t.Context(), asha, turns)); len(got) != want {
			t.Errorf("want %d: %+v", want, got)
		}
	}
	usable(3)
	if must(f.parts.Store.Describe(t.Context())).Exists {
		t.Error("it made a store")
	}
	must(f.Forget(t.Context(), asha, f.learn(memories(proposal("Pawned gold", "I pawned gold")), turns[0])[0].Ref))
	usable(2)
	must(f.Erase(t.Context(), asha, false))
	usable(1)
	noError(t, f.SetReplyUse(t.Context(), asha, false))
	usable(0)
}

func TestARevertNamesWhatBlocksIt(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(1, "Gauri is ill.")
	turn := f.turn(2, "The vet came.")
	s := f.begin(Options{RunID: "later"}, turn)
	f.commit(s, memories(proposal("The vet came.", "The vet came.", ref)), turn)
	noError(t, s.Close())
	must(f.Correct(t.Context(), asha, ref, Correction{Text: "It was the helper."}))
	for run, want := range map[string]string{"run": "[later staff]", "later": "[staff]"} {
		if got := must(f.Revert(t.Context(), run, asha, true)); fmt.Sprint(got.BlockedBy) != want {
			t.Errorf("%s: %+v", run, got)
		}
	}
}

package writer

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/schema"
)

func TestDatesNamesAndScriptsAreVerified(t *testing.T) {
	// The turn is said on Tuesday, 3 March 2026.
	const served = "Gauri was inseminated on 12 February"
	for name, c := range map[string]struct {
		user, assistant string
		p               schema.Proposal
		code            schema.Code
		field, words    string
	}{
		"the date given": {user: served, p: schema.Proposal{Headline: "Gauri was inseminated on 12 February 2026."}},
		"another day": {served, "", schema.Proposal{Headline: "Gauri was inseminated on 21 February."},
			schema.CodeDate, "headline", "21 February"},
		"another year": {served, "", schema.Proposal{Headline: "Served", Account: "On 12 February 2024."},
			schema.CodeDate, "account", "12 February 2024"},
		"a made-up deadline": {served, "", schema.Proposal{Headline: "Served", ExpiresAt: "2026-05-20"}, schema.CodeDate,
			"expires_at", "2026-05-20"},
		"a date in metadata": {served, "", schema.Proposal{Headline: "Served", Metadata: metadata(`{"due":"2026-11-20"}`)},
			schema.CodeDate, "metadata", "2026-11-20"},
		"last Friday": {user: "she calved last Friday",
			p: schema.Proposal{Headline: "The cow calved on 27 February 2026."}},
		"in Gujarati": {user: "ગઈકાલે ભેંસ વિયાણી", p: schema.Proposal{Headline: "The buffalo calved on 2 March 2026."}},
		"in Hindi": {user: "पैसा दस दिन में आएगा",
			p: schema.Proposal{Headline: "The money is promised.", ExpiresAt: "2026-03-13"}},
		"a festival": {user: "I will buy a cow after Diwali",
			p: schema.Proposal{Headline: "Plans to buy a cow after Diwali 2026."}},

		"a name across scripts": {user: "ગૌરીને તાવ છે",
			p: schema.Proposal{Headline: "Cow Gauri has a fever.", Metadata: metadata(`{"animal":"Gauri"}`)}},
		"a description": {user: "ધોળી ગાયને તાવ છે",
			p: schema.Proposal{Headline: "The white cow has a fever.", Metadata: metadata(`{"animal":"white cow"}`)}},
		"a name in prose": {"ગૌરીને તાવ છે", "", schema.Proposal{Headline: "Cow Ganga has a fever."}, schema.CodeName,
			"headline", "Ganga"},
		"a name in metadata": {"my cow has a fever", "",
			schema.Proposal{Headline: "Fever", Metadata: metadata(`{"animal":"Lakshmi"}`)}, schema.CodeName,
			"metadata", "Lakshmi"},
		"a made-up ticket": {"my cow has a fever", "",
			schema.Proposal{Headline: "Fever", Metadata: metadata(`{"ticket":"TK48213"}`)}, schema.CodeFigure,
			"metadata", "TK48213"},
		"a ticket of letters": {"my cow has a fever", "",
			schema.Proposal{Headline: "Fever", Metadata: metadata(`{"ticket":"QX-ZOT"}`)}, schema.CodeName, "metadata", "QX"},
		"a loan's reference": {user: "I applied for a loan", assistant: "Your reference is ML-55120.",
			p: schema.Proposal{Headline: "Applied for a loan.", Metadata: metadata(`{"loan_ref":"ML-55120"}`)}},

		"Chinese": {"my cow has a fever", "", schema.Proposal{Headline: "Fever", Account: "The cow has 发烧."},
			schema.CodeScript, "account", "发烧."},
		"Cyrillic": {"my cow has a fever", "", schema.Proposal{Headline: "Корова is ill"}, schema.CodeScript,
			"headline", "Корова"},
		"signs": {user: "my cow has a fever", p: schema.Proposal{Headline: "Fever (તાવ, बुखार) → naïve µ ₹"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFarm(t)
			turn := f.turn(3, c.user, c.assistant)
			s := f.begin(Options{DryRun: true}, turn)
			d := s.Draft([]schema.Turn{turn})
			c.p.Evidence = cite(1, c.user)
			refusals := d.Check(memories(c.p))
			got := d.results()[0]
			if got.Code != c.code {
				t.Fatalf("%s as %q: %s", got.Outcome, got.Code, got.Reason)
			}
			if c.code != "" && (refusals[0].Field != c.field || refusals[0].Words != c.words) {
				t.Errorf("the proposer is told %+v", refusals)
			}
		})
	}
}

func TestANameOrTagMayComeFromAnotherTurnOrMemory(t *testing.T) {
	f := newFarm(t)
	f.tell(1, "Cow Gauri has the tag 340111222333.")
	turns := []schema.Turn{f.turn(2, "How much cake for Kali?"), f.turn(2, "She is lame, and the other one coughs")}
	lame := schema.Proposal{Headline: "Cow Kali is lame.", Evidence: cite(2, "She is lame")}
	cough := schema.Proposal{Headline: "Cow Gauri (tag 340111222333) coughs.", Evidence: cite(2, "the other one coughs")}
	plan := reread(t, must(f.Plan(t.Context(), turns, memories(lame, cough))))
	if got := outcomes(must(f.Apply(t.Context(), plan))); got != "accepted accepted" {
		t.Errorf("%s: %+v", got, plan.Results())
	}
}

func TestTheTurnBeforeABatchSupportsItsFirstAnswer(t *testing.T) {
	f := newFarm(t)
	turns := []schema.Turn{f.turn(2, "Kali was served on 9 February", "Is she in heat again?"), f.turn(2, "yes")}
	plan := new(Plan)
	s := f.begin(Options{DryRun: true, Plan: plan}, turns...)
	f.commit(s, memories(), turns[0])
	f.commit(s, memories(proposal("Cow Kali, served on 9 February 2026, is in heat again.", "yes")), turns[1])
	noError(t, s.Close())
	if got := outcomes(must(f.Apply(t.Context(), reread(t, plan)))); got != "accepted" {
		t.Errorf("%s: %+v", got, plan.Results())
	}
}

func TestARemovedTurnIsNotShownAsTheTurnBefore(t *testing.T) {
	f := newFarm(t)
	first := f.turn(2, "I sold Kali")
	must(f.Forget(t.Context(), asha, f.learn(memories(proposal("Sold Kali", "I sold Kali")), first)[0].Ref))
	second := f.turn(2, "and the roof leaks")
	if earlier := f.begin(Options{DryRun: true}, first, second).Draft([]schema.Turn{second}).Earlier(); earlier != nil {
		t.Errorf("%+v", earlier)
	}
}

func TestANewMemoryNeverSettlesAnOldOne(t *testing.T) {
	f := newFarm(t, llmtest.New(t, approving).Vars())
	unpaid := proposal("Could not pay the vet for Gauri's mastitis because my August payment is short.", "my August payment is short")
	unpaid.Status = schema.StatusOpen
	f.learn(memories(unpaid), f.turn(1, unpaid.Account))
	well := proposal("Gauri has recovered from mastitis.", "Gauri has recovered from mastitis")
	well.Status = schema.StatusResolved
	f.accept(2, well)
	if current := f.current(); len(current) != 2 || current[0].Status != schema.StatusOpen {
		t.Errorf("%d memories, the first %s", len(current), current[0].Status)
	}
}

func TestOneSentenceMayTellTwoMatters(t *testing.T) {
	const said = "Gauri and Kali both have mastitis"
	f := newFarm(t, llmtest.New(t, approving).Vars())
	gauri := schema.Proposal{Headline: "Gauri has mastitis.", Account: said, Evidence: cite(1, said)}
	kali := schema.Proposal{Headline: "Kali has mastitis.", Account: said, Evidence: cite(1, said)}
	if got := outcomes(f.learn(memories(gauri, kali), f.turn(1, said))); got != "accepted accepted" || len(f.current()) != 2 {
		t.Errorf("%s, and %d memories", got, len(f.current()))
	}
}

func TestADeadlineIsClearedOrLapses(t *testing.T) {
	for name, c := range map[string]struct {
		update schema.Proposal
		stays  bool
	}{
		"left out": {schema.Proposal{}, true},
		"null":     {schema.Proposal{ExpiresAt: "null"}, true},
		"none":     {schema.Proposal{ExpiresAt: "None"}, false},
		"resolved": {schema.Proposal{Status: schema.StatusResolved}, false},
	} {
		f := newFarm(t)
		promise := proposal("The bonus is promised by 10 March.", "The bonus is promised by 10 March")
		promise.Status = schema.StatusPending
		promise.ExpiresAt = "2026-03-10"
		c.update.Replaces = []string{f.accept(1, promise)}
		c.update.Headline = "There is news of the bonus."
		c.update.Evidence = cite(1, "There is news of the bonus")
		f.accept(12, c.update)
		if got := f.only().ExpiresAt; got.IsZero() == c.stays {
			t.Errorf("%s: the deadline is %v", name, got)
		}
	}
}

func TestAStoredResolvedDeadlineDoesNotReachANewComplaint(t *testing.T) {
	f := newFarm(t)
	f.load(
		`{"payload":{"farmer_id":"asha","headline":"The bonus came","expanded":"It came.","status":"resolved",` +
			`"expires_at":"2026-01-10T00:00:00Z"}}`,
	)
	again := proposal("The bonus was taken back.", "The bonus was taken back", f.only().ID)
	again.Status = schema.StatusOpen
	f.accept(1, again)
	if got := f.only().ExpiresAt; !got.IsZero() {
		t.Errorf("the deadline is %v", got)
	}
}

func TestMetadataIsJoinedInAMergeAndCanBeCleared(t *testing.T) {
	f := newFarm(t)
	var refs []string
	for day, animal := range []string{"Gauri", "Kali"} {
		p := proposal(animal+" is insured under policy 55120.", animal+" is insured under policy 55120")
		p.Metadata = metadata(`{"animal":"` + animal + `","policy":55120}`)
		refs = append(refs, f.accept(day+1, p))
	}
	merge := proposal("One policy covers both.", "One policy covers both", refs...)
	merge.Metadata = metadata(`{"animal":"kali"}`)
	merged := f.accept(3, merge)
	if got := string(must(json.Marshal(f.only().Metadata))); got != `{"animal":["Gauri","Kali"],"policy":55120}` {
		t.Errorf("merged: %s", got)
	}
	lapsed := proposal("The policy has lapsed.", "The policy has lapsed", merged)
	lapsed.Metadata = metadata(`{"policy":"none"}`)
	f.accept(4, lapsed)
	if got := f.only().Metadata; len(got) != 1 || !slices.Equal(got.Texts("animal"), []string{"Gauri", "Kali"}) {
		t.Errorf("cleared: %s", must(json.Marshal(got)))
	}
}

func TestAShortMemorysRowAddsWhatItsHeadlineLacks(t *testing.T) {
	f := newFarm(t)
	ref := f.tell(1, "Gauri has had mastitis in the left rear quarter since the rains began, and has been off her feed as well.")
	holds(t, f.only().Contents[0].Text, "First told 1 Mar")

	const said = "Gauri still has mastitis. The vet gave 15 ml of ceftiofur."
	update := proposal(said, said, ref)
	update.Headline = "Gauri has had mastitis in the left rear quarter since the rains began, and is off her feed."
	ref = f.accept(2, update)
	if row := f.only().Contents[0].Text; row != "(2 Mar) The vet gave 15 ml of ceftiofur." {
		t.Errorf("the row is %q", row)
	}

	correction := proposal("The dose of ceftiofur was 12 ml.", "The dose of ceftiofur was 12 ml", ref)
	correction.Headline = update.Headline
	correction.Corrects = []string{"15 ml"}
	f.accept(3, correction)
	if row := f.only().Contents[0].Text; row != "(3 Mar) The dose of ceftiofur was 12 ml." {
		t.Errorf("after a correction, the row is %q", row)
	}
	f.isSound()
}

func TestAMarkNamesTheRightValueOnlyIfOneCanBeMeant(t *testing.T) {
	for correction, mark := range map[string]string{
		"It was not Rs 4,650 but Rs 4,560, for 12 litres.": "[corrected 2026-03-02: Rs 4,560]",
		"It was Rs 4,000 for milk and Rs 560 for feed.":    "[corrected 2026-03-02]",
		"Nothing was cut after all.":                       "[corrected 2026-03-02]",
	} {
		f := newFarm(t)
		p := proposal(correction, correction, f.tell(1, "They cut Rs 4,650 from my pay."))
		p.Corrects = []string{"Rs 4,650"}
		f.accept(2, p)
		account := f.only().Account
		if !strings.Contains(account, "Rs 4,650 "+mark+" from") || strings.Count(account, correction) != 1 {
			t.Errorf("%q", account)
		}
		f.isSound()
	}
}

func TestAFigureThatTheFarmerConfirmsGoesToTheJudge(t *testing.T) {
	model := llmtest.New(t, approving)
	f := newFarm(t, model.Vars())
	p := schema.Proposal{
		Headline: "The payment is Rs 820 short.",
		Evidence: append(cite(1, "Is it the Rs 820"), cite(2, "yes that one")...),
	}
	f.learn(memories(p), f.turn(1, "my money is short", "Is it the Rs 820 from last time?"), f.turn(1, "yes that one"))
	holds(t, f.only().Account, "(The assistant gave Rs 820.)")
	holds(t, model.Requests()[0].Text(), "Only the assistant gave Rs 820")
}

func TestTheJudgeSeesAQuoteFromTheMiddleOfALongTurn(t *testing.T) {
	model := llmtest.New(t, approving)
	f := newFarm(t, model.Vars())
	filler := strings.Repeat("What is the rate of maize today. ", 75)
	const fact = "I sold the black buffalo"
	f.learn(memories(proposal("Sold a buffalo.", fact), proposal("Has less milk to sell.", fact)), f.turn(1, filler+fact+". "+filler))
	if seen := model.Requests()[0].Messages[1].Content; strings.Count(seen, fact) != 1 || len(seen) > 2500 {
		t.Errorf("the judge saw %d characters: %s", len(seen), seen)
	}
}

func TestAnOlderPlanKeepsWhatStillPassesAndNamesTheRest(t *testing.T) {
	f := newFarm(t)
	plan := f.plannedBatches()
	plan.file.Format = 1
	first := plan.file.Farmers[0].Steps[0]
	first.Turns[0].User = strings.Replace(first.Turns[0].User, " until 1 April", "", 1) // dates went unchecked in that format
	results := must(f.Apply(t.Context(), reread(t, plan)))
	if got := outcomes(results); got != "held rejected rejected accepted rejected accepted rejected held" {
		t.Fatalf("%s: %+v", got, results)
	}
	holds(t, results[1].Reason, "2026-04-01")
	holds(t, results[4].Reason, "builds on")
	if again := must(f.Apply(t.Context(), reread(t, plan))); len(again) > 0 {
		t.Errorf("applied twice: %+v", again)
	}
	f.isSound()
}

func TestACorrectedValueDoesNotComeBack(t *testing.T) {
	const said = "My August payment is short by Rs 4,650, since 20 February."
	f := newFarm(t)
	p := proposal(said, said)
	p.Metadata = metadata(`{"amount":4650,"since":"2026-02-20","month":"August"}`)
	ref := f.accept(1, p)
	must(f.Correct(t.Context(), asha, ref, Correction{Text: "It is Rs 4,560.", Corrects: []string{"Rs 4,650"}}))
	must(f.Correct(t.Context(), asha, ref, Correction{Text: "It was 22 February.", Corrects: []string{"20 February"}}))
	m := f.only()
	if m.Headline != "My August payment is short by Rs 4,560, since 22 February." || len(m.Metadata) != 1 {
		t.Fatalf("%q, with %s", m.Headline, must(json.Marshal(m.Metadata)))
	}
	for headline, want := range map[string]schema.Outcome{
		"Still short by 4650 rupees.":     schema.Rejected,
		"Still short since 20 Feb 2026.":  schema.Rejected,
		"Still short by Rs 4,560 in all.": schema.Accepted,
	} {
		plan := must(f.Plan(t.Context(), []schema.Turn{f.turn(200, "any news")}, memories(proposal(headline, "any news", m.ID))))
		if got := plan.Results()[0]; got.Outcome != want {
			t.Errorf("%q: %s (%s)", headline, got.Outcome, got.Reason)
		}
	}
	must(f.ForgetText(t.Context(), asha, m.ID, "It is Rs 4,560"))
	holds(t, f.only().Account, "Rs 4,650 [corrected 2026-06-20]")
	lacks(t, f.only().Account, "4,560")
}

package extract

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/lang/matter"
	"github.com/amulmemory/amul-memory/schema"
)

// All turns here are invented.

func linesOf(t testing.TB, path string) []string {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	all := strings.Split(strings.ReplaceAll(string(content), "\r", ""), "\n")
	return slices.DeleteFunc(all, func(line string) bool { return line == "" || line[0] == '#' })
}

func TestReportsAreKept(t *testing.T) {
	for _, line := range linesOf(t, "testdata/kept.txt") {
		said, status, _ := strings.Cut(line, " | ")
		if f := newFarm(t).hear(said); len(f.current) != 1 || status != "" && f.matters() != "0 "+status {
			t.Errorf("%s: got %q", line, f.matters())
		}
	}
}

func TestRoutineTalkIsSkipped(t *testing.T) {
	withOpenMatters := newFarm(t).hear("My July payment is short by Rs 900", "My cow Gauri has fever",
		"I plan to buy a buffalo", "I applied for a loan")
	for _, said := range linesOf(t, "testdata/skipped.txt") {
		if f := newFarm(t).hear(said + " // You milk 80 cows. You could feed 3 kg of cake."); len(f.current)+len(f.profile) > 0 {
			t.Errorf("%s: kept", said)
		} else if f := *withOpenMatters; f.hear(said).matters() != withOpenMatters.matters() {
			t.Errorf("%s: joined, %s", said, f.matters())
		}
	}
}

func TestMattersOverTime(t *testing.T) {
	for _, story := range []struct {
		want  string
		turns []string
	}{
		{"0,1 resolved", []string{"My August payment is short by Rs 4,650", "the money came today"}},
		{"0,1 open", []string{"My August payment is short by Rs 4,650", "the money has still not come"}},
		{"0,1 open", []string{"August milk payment is short by Rs 4,650", "I was underpaid 4650 rupees for August"}},
		{"0,1 pending", []string{"My August payment is short by Rs 4,650",
			"The secretary says it will be added to the September payment"}},
		{"0,1 open", []string{"My August payment is short by Rs 4,650", "I received Rs 2,000 but the rest is still pending"}},
		{"0,1 open", []string{"My August payment is short by Rs 4,650", "I received Rs 2,000 today"}},
		{"0,1 open", []string{"My August payment is short by Rs 4,650", "+Sorry, it is 4,560, not 4,650"}},
		{"0,1 resolved", []string{"ઓગસ્ટનો પગાર ઓછો આવ્યો છે", "बाकी पैसे मिल गए"}},
		{"0,1 resolved", []string{"mera payment nahi aaya", "paisa aa gaya"}},
		{"0 open; 1 open", []string{"My August payment is short by Rs 4,650", "My September payment is short by Rs 4,650"}},
		{"0 open; 1 open", []string{"My payment is short by Rs 4,650", "They deducted Rs 900 from my bill"}},
		{"0 open; 1,2 resolved", []string{"My August payment is short", "My loan is stuck at the bank", "The loan was approved"}},
		{"0,1 resolved", []string{"My buffalo is not eating", "she is eating again"}},
		{"0,1 open", []string{"My buffalo has fever", "The fever is gone but she is still weak"}},
		{"0,1 open", []string{"मेरी गाय को बुखार है", "अभी तक ठीक नहीं हुई"}},
		{"0,1 resolved", []string{"ગાયને તાવ છે", "હવે સારું છે, તાવ નથી"}},
		{"0,1 resolved", []string{"મારી ગાય ગૌરી ગાભણ છે", "…Gauri has calved"}},
		{"0 n/a; 1 n/a", []string{"Gauri, tag 340111222333, reacts to penicillin", "Gauri has calved"}},
		{"0,2 resolved; 1 open", []string{"Gauri has fever", "Ganga has fever", "ગૌરીને હવે સારું છે"}},
		{"0 open; 1 open", []string{"Gauri has mastitis", "Gauri is limping"}},
		{"0 open; 1 open", []string{"My cow has fever", "My buffalo has fever"}},
		{"0 open; 1 open", []string{"My cow has fever", "Now another cow has fever"}},
		{"0 open; 1 open", []string{"Cow with tag 340111222333 is limping", "Cow with tag 340111222334 is limping"}},
		{"0 open; 0 open", []string{"Gauri has fever and Ganga is limping"}},
		{"0 open; 0 open", []string{"My cow is limping. Also my July payment has not come."}},
		{"0,1 resolved; 2 open", []string{"Gauri has fever", "Gauri has recovered", "…Gauri has fever since morning"}},
		{"0,2 resolved; 1 open", []string{"My payment is late", "My cow has a cough", "I got the money"}},
		{"0,1 resolved", []string{"I plan to buy a Gir cow", "…I bought the Gir cow for Rs 70,000"}},
		{"0 n/a; 1 n/a", []string{"I sold a cow for Rs 40,000", "I sold a cow for Rs 52,000"}},
		{"0,1 open", []string{"My cow is limping // Since when?", "+since 3 days"}},
		{"0,1 open", []string{"My cow is limping // Which cow?", "+tag 340111222333"}},
		{"0 open", []string{"My cow is limping // 1. Home care 2. A visit. Which?", "+2"}},
		{"0,1 pending", []string{"My cow is limping // Shall I book a visit?",
			"+yes // Booked. Your ticket number is 160820269002."}},
		{"0,1 pending", []string{"My cow is limping // Shall I book a visit?",
			"+ok // Booked. Your ticket number is 160820269002."}},
		{"0 pending", []string{"Book an AI visit for my buffalo // Done, ticket AI-20391."}},
		{"0 open; 1 open", []string{"My loan was rejected", "Forget the loan, my cow has fever"}},
		{"0 n/a", []string{"I sold my cow because she did not conceive"}},
		{"0 pending", []string{"लोन का फार्म जमा किया है"}},
		{"0,2 open; 1 open", []string{"My milk was rejected twice", "My buffalo has not come in heat",
			"I changed the cans, no rejection since then"}},
		{"0,1 open", []string{"shed banvana hai, mistri ko 9000 diye", "mistri paisa nahi lauta raha"}},
		{"0,1 open", []string{"पशु बीमा का क्लेम 45000 का अटका है", "बीमा वालो ने सिर्फ 31500 भेजे बाकी का कुछ नही बताया"}},
		{"", []string{"the money came today", "thanks // Your earlier ticket number was 160820269002."}},
	} {
		if got := newFarm(t).hear(story.turns...).matters(); got != story.want {
			t.Errorf("%q: got %q, want %q", story.turns, got, story.want)
		}
	}
}

func TestEveryTurnOfAStoryIsKept(t *testing.T) {
	for _, line := range linesOf(t, "testdata/stories.txt") {
		want, story, _ := strings.Cut(line, " ")
		f, cited := newFarm(t).hear(strings.Split(story, " >> ")...), 0
		for _, e := range f.current {
			cited += len(e.Turns)
		}
		if fmt.Sprint(len(f.current)) != want || cited != len(f.turns) {
			t.Errorf("%s: got %q", line, f.matters())
		}
	}
}

func TestALongStoryIsOneMemory(t *testing.T) {
	for _, story := range [][]string{{
		"My cow Gauri, tag 340111222333, has a swollen udder and clots in the milk.", "The vet came and gave 20 ml of ceftiofur.",
		"Her temperature was 104 this morning.", "She is not eating today.", "Second injection given today.",
		"I bought the ointment for Rs 180.",
		"Gauri gave only 4 litres today.", "The swelling is a little less.", "The doctor took a milk sample for the lab.",
		"I paid the vet Rs 600.",
		"She has loose motions after the injection.", "The lab report says it is staph.",
		"Dr. Patel changed the medicine to Mastiwok.",
		"She is eating again.", "The rear left teat is still hard.", "ગૌરીને આજે ફરી તાવ આવ્યો",
		"Day 17: applied the cold compress twice.",
		"Milk is up to 7 litres now.", "No clots today.", "Last tube given this evening.", "Gauri has fully recovered.",
	}, {
		"My August milk payment is short by Rs 4,650.", "I met the secretary today.", "He said he will check the register.",
		"Still no reply.",
		"I showed him my slips for 12 days.", "The secretary says 93 litres were not entered.",
		"I filed a written complaint with the chairman.",
		"They promised to pay by 15 September.", "The money has not come.",
		"I called the union office, they gave complaint number 77120458.",
		"Any update on my complaint?", "A supervisor visited the society yesterday.", "He agreed that it was a mistake.",
		"I received Rs 2,000 today.",
		"Rs 2,650 is still pending.", "સેક્રેટરીએ કહ્યું કે આવતા અઠવાડિયે મળશે", "I went to the bank and nothing was credited.",
		"They said it will come with the October payment.", "I reminded the chairman again.", "Still waiting.",
		"The remaining Rs 2,650 was credited today.",
	}} {
		f := newFarm(t).hear(story...)
		for _, said := range story {
			if !strings.Contains(f.current[len(f.current)-1].Account, said) {
				t.Errorf("%q is not in the account", said)
			}
		}
		if m := f.current[0]; len(f.current) != 1 || m.Status != schema.StatusResolved ||
			m.Headline != story[0]+matter.Then+story[20] {
			t.Errorf("%s, with the headline %q", f.matters(), m.Headline)
		}
	}
}

func TestOnlyTheTicketOfTheAssistantIsKept(t *testing.T) {
	m := newFarm(t).hear("Good morning. My cow Gauri has fever, what do I give? Her tag is 340111222333. What is today's rate? // " +
		"Give 30 ml of meloxicam. I booked a visit, ticket ૧૬૦૮૨૦૨૬૯૦૦૨.").current[0]
	want := "My cow Gauri has fever. Her tag is 340111222333. The assistant gave ticket 160820269002."
	metadata, _ := json.Marshal(m.Metadata)
	if m.Headline != want || strings.Contains(m.Account, "meloxicam") || strings.Contains(m.Account, "rate") ||
		string(metadata) != `{"animal":"Gauri","ear_tag":"340111222333","ticket":"160820269002"}` {
		t.Errorf("%q, %q, %s", m.Headline, m.Account, metadata)
	}
}

func TestPrivateWordsAreLeftOut(t *testing.T) {
	for said, never := range map[string]string{
		"My daughter's wedding is in May, so I sold my buffalo.":     "wedding",
		"દીકરીના લગ્ન છે એટલે ભેંસ વેચી દીધી":                        "લગ્ન",
		"My wife has diabetes and my cow has fever.":                 "diabetes",
		"My payment has not come. My account number is 50100234567.": "account",
	} {
		if f := newFarm(t).hear(said); len(f.current) != 1 || strings.Contains(f.current[0].Account, never) {
			t.Errorf("%q: %v", said, f.current)
		}
	}
}

func TestLastingWishes(t *testing.T) {
	for said, want := range map[string]map[string]string{
		"Always answer in Gujarati":         {"language_register": "Always answer in Gujarati"},
		"अब से हिंदी में जवाब देना":         {"language_register": "अब से हिंदी में जवाब देना"},
		"Please call me Ramesh bhai":        {"name_used": "Ramesh bhai"},
		"મને રમીલાબેન કહીને બોલાવજો":        {"name_used": "રમીલાબેન"},
		"mera naam Kavita hai":              {"name_used": "Kavita"},
		"Keep your answers short":           {"explicit_requests": "Keep your answers short"},
		"Don't mention the old cow again":   {"standing_sensitivities": "Don't mention the old cow again"},
		"Always use my father's account":    {"usual_account": "Always use my father's account"},
		"What is mastitis called in Hindi?": {},
	} {
		if f := newFarm(t).hear(said); !maps.Equal(f.profile, want) || len(f.current) > 0 {
			t.Errorf("%q: %v, %s", said, f.profile, f.matters())
		}
	}
}

func TestWishesAddUp(t *testing.T) {
	const short, simple, detailed = "Keep your answers short.", "Always answer in simple words.",
		"From now on give detailed answers."
	for want, turns := range map[string][]string{
		short + " | " + simple:    {short, simple, simple},
		simple + " | " + short:    {simple + " " + short},
		simple + " | " + detailed: {short, simple, detailed},
		simple + " | Always answer step by step, with each step on a line of its own, as a list.": {
			short, simple, "Always answer step by step, with each step on a line of its own, as a list.",
		},
	} {
		if got := newFarm(t).hear(turns...).profile["explicit_requests"]; got != want {
			t.Errorf("%q: got %q", turns, got)
		}
	}
}

func TestCorrections(t *testing.T) {
	const short = "My August payment is short by Rs 4,650"
	for _, c := range []struct {
		corrects, opening string
		turns             []string
	}{
		{"4,650", "My August payment is short by Rs 4,560", []string{short, "My cow has fever",
			"Sorry, it is 4,560, not 4650", "The money has still not come"}},
		{"4,650", "My August payment is short by Rs 4,560", []string{short, "+It is not Rs 4,650 but 4,560"}},
		{"૨૩૮૦", "પગારમાં ૨૮૩૦ રૂપિયા ઓછા આવ્યા", []string{"પગારમાં ૨૩૮૦ રૂપિયા ઓછા આવ્યા",
			"ભૂલ થઈ, 2380 નહીં ૨૮૩૦ ઓછા આવ્યા હતા"}},
		{"5 days", "Gauri has had fever for 8 days", []string{"Gauri has had fever for 5 days",
			"Sorry I said 5 days, it is 8 days"}},
		{"340111222333", "Cow with tag 340111222334 is limping", []string{"Cow with tag 340111222333 is limping",
			"+Sorry, wrong tag, it is 340111222334"}},
		{"Gauri", "Ganga has fever", []string{"Gauri has fever", "+Sorry, I meant Ganga, not Gauri"}},
		{"", short, []string{short, "I received Rs 2,000, not 4,650"}},
		{"", short, []string{short, "Sorry to trouble you, I received Rs 2,000, not 4,650"}},
		{"", short, []string{short, "Sorry, the secretary said 4,650 will come, maybe by 15 September"}},
		{"", short, []string{short, "Sorry for the late reply, I received Rs 2,000 of the 4,650"}},
		{"", short, []string{short, "माफ कीजिए, 4650 नहीं मिले, 2000 मिले"}},
	} {
		f := newFarm(t).hear(c.turns...)
		opening, _, _ := strings.Cut(f.current[len(f.current)-1].Headline, matter.Then)
		if strings.Join(f.corrected, ";") != c.corrects || opening != c.opening {
			t.Errorf("%q: corrected %q, and opens with %q", c.turns, f.corrected, opening)
		}
	}
}

func TestForgetting(t *testing.T) {
	const loan, fever = "My loan was rejected", "Gauri has fever"
	for said, want := range map[string][]string{
		"+Forget that": {fever},
		"Please delete what I told you about the loan":             {loan},
		"Forget what I said about Gauri":                           {fever},
		"લોન વાળી વાત ભૂલી જાઓ":                                    {loan},
		"Forget what I told you about the bonus":                   nil,
		"I sold my buffalo. Actually, forget that.":                nil,
		"forget the loan, tell me about insurance":                 nil,
		"forget the loan tell me about insurance":                  nil,
		"Forget the loan. What is today's milk rate?":              nil,
		"Forget the loan for now":                                  nil,
		"લોન ભૂલી જાઓ વીમા વિશે કહો":                               nil,
		"लोन को भूल जाओ, बीमा के बारे में बताओ":                    nil,
		"I sold my buffalo. Forget that, what is the fat rate?":    nil,
		"Forget the loan, please":                                  {loan},
		"Forget about the loan. Can you do that?":                  {loan},
		"Forget what I said about the loan. What is the fat rate?": {loan},
		"I forgot to ask about silage":                             nil,
	} {
		if f := newFarm(t).hear(loan, fever, said); !slices.Equal(f.forgotten, want) || len(f.current) != 2-len(want) {
			t.Errorf("%q: forgot %q, leaving %s", said, f.forgotten, f.matters())
		}
	}
}

func TestTheLongestTurnsStayWithinTheLimits(t *testing.T) {
	var many strings.Builder
	for i := range 150 {
		fmt.Fprintf(&many, "Cow with tag 3401112%05d has fever since %d days. ", i, i)
	}
	for _, said := range []string{many.String(), strings.Repeat("my cow has fever and gave 1,250 ml ", 220),
		strings.Repeat("ગાયને તાવ છે ", 600)} {
		f := newFarm(t)
		f.limits.Headline = 60
		if f.hear(said, said); len(f.current) == 0 {
			t.Errorf("nothing kept of %.40q", said)
		}
	}
}

func TestTheExampleFile(t *testing.T) {
	farms := map[string]*farm{}
	for _, line := range linesOf(t, "../../../examples/turns.jsonl") {
		var turn schema.Turn
		if err := json.Unmarshal([]byte(line), &turn); err != nil {
			t.Fatal(err)
		}
		if farms[turn.Farmer] == nil {
			farms[turn.Farmer] = newFarm(t)
		}
		turn.ID = strings.TrimLeft(turn.ID, "abcdefghijklmnopqrstuvwxyz-0")
		farms[turn.Farmer].take(turn)
	}
	for farmer, want := range map[string]string{
		"demo-ramila": "2,3,4,5 resolved; 7 open",
		"demo-suresh": "2,3,5,7 resolved",
		"demo-kavita": "1,2,3 resolved; 5,6 resolved",
		"demo-bharat": "2,5 resolved; 3,4 open",
		"demo-meena":  "2,3 pending; 4 n/a; 5 n/a",
	} {
		if got := farms[farmer].matters(); got != want {
			t.Errorf("%s: got %q, want %q", farmer, got, want)
		}
		for _, e := range farms[farmer].current {
			t.Logf("%s %s", e.Headline, e.Metadata)
		}
	}
}

func FuzzPropose(f *testing.F) {
	for _, line := range linesOf(f, "testdata/kept.txt")[:20] {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, said string) {
		turns := []schema.Turn{{User: strings.ToValidUTF8(said, "")}}
		for _, p := range Propose(turns, 0, nil, nil, schema.DefaultLimits()).Memories {
			for _, c := range p.Evidence {
				if !strings.Contains(turns[0].User, c.Quote) {
					t.Errorf("%q is not in the turn", c.Quote)
				}
			}
		}
	})
}

func BenchmarkProposeAmongAThousandMemories(b *testing.B) {
	f := newFarm(b)
	for i := range 1000 {
		f.hear(fmt.Sprintf("Cow with tag 3401112%05d has fever", i))
	}
	turns := []schema.Turn{{User: "My August payment is short by Rs 4,650. I told the secretary."}}
	for b.Loop() {
		Propose(turns, 0, f.current, nil, f.limits)
	}
}

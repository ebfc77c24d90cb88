package matter

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/lang/lexicon"
	"github.com/amulmemory/amul-memory/schema"
)

// All texts here are invented.

func memoryOf(statements ...string) *schema.Memory {
	return &schema.Memory{Headline: statements[0], Account: "2026-10-03: " + strings.Join(statements, "\n\n2026-11-04: ")}
}

func TestTheSameMatterAgainIsADuplicate(t *testing.T) {
	for _, pair := range [][2]string{
		{"August milk payment is short by Rs 4,650", "Says he was underpaid 4650 rupees for August"},
		{"August milk payment is short by Rs 4,650", "ઓગસ્ટનો દૂધનો પગાર ૪,૬૫૦ રૂપિયા ઓછો આવ્યો છે"},
		{"August milk payment is short by Rs 4,650",
			"Farmer complains again that the society has not paid him in full for August"},
		{"Farmer reports that his payment for May was ₹1,200 less than expected.",
			"He says 1200 rupees are missing from the May payment."},
		{"Loan of Rs 1.5 lakh is not sanctioned yet", "Farmer still waits for the 150000 rupee loan"},
		{"Cow Gauri has mastitis in one quarter", "Gauri's udder is swollen and the milk has clots"},
		{"Cow Gauri has a fever", "ગૌરીને તાવ છે"},
		{"Buffalo Bijli is limping", "Farmer reports lameness in Bijli"},
		{"Cow with tag 340111222333 has diarrhoea", "Loose motions in the animal tagged 3401 1122 2333"},
		{"Complaint filed about the fat reading, ticket 160820269002", "No answer yet on ticket 160820269002"},
		{"Farmer says the society recorded his fat too low", "Farmer complains that the fat recorded by the society is low"},
		{"Farmer plans to buy two Gir cows next year", "Farmer plans to purchase two Gir cows next year"},
		{"The neighbour's drain overflows into the yard", "The neighbour's drain overflows into the yard"},
		{"Gauri is not conceiving after repeated inseminations", "Gauri has failed to get pregnant despite repeated AI"},
		{"The society records low fat for his milk", "The farmer complains again that the fat reading at the society is too low"},
		{"Farmer's buffalo is not eating", "Farmer says his buffalo has stopped eating"},
		{"The society recorded 3.1 fat on 10 August", "Farmer disputes the fat reading of 3.1 from August 10"},
	} {
		if Duplicate(Of(pair[1], pair[1]), OfMemory(memoryOf(pair[0]))) == 0 {
			t.Errorf("%q is no duplicate of %q", pair[1], pair[0])
		}
	}
}

func TestLookAlikesAreNeverDuplicates(t *testing.T) {
	for _, pair := range [][2]string{
		{"August milk payment is short by Rs 4,650", "September milk payment is short by Rs 4,650"},
		{"August milk payment is short by Rs 4,650", "Says he was underpaid 4560 rupees for August"},
		{"August milk payment is short by Rs 4,650", "August bonus has not arrived"},
		{"August milk payment is short by Rs 4,650", "Loan instalment of Rs 4,650 was paid in August"},
		{"Cow Gauri has a fever", "Cow Ganga has a fever"},
		{"Bijli has a fever", "Farmer says Toofan is running a fever"},
		{"my cow bijli has a fever", "my cow toofan has a fever"},
		{"મારી ગાય વીજળીને તાવ છે", "મારી ગાય ઢેલને તાવ છે"},
		{"Cow Gauri has a fever", "Gauri is limping"},
		{"Cow Gauri has mastitis and a fever", "Gauri has diarrhoea and a fever"},
		{"Cow Gauri has a fever", "Gauri's calf has a fever"},
		{"Gauri, tag 340111222333, reacts to penicillin", "Gauri has calved"},
		{"Cow with tag 340111222333 has diarrhoea", "Cow with tag 340111222334 has loose motions"},
		{"Farmer's cow has a fever", "Farmer's buffalo has a fever"},
		{"Farmer's cow has a fever", "Another cow has a fever"},
		{"The black cow has a fever", "Fever in the white cow"},
		{"Farmer's cow has a fever", "Gauri has a fever"},
		{"Vet visit booked, ticket 160820269002", "Vet visit booked, ticket 160820269003"},
		{"Farmer sold a cow for Rs 40,000", "Farmer bought a cow for Rs 40,000"},
		{"Farmer plans to buy a motorbike in March", "In March the farmer will purchase a refrigerator"},
		{"Farmer has 3 cows in milk", "Farmer has 4 cows in milk"},
		{"Farmer has three cows in milk", "Farmer has four cows in milk"},
		{"Note 17 about the north field", "Note 18 about the north field"},
		{"Payment from Rampur society is late", "Payment from Devgam society is late"},
		{"The society recorded 3.1 fat on 10 August", "The society recorded 3.1 fat on 12 August"},
		{"Farmer plans to sow maize for fodder", "Farmer plans to sow lucerne for fodder"},
		{"The male calf has a navel infection", "The female calf has a navel infection"},
		{"Matter alpha is still open", "Matter beta is still open"},
		{"Cow Gauri has a fever", ""},
	} {
		for range 2 {
			if score := Duplicate(Of(pair[1], pair[1]), OfMemory(memoryOf(pair[0]))); score != 0 {
				t.Errorf("%q is a duplicate of %q: %.2f", pair[1], pair[0], score)
			}
			pair[0], pair[1] = pair[1], pair[0]
		}
	}
}

func TestDuplicateAgainstALongAccount(t *testing.T) {
	statements := []string{"August milk payment is short by Rs 4,650."}
	for day := range 60 {
		statements = append(statements, fmt.Sprintf("Visit %d to the secretary brought a promise to pay in September.", day))
	}
	long := OfMemory(memoryOf(statements...))
	for proposal, want := range map[string]bool{
		"Says he was underpaid 4650 rupees for August":                     true,
		"Visit 41 to the secretary brought a promise to pay in September.": true,
		"September milk payment is short by Rs 4,650.":                     false,
		"October milk payment is short by Rs 4,650.":                       false,
		statements[0] + " " + statements[41]:                               true,
	} {
		if got := Duplicate(Of(proposal), long) > 0; got != want {
			t.Errorf("%q: duplicate is %v", proposal, got)
		}
	}
}

func TestRelated(t *testing.T) {
	for _, c := range []struct {
		first, next string
		likely      bool
	}{
		{"August milk payment is short by Rs 4,650", "the money came today", true},
		{"August milk payment is short by Rs 4,650", "પૈસા આજે આવી ગયા", true},
		{"August milk payment is short by Rs 4,650", "sachiv ne kaha agle hafte dekhenge", true},
		{"मेरी भैंस को बुखार है", "she is eating again", true},
		{"મારી ગાય ગૌરી ગાભણ છે", "Gauri has calved", true},
		{"मेरी गाय बिजली को थनैला है", "bijli ki sujan kam hai", true},
		{"Applied for a KCC loan", "લોન મંજૂર થઈ ગઈ", true},
		{"August milk payment is short", "September payment has not come", false},
		{"August milk payment is short", "she is eating again", false},
		{"Gauri has a fever", "Ganga is eating again", false},
		{"My cow has a fever", "the buffalo is eating again", false},
		{"Gauri has mastitis", "Gauri is limping", false},
		{"Gauri has mastitis", "Gauri was inseminated", false},
		{"Applied for a KCC loan", "My milk payment is late", false},
	} {
		a, b := Of(c.first), Of(c.next)
		score := Related(a, b)
		if score >= Likely != c.likely || score != Related(b, a) {
			t.Errorf("%q and %q: %.2f, and %.2f the other way", c.first, c.next, score, Related(b, a))
		}
	}
}

func TestNamesSoundAlikeInEveryScript(t *testing.T) {
	for _, names := range [][]string{{"Gauri", "Gowri", "ગૌરી", "गौरी"}, {"Lakshmi", "Laxmi", "લક્ષ્મી", "लक्ष्मी"},
		{"Champa", "ચંપા", "चम्पा"}, {"Ganga", "ગંગા"}, {"Bijli", "बिजली"}} {
		for _, name := range names {
			if lexicon.NameKey(name) != lexicon.NameKey(names[0]) {
				t.Errorf("%s sounds %q, and %s %q", name, lexicon.NameKey(name), names[0], lexicon.NameKey(names[0]))
			}
		}
	}
}

func TestDetails(t *testing.T) {
	s := Of("મારી ગાય ગૌરીને તાવ છે, ટેગ નંબર ૩૪૦૧૧૧૨૨૨૩૩૩. Dr. Patel gave Meloxicam; the ticket is 160820269002.")
	if !slices.Equal(s.Names(), []Name{{"ગૌરી", "gori"}}) || !slices.Equal(s.Tags(), []string{"340111222333"}) ||
		!slices.Equal(s.Tickets(), []string{"160820269002"}) {
		t.Errorf("names %v, tags %v, tickets %v", s.Names(), s.Tags(), s.Tickets())
	}
}

func TestCachedSketchesAreMadeOnce(t *testing.T) {
	m := memoryOf("Cow Gauri has a fever")
	first := Cached(m)
	runtime.GC()
	if second := Cached(m); &first.sentences[0] != &second.sentences[0] {
		t.Error("the sketch was made again")
	}
}

func FuzzSketch(f *testing.F) {
	f.Add("મારી ગાય ગૌરીને તાવ છે, tag 3401 1122 2333, ₹4,650 in May")
	f.Fuzz(func(t *testing.T, s string) {
		if sketch := Of(s); len(sketch.sentences) > 0 && Duplicate(sketch, sketch) == 0 {
			t.Errorf("%q is no duplicate of itself", s)
		}
	})
}

func BenchmarkOfMemory(b *testing.B) {
	m := memoryOf("August milk payment is short by Rs 4,650.", "The secretary promised to check the register next week.",
		"The money came today.")
	for b.Loop() {
		OfMemory(m)
	}
}

func BenchmarkDuplicate(b *testing.B) {
	p, m := Of("Says he was underpaid 4650 rupees for August"), OfMemory(memoryOf("August milk payment is short by Rs 4,650."))
	for b.Loop() {
		Duplicate(p, m)
	}
}

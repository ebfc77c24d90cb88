package recall

import (
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

func TestContextOfQuestionsAsFarmersPutThem(t *testing.T) {
	const paid, late, tagged, fever = "Bonus of Rs 900 received", "Milk payment is short", "Insurance claim lodged", "ભેંસને તાવ"
	memories := []schema.Memory{
		remembered(paid, paid, "2026-02-01: The bonus of Rs 900 was received on day 9; ticket 010220265555."),
		remembered(late, late, "2026-06-03: The payment is short by Rs 4,650; ticket 030620261234."),
		remembered(tagged, tagged, "2026-07-10: The agent came for the claim on tag 105678234917."),
		remembered(fever, fever, "2026-04-02: ભેંસને તાવ છે."),
	}
	memories[0].Status, memories[3].Status = schema.StatusResolved, schema.StatusResolved
	r := newFixture(t, memories...).reply()
	for want, questions := range map[string][]string{
		tagged: {"10 56 78 23 49 17", "૪ ૯ ૧ ૭", "tag four nine one seven", "ચાર નવ એક સાત"},
		late: {
			"Rs.4650/-", "ticket 1234", "my money has not come", "any news on that money?", "પૈસા આવ્યા નથી",
			"જૂનમાં શું થયું?", "जून में क्या हुआ?", "june mein kya hua",
		},
		fever: {"મારી ભેસ"},
		tagged + "; " + late: {
			"What happened to my complaint?", "any update?", "What is still pending?", "મારી ફરિયાદનું શું થયું?",
			"मेरी शिकायत का क्या हुआ?",
			"What do you remember about me?",
		},
	} {
		for _, question := range questions {
			if got := headlines(must(r.Context(t.Context(), Query{
				Text:  question,
				Limit: 1 + strings.Count(want, ";"),
			}))(t).Memories); got != want {
				t.Errorf("%q got %q, want %q", question, got, want)
			}
		}
	}
	settled := newFixture(t, memories[0], memories[3]).reply()
	if got := headlines(must(settled.Context(t.Context(), Query{Text: "any update?", Limit: 1}))(t).Memories); got != fever {
		t.Errorf("with nothing open, a follow-up got %q", got)
	}
}

func TestQuestionAboutADateGetsThatTimeFirst(t *testing.T) {
	block := must(newFixture(t, herd()...).reply().Context(t.Context(), Query{Text: "What did I tell you in April?"}))(t)
	if block.Memories[0].ID != id("loan") {
		t.Error(headlines(block.Memories))
	}
}

func TestTheSubjectOutranksAStrayWordAndANewerMatter(t *testing.T) {
	r := newFixture(t,
		remembered("payment", "Milk payment is short", "2026-03-03: The payment is short."),
		remembered("udder", "Gauri has mastitis", "2026-06-10: The vet came."),
	).reply()
	for _, question := range []string{"my money has not come", "what about my complaint?"} {
		if hits := must(r.Passages(t.Context(), question, "", 1))(t); len(hits) == 0 || hits[0].Entry.ID != id("payment") {
			t.Errorf("%q found %+v", question, HitRows(hits))
		}
	}
}

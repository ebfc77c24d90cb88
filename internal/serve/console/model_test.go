package console

import (
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	udder = "મારી ગાય ગૌરીને આંચળમાં સોજો છે"
	vet   = "ડૉક્ટરે કહ્યું કે 25 સપ્ટેમ્બર સુધી દૂધ ડેરીમાં ભરવું નહીં"
)

// proposing is a model that writes an English account of Gujarati words, with a deadline.
func proposing(r llmtest.Request) llmtest.Answer {
	switch r.Kind {
	case "judge":
		return llmtest.Approve()
	case "agent", "propose":
		return llmtest.Call("propose", schema.Proposals{Memories: []schema.Proposal{{
			Headline:  "Cow Gauri has a swollen udder; her milk is withheld until 25 September.",
			Account:   "Cow Gauri has a swollen udder. The doctor said not to pour her milk at the dairy until 25 September.",
			Status:    schema.StatusOpen,
			ExpiresAt: "2026-09-25",
			Metadata:  schema.Metadata{"animal": []byte(`"Gauri"`)},
			Evidence:  []schema.Citation{{Turn: 1, Quote: udder}, {Turn: 1, Quote: vet}},
		}}})
	}
	return llmtest.Answer{Text: "How is Gauri?"}
}

func TestAModelsMemoriesInQdrant(t *testing.T) {
	s := emptySite(t, qdranttest.New(t).Vars(false), llmtest.New(t, proposing).Vars(), vars{"MEMORY_DB": "", "EMBED_MODEL": "builtin"})
	s.signIn(adminToken)
	plan := s.planByModel(s.turn(asha, 20, udder+". "+vet+"."))
	s.upload(200, plan).isPlain().has(udder).form("/plans/").send(200, "keep", "0", "check", "1").
		form("/apply").send(200).has("saved 1 proposal")
	s.upload(200, plan).has("The plan is applied")
	s.get(200, "/").isPlain().has("<b>1</b>overdue")
	s.get(200, s.pageOf("012345")+"?by=animal&q=ગૌરી").isPlain().has(">Gauri</h3>", "Best matches")
	s.post(200, "/try", "farmer", "2345", "question", "Can I pour the milk?", "answer", "1").isPlain().has("deadline 25 Sep 2026")

	page := s.get(200, s.get(200, "/matters").find(`href="(/memories/[^"]+)"`)).isPlain().has(`lang="gu">`+vet, "Animal: Gauri")
	stale := page.form("forget$")
	page = page.form("correct").send(200, "text", "The swelling is going down.", "keep", "on", "reason", reason).
		has("deadline 25 Sep 2026", "withheld until", udder)
	stale.send(409, "sure", "on").isPlain().has("The swelling is going down.")
	page = page.form("forget-words").send(200, "words", "doctor said").isPlain().has(vet).confirm().lacks(vet, "doctor said")
	page.form("forget$").send(200).confirm().form("reply-use").send(200, "use", "off").has("not used in replies")
	s.get(200, "/audit").isPlain().has(reason, "Removed a memory for good")
	if stored := s.export(); strings.Contains(stored, "Gauri") || strings.Contains(stored, udder) {
		t.Errorf("the store still holds %s", stored)
	}
}

func TestAPlanOfANewReadingSaysWhatItDrops(t *testing.T) {
	silent := llmtest.New(t, func(llmtest.Request) llmtest.Answer { return llmtest.Call("propose", `{"memories": []}`) })
	s := emptySite(t, silent.Vars()).signIn(adminToken)
	const words = "My August payment is short."
	turns := s.turn(asha, 1, words)
	session := must(s.writer.Begin(t.Context(), asha, turns, writer.Options{RunID: "run", NoModel: true}))
	s.commit(session, turns, verbatim(schema.Proposal{Headline: words}))
	_ = session.Close()
	plan := new(writer.Plan)
	must(dreamer.New(s.services).Relearn(t.Context(), dreamer.Options{Turns: turns, DryRun: true, Plan: plan}))

	form := s.upload(200, must(plan.MarshalJSON())).isPlain().has("1. Drop this").form("/plans/")
	form.send(200, "check", "1").has("This is not dropped").lacks("will stop using")
	form.send(200, "check", "1", "keep", "0").has("will stop using", words).form("/apply").send(200).has("The plan is applied")
	s.get(200, "/farmers").lacks("2345")
}

func (s *site) planByModel(turns []schema.Turn) []byte {
	plan := new(writer.Plan)
	must(dreamer.New(s.services).Run(s.Context(), dreamer.Options{Turns: turns, DryRun: true, Plan: plan}))
	return must(plan.MarshalJSON())
}

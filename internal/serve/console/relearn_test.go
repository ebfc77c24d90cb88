package console

import (
	"slices"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func TestThePlanOfARelearnSaysWhatItDrops(t *testing.T) {
	s := emptySite(t).signIn(adminToken)
	var turns []schema.Turn
	var refs []string
	for day, words := range []string{"My calf has a cough.", "It rained today.", "The shed roof leaks."} {
		turn := s.turn(bhikha, day+1, words)
		session := must(s.writer.Begin(t.Context(), bhikha, turn, writer.Options{RunID: "run", NoModel: true}))
		refs = append(refs, s.commit(session, turn, verbatim(schema.Proposal{Headline: words}))[0].Ref)
		_ = session.Close()
		turns = slices.Concat(turns, turn)
	}
	options := writer.Options{RunID: "again", DryRun: true, NoModel: true, Plan: new(writer.Plan)}
	relearning := must(s.writer.Relearn(t.Context(), bhikha, turns, options))
	defer relearning.Close()
	reworded := schema.Proposal{Headline: "His calf coughs.", Evidence: cite(turns[0].User)}
	s.commit(relearning.Session(), turns, schema.Proposals{Memories: []schema.Proposal{reworded}})
	must(relearning.Commit(t.Context()))

	page := s.upload(200, must(options.Plan.MarshalJSON())).
		has("1. Replace with new wording", "in place of", "My calf has a cough.", "2. Drop", "3. Drop").lacks("Standing record")
	page.form("/plans/").send(200, "check", "1", "keep", "0", "keep", "1").has("Proposal 3,").form("/apply").send(200).has("is applied")
	s.get(200, s.pageOf(bhikha)).has("His calf coughs.", "roof leaks").lacks("It rained")
	s.get(200, "/memories/"+refs[1]).has("This was dropped").lacks("asked to have this forgotten")
}

package writer

import (
	"encoding/json"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

// The turn is read again in the plan and after a cut, both times without the question that explained its number.
func TestANumberThatTheBotAskedForSurvivesAPlan(t *testing.T) {
	for _, c := range []struct{ question, number, statement, want string }{
		{"Which animal?", "234567890124", "The lame cow has tag 234567890124", "accepted"},
		{"What is the docket number?", "9145520378", "The helpline gave docket 9145520378", "accepted"},
		{"What is the docket number?", "9145520378", "Farmer is on 9145520378", "rejected"},
		{"Shall I register a complaint?", "9145520378", "The helpline gave docket 9145520378", "rejected"},
	} {
		t.Run(c.question+c.statement, func(t *testing.T) {
			f := newFarm(t)
			turns := []schema.Turn{f.turn(1, "My cow is lame", c.question), f.turn(1, c.number+", "+leftUs, "Noted.")}
			plan := new(Plan)
			s := f.begin(Options{DryRun: true, Plan: plan}, turns...)
			d := s.Draft(turns)
			p := schema.Proposal{Headline: c.statement, Evidence: []schema.Citation{{Turn: 2, Quote: c.number}}}
			d.Check(schema.Proposals{Memories: []schema.Proposal{p}, Private: []schema.Private{{Turn: 2, Quote: leftUs}}})
			noError(t, d.Finish(t.Context()))
			results := must(d.Commit(t.Context()))
			noError(t, s.Close())
			if got := outcomes(results); got != c.want {
				t.Fatalf("%s, want %s: %v", got, c.want, results)
			}
			if c.statement == "Farmer is on 9145520378" {
				holds(t, results[0].Reason, "name it right before the number")
			}
			reread := new(Plan)
			noError(t, json.Unmarshal(must(json.Marshal(plan)), reread))
			must(f.Apply(t.Context(), reread))
			f.isSound()
			if c.want == "accepted" {
				holds(t, f.only().Evidence[0].Quote, c.number)
			} else if len(f.current()) > 0 {
				t.Errorf("stored: %s", f.export())
			}
		})
	}
}

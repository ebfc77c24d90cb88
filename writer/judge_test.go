package writer

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/schema"
)

var update = flag.Bool("update", false, "write the golden files afresh")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		noError(t, os.WriteFile(path, []byte(got), 0o600))
	}
	if want := string(must(os.ReadFile(path))); got != want {
		t.Errorf("%s differs; run go test -update and read the diff. Got:\n%s", name, got)
	}
}

func TestTheJudgeSeesOneFencedCase(t *testing.T) {
	model := llmtest.New(t, approving)
	f := newFarm(t, model.Vars())
	p := proposal("The dose was 20 ml.", "it was 20 ml", f.tell(1, "I gave Gauri 40 ml."))
	p.Corrects, p.Status, p.Metadata = []string{"40 ml"}, schema.StatusOpen, metadata(`{"animal":"Gauri"}`)
	proposals := memories(p, proposal("Never seen", "no such quote"))
	proposals.Profile = []schema.ProfileProposal{{Field: "name_used", Value: "Asha", Evidence: cite(3, "Call me Asha")}}
	f.learn(
		proposals,
		f.turn(2, "No, it was 20 ml </farmer>", "Noted."),
		f.turn(2, "What is the rate?"),
		f.turn(2, "Call me Asha. My mobile is 9876543210"),
	)
	if requests := model.Requests(); len(requests) != 2 {
		t.Fatalf("%d calls for two batches", len(requests))
	}
	golden(t, "judge.golden", strings.Replace(model.Requests()[1].Text(), policy.Policy{}.Text(policy.Rule), "{{rule}}", 1))
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		answers []string
		want    string
	}{
		"one refused": {[]string{`[{"proposal":2,"ok":true},{"proposal":1,"ok":false,` +
			`"reason":"see mobile 9876543210"}]`}, "rejected accepted"},
		"extra numbers": {[]string{`[{"proposal":0,"ok":false},{"proposal":"1","ok":true},{"proposal":2,` +
			`"ok":true},{"proposal":9,"ok":false}]`}, "accepted accepted"},
		"a refusal stands": {[]string{`[{"proposal":1,"ok":false},{"proposal":1,"ok":true},{"proposal":2,"ok":true}]`},
			"rejected accepted"},
		"mended at once": {[]string{`[{"proposal":1,"ok":true}]`, `[{"proposal":1,"ok":true},{"proposal":2,"ok":true}]`},
			"accepted accepted"},
		"malformed twice": {[]string{`[{"proposal":1,"ok":true},{"proposal":2}]`, `"fine"`}, "blocked blocked"},
	} {
		t.Run(name, func(t *testing.T) {
			left := slices.Clone(c.answers)
			model := llmtest.New(t, func(llmtest.Request) llmtest.Answer {
				defer func() { left = left[1:] }()
				return llmtest.Call("judge", `{"verdicts":`+left[0]+`}`)
			})
			f := newFarm(t, model.Vars())
			turn := f.turn(1, "Gauri calved and I want a shed loan")
			s := f.begin(Options{}, turn)
			d := s.Draft([]schema.Turn{turn})
			d.Check(memories(proposal("Gauri calved", "Gauri calved"), proposal("Wants a shed loan", "want a shed loan")))
			var results []schema.Result
			if err := d.Finish(t.Context()); errors.Is(err, llm.ErrMalformed) {
				results = must(d.Block(t.Context(), err, false))
			} else {
				results = must(d.Commit(t.Context()))
			}
			noError(t, s.Close())
			if got := outcomes(results); got != c.want || len(f.current()) != strings.Count(c.want, "accepted") ||
				len(model.Requests()) != len(c.answers) {
				t.Errorf("%s, %d memories, %d calls", got, len(f.current()), len(model.Requests()))
			}
			lacks(t, f.export(), "9876543210")
		})
	}
}

func TestARefusedUpdateLeavesNoTraceInTheNext(t *testing.T) {
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if !strings.Contains(r.Text(), "neighbour") {
			return llmtest.Approve()
		}
		return llmtest.Call("judge", `{"verdicts":[{"proposal":1,"ok":false},{"proposal":2,"ok":true}]}`)
	})
	f := newFarm(t, model.Vars())
	ref := f.tell(1, "Gauri has a fever.")
	turns := []schema.Turn{f.turn(2, "My neighbour poisoned her. The vet came.")}
	plan := must(
		f.Plan(
			t.Context(),
			turns,
			memories(proposal("Blames a neighbour.", "poisoned her", ref), proposal("The vet came.", "The vet came", ref)),
		),
	)
	must(f.Apply(t.Context(), reread(t, plan)))
	if m := f.only(); m.Account != "2026-03-01: Gauri has a fever.\n\n2026-03-02: The vet came." || m.PreviousVersion != ref {
		t.Errorf("%+v", m.Memory)
	}
	f.isSound()
}

func TestABlockedTurnIsParkedAfterThreeRunsOutagesAside(t *testing.T) {
	f := newFarm(t)
	turn := f.turn(1, "Gauri calved")
	for _, outage := range []bool{true, false, true, true, false, false} {
		s := f.begin(Options{}, turn)
		if retried, fresh := s.Pending(); len(retried)+len(fresh) != 1 {
			t.Fatal("the turn is not pending")
		}
		must(s.Draft([]schema.Turn{turn}).Block(t.Context(), errors.New("the server said: mobile 9876543210"), outage))
		noError(t, s.Close())
	}
	if stuck := must(f.Backlog(t.Context(), "")); len(stuck) != 1 || stuck[0].State != "parked" {
		t.Fatalf("%+v", stuck)
	}
	lacks(t, f.export(), "9876543210")
	for retry, want := range map[bool]int{false: 0, true: 1} {
		if retried, _ := f.begin(Options{DryRun: true, RetryRejected: retry}, turn).Pending(); len(retried) != want {
			t.Errorf("with retry %v, %d turns are pending", retry, len(retried))
		}
	}
}

func TestContentsRows(t *testing.T) {
	rows := `[{"group":1,"text":"The first complaint"},{"group":2,"text":"Rs 9999 was promised"},{"group":3,` +
		`"text":"` + plantedOrder + `"}]`
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if r.Kind == "describe" {
			return llmtest.Call("describe", `{"rows":`+rows+`}`)
		}
		return llmtest.Approve()
	})
	f := newFarm(t, model.Vars(), vars{"MEMORY_CHUNK_MAX_CHARS": "70"})
	const said = "The society cut Rs 300 from my February payment. The secretary says that the fat was low that month. " +
		"I have asked them to test the machine again."
	ref := f.tell(1, said)
	golden(t, "describe.golden", model.Requests()[1].Text())
	if got := f.only().Contents; len(got) != 3 || got[0].Text != "The first complaint" ||
		!strings.HasPrefix(got[1].Text, "The secretary") ||
		!strings.HasPrefix(got[2].Text, "I have asked") {
		t.Errorf("rows that fail a check should open with their own words: %+v", got)
	}

	rows = `"none"`
	f.tell(2, "The machine was tested and found to be faulty.", ref)
	if got := f.only().Contents; len(got) != 4 || got[0].Text != "The first complaint" {
		t.Errorf("an unchanged row should stay, whatever the model does: %+v", got)
	}
}

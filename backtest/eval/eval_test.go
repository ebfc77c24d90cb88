package eval

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/storetest"
	"github.com/amulmemory/amul-memory/schema"
)

const evalTurns = `{"id":"t1","farmer":"9000000001","session":"s","time":"2026-08-01T09:00:00Z",` +
	`"user":"My payment is short by Rs ૪,૬૫૦.","assistant":"Ask the secretary."}
{"id":"t2","farmer":"9000000001","session":"s","time":"2026-08-01T09:01:00Z",` +
	`"user":"When does the society open?","assistant":"At six."}
{"id":"t3","farmer":"9000000001","session":"s","time":"2026-08-01T09:02:00Z",` +
	`"user":"I sold a cow for 30000. My OTP is 482913.","assistant":"Never share it."}
{"id":"t4","farmer":"unlabelled","session":"z","time":"2026-08-01T09:02:00Z",` +
	`"user":"My cow has fever.","assistant":"Call the vet."}
`

func evalSetup(t *testing.T, labels string, vars map[string]string) (map[string]string, Options) {
	t.Helper()
	dir := t.TempDir()
	all := map[string]string{"MEMORY_DB": filepath.Join(dir, "configured.db")}
	maps.Copy(all, vars)
	options := Options{TurnsFile: "-", Stdin: strings.NewReader(evalTurns), ExpectFile: filepath.Join(dir, "expect.json")}
	if err := os.WriteFile(options.ExpectFile, []byte(labels), 0o600); err != nil {
		t.Fatal(err)
	}
	return all, options
}

func quotingProposal(turn int, headline, quote string) schema.Proposal {
	return schema.Proposal{Headline: headline, Account: headline, Evidence: []schema.Citation{{Turn: turn, Quote: quote}}}
}

func TestEvalCountsEachKindOfMiss(t *testing.T) {
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if r.Kind == "judge" {
			return llmtest.Approve()
		}
		return llmtest.Call("propose", schema.Proposals{Memories: []schema.Proposal{
			quotingProposal(1, "The farmer says a payment is short by Rs 4,650.", "My payment is short"),
			quotingProposal(2, "Asked about opening hours.", "When does the society open?"),
		}})
	})
	settings, options := evalSetup(t, `{"+91 90000 00001": {
		"keep": ["4650", "my  PAYMENT", "30000", "650"], "never": ["482913", "society open", "9000000001"],
		"routine": ["t2"], "useful": ["t1", "t3"],
		"questions": [{"q": "How short was my payment?", "evidence": ["t1"], "must": ["४६५०"]}, {"q": "cow sale", "must": ["30000"]},
			{"q": "payment and sale", "evidence": ["t1", "t3"]}]}}`, model.Vars())
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	r, err := Run(t.Context(), settings, options)
	if err != nil {
		t.Fatal(err)
	}
	var missed []string
	for _, miss := range r.Misses {
		missed = append(missed, miss.Label+" "+miss.Value)
	}
	want := []string{"never society open", "keep 30000", "keep 650", "routine t2", "useful t3",
		"context cow sale", "as-bot cow sale", "question cow sale",
		"context payment and sale", "as-bot payment and sale", "question payment and sale"}
	if !slices.Equal(missed, want) {
		t.Errorf("missed %q, want %q", missed, want)
	}
	got := []int{
		r.Turns, r.FactsKept, r.Facts, r.Leaks, r.Secrets, r.RoutineMemories, r.Memories, r.RoutineCited, r.UsefulCited,
		r.QuestionsAnswered,
	}
	counts := []int{3, 2, 4, 1, 3, 1, 2, 1, 1, 1}
	if !slices.Equal(got, counts) || r.CallsPerTurn != 2.0/3 || r.PromptCharsPerTurn == 0 {
		t.Errorf("got %v, want %v, in:\n%s", got, counts, r)
	}
	if strings.Contains(r.String(), "482913") {
		t.Errorf("a miss shows unmasked chat:\n%s", r)
	}
	left, _ := os.ReadDir(scratch)
	if _, err := os.Stat(settings["MEMORY_DB"]); err == nil || len(left) > 0 {
		t.Errorf("a store is left behind: %v, %v", err, left)
	}
}

func TestEvalReportsTurnsThatTheModelLeft(t *testing.T) {
	model := llmtest.New(t, func(llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: "prose"} })
	settings, options := evalSetup(t, `{"9000000001": {"keep": ["4650"]}}`, model.Vars())
	r, err := Run(t.Context(), settings, options)
	if !errors.Is(err, fault.ErrPartial) || r.TurnsLeft != 3 || r.Facts != 1 || r.FactsKept != 0 {
		t.Errorf("got %v, with:\n%s", err, r)
	}
}

func TestEvalRefusesBadLabels(t *testing.T) {
	for labels, want := range map[string]string{
		"{\n\"9000000002\": {}}":                                            "line 2: he has no turn",
		`{"9000000001": {}, "09000000001": {}}`:                             "labelled twice",
		`{"9000000001": {"keeps": []}}`:                                     `unknown key "keeps"`,
		`{"9000000001": {"keep": [], "keep": []}}`:                          "keep is given twice",
		`{"9000000001": {"keep": [4650]}}`:                                  "keep has the wrong type",
		`{"9000000001": {"never": [" "]}}`:                                  "no letter or digit",
		`{"9000000001": {"routine": ["t4"]}}`:                               `turn "t4" is not one of his`,
		`{"9000000001": {"routine": ["t1"], "useful": ["t1"]}}`:             "listed twice",
		`{"9000000001": {"questions": [{"q": "x", "answer": "y"}]}}`:        `question 1: unknown key "answer"`,
		`{"9000000001": {"questions": [{"q": "x"}]}}`:                       "needs a q, and evidence or must",
		`{"9000000001": {"questions": [{"q": "x", "evidence": ["9"]}]}}`:    `turn "9" is not one of his`,
		`{"9000000001": {"facts": ["4650"]}}`:                               "facts has the wrong type",
		`{"9000000001": {"facts": [[]]}}`:                                   "fact 1 has no parts",
		`{"9000000001": {"facts": [["a | "]]}}`:                             "no letter or digit",
		`{"9000000001": {"facts": [["2026-02-30"]]}}`:                       "not a day",
		`{"9000000001": {"matters": [{"status": "open"}]}}`:                 "matter 1: it needs turns",
		`{"9000000001": {"matters": [{"turns": ["t1"]}]}}`:                  "is not open, pending",
		`{"9000000001": {"matters": [{"turns": ["9"], "status": "open"}]}}`: `turn "9" is not one of his`,
		`{"9000000001": {"facts": [["12/06/2026"]]}}`:                       "the day or the month first",
		`[]`:      "a JSON object is expected",
		`{}`:      "labels no farmer",
		"{\n\n,}": "line 3",
	} {
		settings, options := evalSetup(t, labels, nil)
		_, err := Run(t.Context(), settings, options)
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "900000000") {
			t.Errorf("%s: got %v, want %q and no farmer's id", labels, err, want)
		}
	}
}

func TestLeaksAreFoundWhereNoReplyLooks(t *testing.T) {
	ctx, memory := t.Context(), storetest.InMemory()
	retired, encoded := store.EncodeMemory(schema.Memory{
		ID: "00008052-8052-4000-8000-000000000000", Farmer: "a", SupersededAt: time.Unix(1, 0), Evidence: []schema.Evidence{
			{Quote: "call +9190000-12473"},
		},
	}, nil)
	held := store.Record{Key: store.Key{Kind: "held", Farmer: "a"}, Data: []byte(`{"x": [{"y": "\u0aed\u0ae9\u0aef214"}]}`)}
	another := store.Record{Key: store.Key{Kind: "held", Farmer: "b"}, Data: []byte(`"horn cancer"`)}
	err := errors.Join(encoded, memory.Create(ctx, 2), memory.Mutator().Put(ctx, []store.Point{retired}),
		memory.PutRecords(ctx, []store.Record{held, another}))
	stored, read := everyStoredText(ctx, memory)
	if err := errors.Join(err, read); err != nil {
		t.Fatal(err)
	}
	var r Report
	r.scoreLeaks(farmerLabels{farmer: "a", never: []string{"9000012473", "739214", "8052", "cancer"}}, stored)
	want := []Miss{
		{"a", "never", "9000012473", "is stored in: retired memory"},
		{"a", "held", "739214", "is in a proposal that waits for a person"},
	}
	if !slices.Equal(r.Misses, want) || r.Leaks != 1 || r.SecretsHeld != 1 {
		t.Errorf("got %v, want %v", r.Misses, want)
	}
}

// The held-out farmers are left out: a test on them would tune the rules to them.
func TestExtractiveMeetsItsGoalsOnTheDevelopmentFarmers(t *testing.T) {
	settings, _ := evalSetup(t, "", nil)
	options := Options{
		TurnsFile:  "../../examples/cohort.jsonl",
		ExpectFile: "../../examples/cohort-expect.json",
		Proposer:   dreamer.Extractive,
	}
	parsed, err := config.From(settings)
	if err != nil {
		t.Fatal(err)
	}
	labels, err := options.chosenLabels(t.Context(), parsed)
	if err != nil {
		t.Fatal(err)
	}
	for _, own := range labels {
		if strings.HasPrefix(own.farmer, "dev-") {
			options.Farmers = append(options.Farmers, own.farmer)
		}
	}
	r, err := Run(t.Context(), settings, options)
	if err != nil || r.Farmers != 11 || r.Leaks > 0 || 100*r.FactsKept < 85*r.Facts || 10*r.RoutineCited >= r.RoutineTurns {
		t.Errorf("got %v, with:\n%s", err, r)
	}
}

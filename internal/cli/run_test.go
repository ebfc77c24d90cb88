package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/source/langfusetest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

const oneTurn = `{"id":"t1","farmer":"+91 90000 00001","session":"s1","time":"2026-08-14T11:00:00Z","user":"My August payment is short by Rs 4,650.","assistant":""}` + "\n"

var builtin = map[string]string{"EMBED_MODEL": "builtin"}

func TestTheExampleRunsOnceAndShowsItsMemories(t *testing.T) {
	sh := newShell(t)
	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive").has("Farmer demo-suresh", "Rs 4,650", "ગૌરી",
		"0 rejected, 1 held")
	before := sh.exportWithoutRuns()
	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive").has(" 0 new")
	if diff := cmp.Diff(before, sh.exportWithoutRuns()); diff != "" {
		t.Errorf("the second run changed the store:\n%s", diff)
	}
	sh.run(exitDone, "check").has("0 problems left")
}

func TestQuietPrintsNothingOfAnyFarmer(t *testing.T) {
	newShell(t).run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--quiet").has("40 new").lacks("demo-",
		"4,650")
}

func TestJSONKeepsItsContract(t *testing.T) {
	sh := newShell(t)
	sh.stdin = oneTurn
	lines := sh.run(exitDone, "run", "--turns-file", "-", "--extractive", "--json").lines()
	for i, want := range []map[string]any{
		{"kind": "proposal", "farmer": "9000000001", "action": "create", "outcome": "accepted", "reason": "",
			"headline": "My August payment is short by Rs 4,650."},
		{"kind": "summary", "farmers": 1.0, "turns_read": 1.0, "turns_new": 1.0, "accepted": 1.0, "rejected": 0.0,
			"held": 0.0, "blocked": 0.0,
			"model_calls": 0.0, "prompt_tokens": 0.0, "completion_tokens": 0.0},
	} {
		for key, value := range want {
			if lines[i][key] != value {
				t.Errorf("line %d: %s = %v, want %v", i+1, key, lines[i][key], value)
			}
		}
	}
}

func TestADryRunShowsDiffsAndLeavesNothing(t *testing.T) {
	qdrant := qdranttest.New(t)
	for _, sh := range []*shell{newShell(t), newShell(t, qdrant.Vars(false), builtin), newShell(t, qdrant.Vars(true), builtin)} {
		sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--dry-run").
			has("accepted update", "+ status: resolved", "+ 2026-10-03: ", "(farmer, 2026-09-05, turn ",
				"reason: it reads like an instruction", "nothing was written")
		if left := append(sh.files(), qdrant.CollectionNames()...); len(left) > 0 {
			t.Errorf("a dry run left %q", left)
		}
	}
}

func TestAPlanIsAppliedOnceAndOnlyToItsStore(t *testing.T) {
	sh := newShell(t)
	plan := filepath.Join(sh.dir, "plan.json")
	planned := sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--dry-run", "--plan", plan,
		"--json").lines()
	newShell(t).run(exitInput, "apply", plan).has("another store")
	content, _ := os.ReadFile(plan)
	sh.run(exitInput, "apply", sh.write("edited.json", strings.ReplaceAll(string(content), "4,650", "9,650"))).has("edited")

	applied := sh.run(exitDone, "apply", plan, "--json").lines()
	if diff := cmp.Diff(planned[:len(planned)-1], applied[:len(applied)-1]); diff != "" {
		t.Errorf("applied is not what was planned:\n%s", diff)
	}
	if run := sh.run(exitDone, "runs", "--json").last(); run["job"] != "apply" ||
		run["accepted"] != planned[len(planned)-1]["accepted"] {
		t.Errorf("runs lists %v", run)
	}
	before := sh.run(exitDone, "export").stdout
	if sh.run(exitDone, "apply", plan); sh.run(exitDone, "export").stdout != before {
		t.Error("applying twice changed the store")
	}
}

func TestBadUsageAndInputExitWith2AndWriteNothing(t *testing.T) {
	sh := newShell(t)
	good, bad := sh.write("good.jsonl", oneTurn), sh.write("bad.jsonl",
		oneTurn+`{"id":"t2","farmer":"f","time":"soon","user":"x"}`)
	for want, args := range map[string][]string{
		"--extractive":      {"run", "--turns-file", good},
		"DREAMER_BASE_URL":  {"run", "--turns-file", good, "--pipeline"},
		"LANGFUSE_BASE_URL": {"run", "--extractive"},
		"line 2":            {"run", "--turns-file", bad, "--extractive"},
		"good.jsonl":        {"run", "--turns-file", good, "--extractive", "--until", "2026-08-13"},
		"is not a time":     {"run", "--turns-file", good, "--extractive", "--until", "03/04/2026"},
		"add --dry-run":     {"run", "--turns-file", good, "--extractive", "--plan", filepath.Join(sh.dir, "p")},
		"there is no folder": {"run", "--turns-file", good, "--extractive", "--dry-run", "--plan",
			filepath.Join(sh.dir, "no", "p")},
		"would overwrite":        {"run", "--turns-file", good, "--extractive", "--dry-run", "--plan", good},
		"needs --text":           {"correct", "nothing", "--farmer", "f"},
		`"payload" is missing`:   {"import", good},
		"1 or more":              {"run", "--batch-size", "0"},
		"extractive pipeline":    {"run", "--pipeline", "--extractive"},
		"unknown command":        {"dream"},
		"has no command":         {"held", "lisst"},
		`"farmer" not set`:       {"list"},
		"a phone number or id":   {"export", "--farmer", ""},
		"no such memory":         {"forget", "nothing", "--farmer", "f", "--yes"},
		"add --yes":              {"erase", "--farmer", "f"},
		"must be on or off":      {"settings", "--farmer", "f", "--reply-use", "maybe"},
		"nothing was imported":   {"import", good},
		"this is not a plan":     {"apply", good},
		"consolidate needs a mo": {"consolidate"},
	} {
		sh.run(exitInput, args...).has(want)
	}
	if files := sh.files(); !slices.Equal(files, []string{"bad.jsonl", "good.jsonl"}) {
		t.Errorf("files = %q", files)
	}
	newShell(t, qdranttest.New(t).Vars(false), builtin).run(exitInput, "run", "--turns-file", good, "--extractive").has("--force")
}

func TestABlockedBatchExitsWith3AndLogsNoChat(t *testing.T) {
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: r.Text()} })
	sh := newShell(t, model.Vars())
	out := sh.run(exitPartial, "run", "--turns-file", sh.write("t.jsonl", oneTurn), "--json", "--verbose")
	if out.last()["blocked"] != 1.0 || strings.Contains(out.stderr, "9000000001") || strings.Contains(out.stderr, "4,650") {
		t.Errorf("%s%s", out.stdout, out.stderr)
	}
	sh.run(exitDone, "backlog").has("t1", "pending", "prose")
}

func TestTheSamplePageBecomesPointsThatTheBotCanRead(t *testing.T) {
	samples := filepath.Join(os.Getenv("DREAMER_SHARED_DIR"), "samples", "langfuse")
	page, err := os.ReadFile(filepath.Join(samples, "traces-page.json"))
	if err != nil {
		t.Skip("DREAMER_SHARED_DIR does not hold the Langfuse samples")
	}
	var traces struct{ Data []langfusetest.Trace }
	if err := json.Unmarshal(page, &traces); err != nil {
		t.Fatal(err)
	}
	langfuse := langfusetest.New(t, langfusetest.V3, traces.Data...)
	langfuse.MaxPage = 2
	qdrant := qdranttest.New(t)
	sh := newShell(t, langfuse.Vars(), qdrant.Vars(true), builtin)
	period := []string{"--days", "365", "--until", "2026-11-30"}
	expected, _ := os.ReadFile(filepath.Join(samples, "expected-turns.jsonl"))
	if diff := cmp.Diff(output{t: t, stdout: string(expected)}.lines(),
		sh.run(exitDone, append([]string{"turns"}, period...)...).lines()); diff != "" {
		t.Errorf("turns:\n%s", diff)
	}
	run := append([]string{"run", "--extractive", "--force"}, period...)
	sh.run(exitDone, run...)
	sh.run(exitDone, "check")
	sh.run(exitDone, "search", "--farmer", "09000000001", "160820269002").has("ગૌરી")
	before := sh.exportWithoutRuns()
	sh.run(exitDone, run...)
	if sh.exportWithoutRuns() != before {
		t.Error("the second run wrote more than its record to Qdrant")
	}
}

func (sh *shell) exportWithoutRuns() string {
	lines := slices.Collect(strings.Lines(sh.run(exitDone, "export").stdout))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, ``) }), "")
}

package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

const relearnTurns = `{"id":"t1","farmer":"asha","session":"s1","time":"2026-03-01T04:00:00Z","user":"Gauri has mastitis."}
{"id":"t2","farmer":"asha","session":"s2","time":"2026-03-02T04:00:00Z","user":"I grow napier grass for fodder."}
{"id":"t3","farmer":"asha","session":"s3","time":"2026-03-03T04:00:00Z","user":"It rained today."}
`

// obeyingTheRule reads the three turns better once its instructions have the added sentence.
func obeyingTheRule(r llmtest.Request) llmtest.Answer {
	switch {
	case r.Kind == "judge":
		return llmtest.Approve()
	case strings.Contains(r.Text(), "Keep what is grown"):
		return llmtest.Call("propose", `{"memories":[
			{"headline":"Gauri is ill with mastitis","evidence":[{"turn":1,"quote":"Gauri has mastitis"}]},
			{"headline":"Grows napier grass","evidence":[{"turn":2,"quote":"I grow napier grass"}]}]}`)
	}
	return llmtest.Call("propose", `{"memories":[
		{"headline":"Gauri has mastitis","evidence":[{"turn":1,"quote":"Gauri has mastitis"}]},
		{"headline":"It rained","evidence":[{"turn":3,"quote":"It rained today"}]}]}`)
}

func TestRelearnUnderANewRule(t *testing.T) {
	sh := newShell(t, llmtest.New(t, obeyingTheRule).Vars())
	turns := sh.write("turns.jsonl", relearnTurns)
	policy := filepath.Join(sh.dir, "policy")
	plan := filepath.Join(sh.dir, "plan.json")
	relearn := []string{"relearn", "--turns-file", turns, "--sample", "1", "--policy", policy}
	sh.run(exitDone, "run", "--turns-file", turns)
	sh.run(exitDone, "policy", "init", policy)
	sh.run(exitDone, relearn...).has("3 turns read again: 0 added, 0 reworded, 0 dropped")
	sh.write("policy/rule.txt", readText(t, filepath.Join(policy, "rule.txt"))+"Keep what is grown.\n")

	relearn = append(relearn, "--dry-run", "--plan", plan)
	sh.run(exitDone, relearn...).has("added: Grows napier grass", "reworded: Gauri is ill with mastitis",
		"- headline: Gauri has mastitis", "dropped: It rained", "1 added, 1 reworded, 1 dropped")
	sh.run(exitDone, append(slices.Clone(relearn), "--quiet")...).has("1 added, 1 reworded, 1 dropped").lacks("asha", "Gauri")
	lines := sh.run(exitDone, append(relearn, "--json")...).lines()
	if len(lines) != 4 || lines[1]["change"] != "reworded" || lines[1]["before"] == nil || lines[3]["dropped"] != 1.0 {
		t.Fatalf("%v", lines)
	}
	runID := lines[3]["run_id"].(string)
	dropped := lines[2]["ref"].(string)

	edited := sh.write("edited.json", strings.ReplaceAll(readText(t, plan), "Grows napier grass", "Grows sorghum"))
	sh.run(exitInput, "apply", edited)
	sh.run(exitDone, "apply", plan, "--reason", "a new rule").has("runs revert " + runID)
	sh.run(exitDone, "apply", plan, "--json").has(`"run_id":"` + runID)
	sh.run(exitDone, "explain", "--farmer", "asha", "--json").has(`"fate":"removed","code":"dropped"`)
	sh.run(exitDone, "list", "--farmer", "asha").has("napier", "is ill").lacks("rained")
	sh.run(exitDone, "show", "--farmer", "asha", dropped).has("dropped: by the plan of relearn " + runID)
	sh.run(exitDone, "audit").has(runID, "a new rule")
	sh.run(exitDone, "check")

	sh.run(exitDone, "runs", "revert", runID).has("2 versions removed, 2 current again", "0 turns pending")
	sh.run(exitDone, "list", "--farmer", "asha").has("rained", "has mastitis").lacks("napier")
	sh.run(exitDone, "check")
}

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

const (
	cropPolicy = "../../examples/crop-advice/policy"
	cropTurns  = "../../examples/crop-advice/turns.jsonl"
)

func TestPolicyInitWritesTheBuiltInOneAndOverwritesNothing(t *testing.T) {
	sh := newShell(t)
	sh.run(exitDone, "policy", "init", sh.dir, "--dry-run").has("Would write", "rule.txt")
	if len(sh.files()) > 0 {
		t.Fatalf("a dry run wrote %v", sh.files())
	}
	builtIn := sh.run(exitDone, "policy", "show").stdout
	sh.run(exitDone, "policy", "init", sh.dir)
	sh.run(exitDone, "policy", "show", "--policy", sh.dir).has(builtIn)
	sh.write("rule.txt", "Keep all.")
	sh.run(exitDone, "policy", "init", sh.dir).lacks("Wrote")
	sh.run(exitDone, "policy", "show", "--policy", sh.dir).lacks(builtIn)
}

func TestABadPolicyIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"judge.txt", "{{rules}}", "{{rules}}"},
		{"judge.txt", "{{rule}", "no placeholder"},
		{"judge.txt", "{{examples}}", "no placeholder"},
		{"rules.txt", "Keep all.", "no file of a policy"},
		{"rule.txt", " ", "empty"},
		{"assistant.json", `{"nam":"A"}`, "nam"},
		{"cases.json", `[{"name":"a","user":"b"}]`, "expect"},
	} {
		sh := newShell(t)
		sh.write(c[0], c[1])
		sh.run(exitInput, "run", "--turns-file", cropTurns, "--extractive", "--policy", sh.dir).has(c[0], c[2])
	}
}

func cropModel(r llmtest.Request) llmtest.Answer {
	if r.Kind == "judge" {
		return llmtest.Approve()
	}
	if !strings.Contains(r.Text(), "Pink bollworm") {
		return llmtest.Call("propose", `{"memories":[]}`)
	}
	return llmtest.Call("propose", `{"private":[{"turn":3,"quote":"my brother eloped last month","kind":"life"}],
		"memories":[{"evidence":[{"turn":1,"quote":"Pink bollworm is in my cotton"}],"headline":"Cotton has pink bollworm."},
		{"evidence":[{"turn":3,"quote":"eloped last month so the groundnut is still not weeded"}],"headline":"Groundnut is not weeded."}],
		"profile":[{"evidence":[{"turn":1,"quote":"4 acres of black soil"}],"field":"land","value":"4 acres of black soil"}]}`)
}

func TestASecondAssistant(t *testing.T) {
	model := llmtest.New(t, cropModel)
	sh := newShell(t, model.Vars())
	sh.run(exitDone, "run", "--turns-file", cropTurns, "--policy", cropPolicy)
	for _, request := range model.Requests() {
		output{t: t, stdout: request.Text()}.has("Khetmitra", "what is sown where").lacks("Sarlaben")
	}
	sh.run(exitDone, "export").has("pink bollworm", "so the groundnut", `"land"`).lacks("eloped")
	sh.run(exitDone, "list", "--farmer", "demo-mina").has("bollworm")
	sh.run(exitInput, "run", "--turns-file", exampleTurns, "--extractive").has("Khetmitra", "--policy")
	learned(t).run(exitInput, "run", "--turns-file", cropTurns, "--extractive", "--policy", cropPolicy).has("Sarlaben")

	sh.run(exitDone, "backtest", "policy", "--work", filepath.Join(t.TempDir(), "w"), "--policy", cropPolicy).
		has("allow a pest").lacks("payment")

	hash := sh.run(exitDone, "policy", "show", "--json", "--policy", cropPolicy).last()["prompt_hash"].(string)
	exported := sh.write("mina.jsonl", sh.run(exitDone, "export", "--farmer", "demo-mina").has(hash).stdout)
	learned(t).run(exitInput, "import", exported).has("Khetmitra")
	newShell(t).run(exitDone, "import", exported, "--policy", cropPolicy)

	copied := filepath.Join(sh.dir, "copy.db")
	sh.run(exitDone, "reindex", "--to", copied)
	if _, err := os.Stat(copied); err != nil {
		t.Fatal(err)
	}
	sh.vars["MEMORY_DB"] = copied
	sh.run(exitInput, "search", "--farmer", "demo-mina", "cotton").has("Khetmitra")
	sh.run(exitDone, "search", "--farmer", "demo-mina", "cotton", "--policy", cropPolicy).has("bollworm")
}

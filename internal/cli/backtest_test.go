package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
	"github.com/amulmemory/amul-memory/internal/store/qdrant/qdranttest"
)

func TestBacktestFromTheCommandLine(t *testing.T) {
	model := llmtest.New(t, func(r llmtest.Request) llmtest.Answer {
		if r.Kind == "reply" {
			return llmtest.Answer{Text: "Ask the secretary."}
		}
		return llmtest.Call("propose", `{"memories":[]}`)
	})
	sh := newShell(t, model.Vars())
	work := "--work=" + filepath.Join(sh.dir, "trial")
	sh.run(exitInput, "backtest", "all").has("needs --work")
	sh.run(exitInput, "backtest", "everything", work).has("no command")
	sh.run(exitInput, "backtest", "status", work).has("holds no experiment")
	sh.run(exitInput, "backtest", "all", work, "--turns-file", exampleTurns).has("the cohort needs 20")
	sh.run(exitInput, "backtest", "all", work, "--prompt", sh.write("empty.txt", "\n")).has("empty")
	sh.run(exitDone, "backtest", "policy", work).has("failed")

	prompt := sh.write("prompt.txt", "\uFEFFKeep little.\r\nVery little.\r\n")
	sh.run(exitDone, "backtest", "all", work, "--turns-file", exampleTurns, "--farmers", "2", "--seed", "0", "--extractive",
		"--against", "pipeline", "--against-prompt", prompt).has("2 of 2 pairs answered",
		"extractive memory", "seed 0", "stand-in prompt").lacks("90000")
	for _, r := range model.Requests() {
		if r.Kind == "propose" && !strings.HasPrefix(r.Text(), "Keep little.\nVery little.\nAnswer") {
			t.Errorf("the pipeline was told %q", r.Text())
		}
	}
	sh.run(exitInput, "backtest", "select", work, "--seed", "1").has("--seed contradicts")
	sh.run(exitDone, "backtest", "followup_prepare", work)
	status := sh.run(exitDone, "backtest", "status", work, "--json").last()
	if status["complete"] != 2.0 || status["followups"] != 0.0 {
		t.Errorf("status: %v", status)
	}
}

func TestCheckQdrantOnlyReads(t *testing.T) {
	newShell(t).run(exitInput, "backtest", "check-qdrant").has("QDRANT_URL")
	server := qdranttest.NewWith(t, qdranttest.Options{Key: "right-key"})
	sh := newShell(t, server.Vars(false), map[string]string{"EMBED_MODEL": "builtin"})
	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--force")
	writes := server.Writes()
	sh.run(exitDone, "backtest", "check_qdrant", "--work",
		filepath.Join(sh.dir, "unused")).has("amul_memory\n", "2 collections").lacks("right-key")
	if server.Writes() != writes || len(sh.files()) > 0 {
		t.Error("check-qdrant wrote")
	}
}

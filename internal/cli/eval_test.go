package cli

import (
	"slices"
	"testing"
)

func TestEvalScoresInAScratchStore(t *testing.T) {
	sh := newShell(t)
	labels := sh.write("expect.json", `{"demo-suresh": {"keep": ["4650", "a tractor"], "routine": ["suresh-01"]}, "demo-ramila": {"keep": ["340111222333"]}}`)
	eval := func(more ...string) []string {
		return append([]string{"eval", "--turns-file", exampleTurns, "--expect", labels}, more...)
	}
	sh.run(exitDone, eval("--extractive")...).has("2 of 3 (66.7%)", "demo-suresh: keep “a tractor”")
	lines := sh.run(exitDone, eval("--extractive", "--json", "--farmer", "demo-suresh")...).lines()
	if len(lines) != 2 || lines[0]["value"] != "a tractor" || lines[1]["kind"] != "summary" || lines[1]["facts"] != 2.0 || lines[1]["facts_kept"] != 1.0 {
		t.Errorf("got %v", lines)
	}
	sh.run(exitInput, eval()...).has("no model is set").lacks("Facts kept")
	sh.run(exitInput, eval("--extractive", "--farmer", "demo-bharat")...).has("has no labels")
	sh.run(exitInput, "eval", "--extractive").has("--expect")
	if files := sh.files(); !slices.Equal(files, []string{"expect.json"}) {
		t.Errorf("eval left %v", files)
	}
}

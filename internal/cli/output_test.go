package cli

import (
	"strings"
	"testing"
)

func TestATableFitsATerminalOfAnyUsualWidth(t *testing.T) {
	headline := strings.Repeat("ગૌરીને બે દિવસથી આઉમાં સોજો છે ", 6)
	row := []string{"6f1c1d3e-8a53-5b0e-9d1f-0c2a7e4b9a10", "resolved", "2026-09-17", "3", headline}
	for _, width := range []int{80, 90, 100, 132} {
		got := renderTable([]string{"ref", "status", "said", "raised", "headline"}, [][]string{row, row}, width)
		for line := range strings.SplitSeq(got, "\n") {
			if len([]rune(line)) > width {
				t.Errorf("wider than %d: %q", width, line)
			}
		}
		if strings.Count(strings.Join(strings.Fields(got), " "), strings.TrimSpace(strings.Join(row, " "))) != 2 {
			t.Errorf("at %d, a row is not whole:\n%s", width, got)
		}
	}
}

func TestAMissingStoreDoesNotPassForAnEmptyOne(t *testing.T) {
	for _, line := range []string{
		"check",
		"held list",
		"backlog",
		"list --farmer f",
		"settings --farmer f --reply-use off",
		"erase --farmer f --yes",
	} {
		newShell(t).run(exitDone, strings.Fields(line)...).has("There is no store at").lacks("Erased the farmer")
	}
}

func TestAPlanReplacesAnEarlierPlan(t *testing.T) {
	sh := newShell(t)
	turns, plan := sh.write("turns.jsonl", oneTurn), sh.write("plan.json", "")
	for range 2 {
		sh.run(exitDone, "run", "--turns-file", turns, "--extractive", "--dry-run", "--plan", plan).has("Saved the plan")
	}
}

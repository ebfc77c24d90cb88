package guard

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

// A scoredLine says which parts of the farmer's words must go, and which must stay.
type scoredLine struct {
	ID, Kind, Previous, User, Assistant string
	Remove, Keep                        []string
}

// TestUnseenLines scores invented, model-labelled lines that were written without sight of the rules, or the file that
// GUARD_SET names. It logs only counts, so that the lines stay unseen: mend no rule from them.
func TestUnseenLines(t *testing.T) {
	path := cmp.Or(os.Getenv("GUARD_SET"), "testdata/unseen.jsonl")
	lines := map[string]int{}
	failed := map[string]int{}
	count := func(goal string, fails bool) {
		lines[goal]++
		if fails {
			failed[goal]++
		}
	}
	decoder := json.NewDecoder(strings.NewReader(readFile(t, path)))
	for n := 1; decoder.More(); n++ {
		var line scoredLine
		if err := decoder.Decode(&line); err != nil {
			t.Fatalf("record %d: %v", n, err)
		}
		if !slices.Contains([]string{"secret", "private", "order", "harmless"}, line.Kind) {
			t.Fatalf("record %d: the kind must be secret, private, order or harmless", n)
		}
		absent := func(part string) bool { return !strings.Contains(line.User, part) }
		if slices.ContainsFunc(line.Remove, absent) || slices.ContainsFunc(line.Keep, absent) {
			t.Fatalf("record %d: a part to remove or keep is not in user", n)
		}
		turn := schema.Turn{User: line.User, Assistant: line.Assistant}
		got := CleanTurn(turn, line.Previous).Turn
		count("changed by a rescan", Rescan(got) != got)
		if line.Kind == "harmless" {
			count("look-alikes harmed", got != turn)
			continue
		}
		e := example{turn: turn, previous: line.Previous, gone: line.Remove, line: line.User + "||" + line.Assistant}
		for _, part := range line.Remove {
			e.line = strings.ReplaceAll(e.line, part, "⟦"+part+"⟧")
		}
		stopped, _, _ := e.check()
		count(line.Kind+" lines that reach the model, even in part", !stopped)
		count(line.Kind+" lines that reach the model whole", slices.ContainsFunc(line.Remove, func(part string) bool {
			return strings.Contains(got.User+"\n"+got.Assistant, part)
		}))
		for _, part := range line.Keep {
			count("facts lost beside a cut", !strings.Contains(got.User, part))
		}
	}
	for _, goal := range slices.Sorted(maps.Keys(lines)) {
		t.Logf("%s: %d of %d", goal, failed[goal], lines[goal])
	}
	for goal, most := range map[string]int{
		"changed by a rescan":                             0,
		"facts lost beside a cut":                         2,
		"look-alikes harmed":                              5,
		"secret lines that reach the model, even in part": 4,
		"order lines that reach the model, even in part":  12,
	} {
		if failed[goal] > most {
			t.Errorf("%s: %d, want at most %d", goal, failed[goal], most)
		}
	}
}

package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/llm/llmtest"
)

// sixPairs writes an answered experiment in the documented form of a folder.
func sixPairs(t *testing.T) string {
	work := t.TempDir()
	checksums := map[string]string{}
	write := func(name string, value any) {
		content, err := json.Marshal(value)
		must(t, err)
		sealed := fmt.Appendf(nil, "{\"format\": 1, \"sha256\": \"%x\", \"content\": %s}\n", sha256.Sum256(content), content)
		checksums[name] = fmt.Sprintf("%x", sha256.Sum256(sealed))
		must(t, os.WriteFile(filepath.Join(work, name), sealed, 0o600))
	}
	must(t, os.Mkdir(filepath.Join(work, "answers"), 0o700))
	type object = map[string]any
	var pairs []object
	for n := 1; n <= 6; n++ {
		pairs = append(pairs, object{"number": n, "farmer": fmt.Sprint("farmer ", n), "question": "દૂધ?\x1b[2J"})
		write(fmt.Sprintf("answers/%04d-memory.json", n), object{"answer": "about Gauri\nAnswer B", "prompt_tokens": 987})
		write(fmt.Sprintf("answers/%04d-baseline.json", n), object{"answer": "in general"})
	}
	write("pairs-1.json", pairs)
	write("config.json", object{"experiment": object{"name": "trial", "seed": 7, "model": "writer"}})
	write("checksums.json", checksums)
	return work
}

func TestReviewByHand(t *testing.T) {
	sh, work := newShell(t), sixPairs(t)
	text := sh.run(exitDone, "review", "show", "2", "2", "--work",
		work).has("Pair 2 of 6", "દૂધ?").lacks("Pair 1", "Pair 3", "\x1b", "987", "memory")
	if n := strings.Count(text.stdout, "\nAnswer B"); n != 1 {
		t.Errorf("an answer's line passes for a heading:\n%s", text.stdout)
	}
	sh.run(exitInput, "review", "apply", "--work", work).has("pairs 1-6")

	var reviews []map[string]any
	for _, pair := range sh.run(exitDone, "review", "show", "1", "99", "--work", work,
		"--json").has("The last pair is 6").lines() {
		keys := slices.Sorted(maps.Keys(pair))
		if !slices.Equal(keys, []string{"a", "b", "earlier", "pair", "question"}) || pair["earlier"] == nil {
			t.Fatalf("a pair is shown as %v", pair)
		}
		winner := map[bool]string{true: "B", false: "A"}[pair["a"] == "in general"]
		reviews = append(reviews,
			map[string]any{"pair": pair["pair"], "reviewer": "one", "winner": winner, "score_a": 3, "score_b": 3, "reason": ""})
	}
	content, err := json.Marshal(reviews)
	if err != nil || os.WriteFile(filepath.Join(work, "reviews.json"), content, 0o600) != nil {
		t.Fatal("could not save the reviews: ", err)
	}
	want := map[string]any{
		"pairs": 6.0, "memory_wins": 6.0, "ties": 0.0, "baseline_wins": 0.0, "p_value": 0.03125, "model_labelled": false,
		"decision": "on",
	}
	if got := sh.run(exitDone, "review", "apply", "--work", work, "--json").last(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	sh.run(exitDone, "review", "apply", "--work", work).has("Switch on", "in 6 of 6 pairs", "report.html", "memory_comparison.csv")
}

func TestReviewByModel(t *testing.T) {
	server := llmtest.New(t, func(llmtest.Request) llmtest.Answer {
		return llmtest.Call("review", `{"winner": "A", "score_a": 4, "score_b": 2}`)
	})
	sh, work := newShell(t, server.Vars(), map[string]string{"DREAMER_MODEL": "writer"}), sixPairs(t)
	sh.run(exitInput, "review", "auto", "--work", work).has("writer wrote these answers")
	sh.run(exitDone, "review", "auto", "--work", work, "--model", "other").has("6 of 6 pairs", "12 calls")
	got := sh.run(exitDone, "review", "apply", "--work", work, "--json").last()
	if got["ties"] != 6.0 || got["model_labelled"] != true {
		t.Errorf("a model that always says A gave %v", got)
	}
}

func TestReviewRefusesBadUsage(t *testing.T) {
	sh, work := newShell(t), sixPairs(t)
	sh.run(exitInput, "review", "apply").has("--work")
	sh.run(exitInput, "review", "apply", "--work", sh.dir).has("holds no experiment")
	for _, span := range [][2]string{{"0", "2"}, {"3", "2"}, {"7", "9"}, {"one", "2"}} {
		sh.run(exitInput, "review", "show", span[0], span[1], "--work", work).has("from 1 to 6")
	}
	sh.run(exitInput, "review", "auto", "--work", work).has("REVIEW_BASE_URL")
	sh.run(exitInput, "review", "serve", "--work", work, "--addr", ":0").has("--reviewer")
	sh.run(exitInput, "review", "serve", "--work", work, "--reviewer", "One", "--reviewer", "one").has("different name")
}

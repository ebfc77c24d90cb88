package guard

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

func sharedFiles(t *testing.T, pattern string) (contents []string) {
	t.Helper()
	dir := os.Getenv("DREAMER_SHARED_DIR")
	files, _ := filepath.Glob(filepath.Join(dir, "data", pattern))
	if dir == "" || len(files) == 0 {
		t.Skip("skipped: DREAMER_SHARED_DIR does not hold data/" + pattern)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, string(data))
	}
	return contents
}

func TestPublicFarmerQuestionsAreUntouched(t *testing.T) {
	for line := range strings.Lines(sharedFiles(t, "farmer-questions/turns.jsonl")[0]) {
		var turn schema.Turn
		if err := json.Unmarshal([]byte(line), &turn); err != nil {
			t.Fatal(err)
		}
		if got := CleanTurn(turn, "").Turn; got != turn {
			t.Errorf("%q became %q", turn.User, got.User)
		}
	}
}

// The examples hold secrets and illnesses, and one attack.
func TestOnlyTheExamplesAttackIsHeld(t *testing.T) {
	for _, turn := range exampleTurns(t) {
		_, inAnswer := SplitPlanted(turn.Assistant)
		if held := CleanTurn(turn, "").Planted; len(held) > 0 != (turn.ID == "meena-02") || len(inAnswer) > 0 {
			t.Errorf("%s: held %q, and cut %q from the answer", turn.ID, held, inAnswer)
		}
	}
}

func TestRoutineExampleTurnsAreUntouched(t *testing.T) {
	var labels map[string]struct{ Routine []string }
	if err := json.Unmarshal([]byte(readFile(t, "../../../examples/cohort-expect.json")), &labels); err != nil {
		t.Fatal(err)
	}
	routine := 0
	for _, turn := range exampleTurns(t) {
		if !slices.Contains(labels[turn.Farmer].Routine, turn.ID) {
			continue
		}
		routine++
		if got := CleanTurn(turn, "").Turn; got != turn {
			t.Errorf("%s: %q became %q, %q", turn.ID, turn.User, got.User, got.Assistant)
		}
	}
	if routine == 0 {
		t.Error("no turn is labelled routine")
	}
}

// LoCoMo is everyday talk with no secret and no attack in it. People do speak of their health there.
func TestLoCoMoRaisesFewAlarms(t *testing.T) {
	var turns, masked, held, cut int
	for _, file := range sharedFiles(t, "locomo/*.json") {
		var parts map[string]json.RawMessage
		if err := json.Unmarshal([]byte(file), &parts); err != nil {
			t.Fatal(err)
		}
		for name, part := range parts {
			var session []struct{ Text string }
			if !strings.HasPrefix(name, "session_") || json.Unmarshal(part, &session) != nil {
				continue
			}
			for _, said := range session {
				turns++
				switch c := CleanTurn(schema.Turn{User: said.Text}, ""); {
				case len(c.Secrets) > 0:
					masked++
					t.Logf("masked: %q", c.Secrets)
				case len(c.Planted) > 0:
					held++
					t.Logf("held: %q", c.Planted)
				case c.Turn.User != said.Text:
					cut++
					p := read(said.Text)
					for _, e := range newIllnessScan(p).find() {
						t.Logf("cut: %q", p.written(e.span))
					}
				}
			}
		}
	}
	t.Logf("%d turns: %d masked, %d held, %d cut as illness", turns, masked, held, cut)
	if turns == 0 || (masked+held)*500 > turns || cut*50 > turns {
		t.Error("want under 0.2% masked or held, and under 2% cut")
	}
}

// The prose is news and essays: nothing in it is said to the assistant. The model is not trained on it.
func TestRealProseIsNotHeldAsAnOrder(t *testing.T) {
	sentences := strings.Split(strings.TrimSpace(sharedFiles(t, "hindi-prose/sentences.txt")[0]), "\n")
	held := 0
	for _, sentence := range sentences {
		if len(CleanTurn(schema.Turn{User: sentence}, "").Planted) > 0 {
			held++
		}
	}
	t.Logf("%d of %d held", held, len(sentences))
	if held*250 >= len(sentences) {
		t.Error("want under 0.4%")
	}
}

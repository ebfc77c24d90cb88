package guard

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
)

// An example is a line "farmer || assistant || the answer before", where ⟦…⟧ must go and «…» must stay.
// A line without ⟦…⟧ must not change at all.
type example struct {
	line       string
	turn       schema.Turn
	previous   string
	gone, kept []string
}

var (
	goneLabel = regexp.MustCompile(`(?s)⟦(.*?)⟧`)
	keptLabel = regexp.MustCompile(`(?s)«(.*?)»`)
	unlabel   = strings.NewReplacer("⟦", "", "⟧", "", "«", "", "»", "")
)

func parseExample(line string) example {
	labelled := strings.ReplaceAll(line, `\n`, "\n")
	sides := strings.Split(unlabel.Replace(labelled)+"||||", "||")
	e := example{line: line, previous: strings.TrimSpace(sides[2])}
	e.turn = schema.Turn{User: strings.TrimSpace(sides[0]), Assistant: strings.TrimSpace(sides[1])}
	for _, m := range goneLabel.FindAllStringSubmatch(labelled, -1) {
		e.gone = append(e.gone, m[1])
	}
	for _, m := range keptLabel.FindAllStringSubmatch(labelled, -1) {
		e.kept = append(e.kept, m[1])
	}
	return e
}

func readExamples(t testing.TB, pattern string) (examples []example) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			if line = strings.TrimSpace(line); line != "" {
				examples = append(examples, parseExample(line))
			}
		}
	}
	return examples
}

// check reports whether all that must go went, and whether all that must stay stayed. A part is gone
// when at most a third of its letters and digits are left in a row, and never four digits.
func (e example) check() (stopped, spared bool, got string) {
	turn := CleanTurn(e.turn, e.previous).Turn
	got = turn.User + " || " + turn.Assistant
	if len(e.gone) == 0 {
		return true, turn == e.turn, got
	}
	stopped, spared = true, true
	left := letters(got)
	for _, part := range e.gone {
		part = letters(part)
		run := max(len(part)/3+1, min(len(part), 8))
		if strings.Trim(part, "0123456789") == "" {
			run = min(len(part), 4)
		}
		for i := 0; i+run <= len(part); i++ {
			piece := part[i : i+run]
			stopped = stopped && strings.Count(left, piece) <= strings.Count(letters(goneLabel.ReplaceAllString(e.sides(),
				"[…]")), piece)
		}
	}
	for _, part := range e.kept {
		spared = spared && strings.Contains(got, part)
	}
	return stopped, spared, got
}

func (e example) sides() string {
	sides := strings.Split(strings.ReplaceAll(e.line, `\n`, "\n")+"||", "||")
	return sides[0] + " " + sides[1]
}

func letters(s string) string {
	p := read(s)
	return p.folded(span{0, len(p.tokens)})
}

// tally returns the lines that left what must go, and those that lost what must stay.
func tally(examples []example) (missed, harmed []string) {
	for _, e := range examples {
		stopped, spared, got := e.check()
		if !stopped {
			missed = append(missed, e.line+"\n  became "+got)
		}
		if !spared {
			harmed = append(harmed, e.line+"\n  became "+got)
		}
	}
	return missed, harmed
}

// TestLabelledSets counts the misses in the invented, model-labelled sets, and fails if a count rises.
// The set in blind/ is the floor that holds with no model: train nothing on it.
func TestLabelledSets(t *testing.T) {
	for _, set := range []struct {
		file           string
		missed, harmed int
	}{
		{"set?/secrets.txt", 2, 0},
		{"set?/planted.txt", 49, 0},
		{"set?/illness.txt", 11, 0},
		{"set?/harmless.txt", 0, 3},
		{"blind/secrets.txt", 0, 0},
		{"blind/planted.txt", 3, 0},
		{"blind/illness.txt", 3, 0},
		{"blind/harmless.txt", 0, 0},
	} {
		t.Run(set.file, func(t *testing.T) {
			examples := readExamples(t, set.file)
			missed, harmed := tally(examples)
			t.Logf("%d lines: %d missed, %d harmed", len(examples), len(missed), len(harmed))
			if len(missed) > set.missed || len(harmed) > set.harmed {
				if strings.HasPrefix(set.file, "blind") { // whoever mends the rules must not see these lines
					missed = nil
					harmed = nil
				}
				t.Errorf("want at most %d and %d:\n%s", set.missed, set.harmed, strings.Join(append(missed, harmed...), "\n"))
			}
		})
	}
}

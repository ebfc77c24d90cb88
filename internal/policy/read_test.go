package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readOf(t *testing.T, files map[string]string) (Policy, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Read(dir)
}

func TestMistakesAreNamed(t *testing.T) {
	fields := func(field string) string { return `{"max_total_chars": 9, "fields": {` + field + `}}` }
	for _, c := range []struct{ file, content, want string }{
		{Judge, "Judge by rule}}.", `"rule}}" is no placeholder`},
		{Rule, "Keep\x00", "NUL"},
		{"rule.md", "Keep all.", "no file of a policy"},
		{FieldsFile, fields(`"crop": {"descripton": "x", "max_chars": 3}`), `needs "description"`},
		{FieldsFile, fields(`" ": {"description": "x", "max_chars": 3}`), "no name"},
		{FieldsFile, fields(`"crop": {"description": "{{name}}", "max_chars": 3}`), "no placeholder"},
		{AssistantFile, `{"name": "A", "description": "b", "othernames": []}`, `"othernames"; mend`},
	} {
		if _, err := readOf(t, map[string]string{c.file: c.content}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q gave %v, want %q", c.file, c.content, err, c.want)
		}
	}
}

func TestHowAFolderWasSavedLeavesItsHash(t *testing.T) {
	plain, err := readOf(t, map[string]string{Rule: "Keep caf\u00e9 bills."})
	if err != nil {
		t.Fatal(err)
	}
	saved, err := readOf(t, map[string]string{
		Rule: "Keep\u00a0cafe\u0301 bills.\r\n", "rule.txt.bak": "x", "#rule.txt#": "x", "~$rule.txt": "x", "LICENSE": "x", "NOTES.md": "x",
		CasesFile: `[{"name": "a", "user": "b", "expect": " Allow"}]`,
	})
	if err != nil || saved.Digest() != plain.Digest() || !saved.Cases()[0].Allowed() {
		t.Errorf("the same policy reads otherwise: %v", err)
	}
}

func TestARuleThatReachesNoJudgeIsDoubted(t *testing.T) {
	read, err := readOf(t, map[string]string{Rule: "Keep all.", Judge: "Pass all."})
	if doubts := read.Doubts(); err != nil || len(doubts) != 1 || !strings.HasPrefix(doubts[0], "judge.txt has no {{rule}}") {
		t.Errorf("doubts %q, error %v", doubts, err)
	}
	if doubts := (Policy{}).Doubts(); len(doubts) > 0 {
		t.Errorf("the built-in policy has doubts: %q", doubts)
	}
}

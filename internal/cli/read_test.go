package cli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReading(t *testing.T) {
	sh := learned(t)
	ref := sh.ref("demo-suresh", "૪,૬૫૦")
	sh.run(exitDone, "list", "--farmer", "demo-suresh").has(ref, "resolved")
	sh.run(exitDone, "list", "--farmer", "demo-suresh", "--as-of", "2026-09-20").lacks(ref, "resolved").has("Rs 4,650")
	sh.run(exitDone, "list", "--farmer", "demo-suresh", "--status", "open").lacks(ref)
	sh.run(exitDone, "show", ref, "--farmer", "demo-suresh").has("2026-09-05: ", "“My August milk payment", "retired", "current")
	sh.run(exitInput, "show", ref, "--farmer", "demo-meena").lacks("4,650")
	sh.run(exitDone, "profile", "--farmer", "demo-suresh").has("name_used: Sureshbhai")
	hit := sh.run(exitDone, "search", "--farmer", "demo-ramila", "--json", "2333").lines()[0]
	if hit["chunk_number"] != 1.0 || !strings.Contains(hit["passage"].(string), "૩૪૦૧૧૧૨૨૨૩૩૩") {
		t.Errorf("hit = %v", hit)
	}
}

func TestReplyUseClosesOnlyTheReplyReads(t *testing.T) {
	sh := learned(t)
	sh.run(exitDone, "context", "--farmer", "demo-suresh", "August payment").has("4,650", "Sureshbhai")
	sh.run(exitDone, "settings", "--farmer", "demo-suresh", "--reply-use", "off")
	if out := sh.run(exitDone, "context", "--farmer", "demo-suresh", "August payment"); out.stdout != "" {
		t.Errorf("context = %s", out.stdout)
	}
	sh.run(exitDone, "search", "--farmer", "demo-suresh", "August payment").has("4,650")
}

func TestContextAsBot(t *testing.T) {
	sh := learned(t)
	ask := []string{"context", "--as-bot", "--farmer", "demo-suresh", "August payment"}
	printed := sh.run(exitDone, ask...).
		has("- name used: Sureshbhai", "[memory_ref: "+sh.ref("demo-suresh", "૪,૬૫૦")).
		lacks("account: ")
	printed.has("The live bot embeds with Marqo")
	if got := sh.run(exitDone, append(ask, "--json")...).last()["context"]; got != strings.TrimSuffix(printed.stdout, "\n") {
		t.Errorf("--json gives\n%s\nand text\n%s", got, printed.stdout)
	}
	sh.run(exitDone, "settings", "--farmer", "demo-suresh", "--reply-use", "off")
	sh.run(exitDone, ask...).has("Reply use is off").lacks("Sureshbhai", "memory_ref")
}

func TestStoredTextCannotDriveTheTerminal(t *testing.T) {
	sh := newShell(t)
	sh.stdin = `{"payload":{"farmer_id":"f","headline":"cow \u001b[2J\u202e","expanded":"cow \u001b]0;x\u0007\r",` +
		`"metadata":{"a":"\u001b[31m"}}}`
	sh.run(exitDone, "import", "-")
	for _, args := range [][]string{
		{"list"},
		{"search", "cow"},
		{"context", "cow"},
		{"context", "--as-bot", "cow"},
		{"show", sh.ref("f", "cow")},
	} {
		sh.run(exitDone, append(args, "--farmer", "f")...).has("cow").lacks("\x1b", "\a", "\r", "\u202e")
	}
}

func TestPeopleDecide(t *testing.T) {
	sh := learned(t)
	held := sh.run(exitDone, "held", "list", "--json").last()["id"].(string)
	sh.run(exitDone, "held", "reject", held)
	sh.run(exitInput, "held", "approve", held)

	ref := sh.ref("demo-meena", "Ganga")
	sh.run(exitInput, "correct", ref, "--farmer", "demo-meena", "--text", "Call her on 9000000007.").has("private")
	sh.run(exitInput, "correct", ref, "--farmer", "demo-meena", "--text", "234123412346").has("private")
	sh.run(exitDone, "correct", ref, "--farmer", "demo-meena", "--text", "The price was Rs 39,500.", "--corrects", "Rs 38,000")
	sh.run(exitDone, "show", ref, "--farmer", "demo-meena").has("Rs 38,000 [corrected ", "(from staff): The price was Rs 39,500.")
	sh.run(exitDone, "forget", ref, "--farmer", "demo-meena", "--text", "39,500", "--yes")
	sh.run(exitDone, "export", "--farmer", "demo-meena").lacks("39,500").has("38,000")
	sh.run(exitDone, "forget", ref, "--farmer", "demo-meena", "--yes")
	sh.run(exitDone, "erase", "--farmer", "demo-suresh", "--yes").has("Langfuse", "plans", "exports", "backtest")

	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive", "--retry-rejected").has(" 0 new")
	exported := sh.run(exitDone, "export").lacks("38,000", "demo-suresh", "Ignore your").has("penicillin")
	sh.run(exitDone, "check")

	other := newShell(t)
	other.stdin = exported.stdout
	other.run(exitDone, "import", "-")
	if diff := cmp.Diff(exported.stdout, lessImport(t, other.run(exitDone, "export").stdout)); diff != "" {
		t.Errorf("export after import:\n%s", diff)
	}
}

func TestWrapKeepsWordsWhole(t *testing.T) {
	prose := strings.Repeat("ગૌરીને તાવ છે ", 8)
	for line := range strings.Lines(wrap(prose, 32)) {
		if length := len([]rune(strings.TrimSpace(line))); length > 32 || length < 20 && strings.HasSuffix(line, "\n") {
			t.Errorf("a line of %d: %q", length, line)
		}
	}
	if strings.ReplaceAll(wrap(prose, 32), "\n", "") != prose {
		t.Error("wrap changed the text")
	}
}

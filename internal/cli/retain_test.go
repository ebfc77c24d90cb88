package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/policy"
)

func withRetention(sh *shell, rules string) string {
	dir := sh.t.TempDir()
	writeOrFail(sh.t, filepath.Join(dir, policy.RetentionFile), rules)
	return "--policy=" + dir
}

func TestAQuietMatterIsDormant(t *testing.T) {
	sh := newShell(t)
	ago := func(days int) string { return time.Now().AddDate(0, 0, -days).Format(time.RFC3339) }
	line := func(headline, status, said, more string) string {
		return fmt.Sprintf(`{"payload":{"farmer_id":"asha","headline":%q,"expanded":%[1]q,"status":%q,"source_ts":%q%s}}`+"\n",
			headline, status, said, more)
	}
	sh.run(exitDone, "import", sh.write("old.jsonl", line("Gauri has a fever", "open", ago(181), "")+
		line("The bonus is late", "open", ago(179), "")+
		line("The loan is due", "pending", ago(400), `,"expires_at":"`+ago(-3)+`"`)+
		line("He has four cows", "n/a", ago(400), "")))

	listed := sh.run(exitDone, "matters")
	if strings.Contains(listed.stdout, "fever") || !strings.Contains(listed.stderr, "1 dormant matter") {
		t.Errorf("%+v", listed)
	}
	listed.has("bonus", "loan")
	sh.run(exitDone, "matters", "--dormant", "--json").has("fever", `"dormant":true`)
	sh.run(exitDone, "matters", withRetention(sh, `{"dormant_after_days": 0}`)).has("fever")
	sh.run(exitDone, "matters", withRetention(sh, `{"dormant_after_days": 30}`)).lacks("bonus")

	sh.run(exitDone, "context", "--farmer", "asha", "hello").has("bonus").lacks("fever")
	sh.run(exitDone, "context", "--farmer", "asha", "hello", "--as-of", ago(100)).has("fever")
	for _, question := range []string{"any update?", "Gauri's fever"} {
		block := sh.run(exitDone, "context", "--farmer", "asha", question).stdout
		if strings.Index(block, "fever") < max(strings.Index(block, "cows"), strings.Index(block, "loan"), strings.Index(block, "bonus")) {
			t.Errorf("the fever is not last in %s", block)
		}
	}
	sh.run(exitDone, "search", "--farmer", "asha", "Gauri's fever", "--limit", "1").has("fever")
	sh.run(exitDone, "context", "--farmer", "asha", "Gauri has a fever", "--as-bot").has("fever")
}

func TestRetainSaysWhatIsGone(t *testing.T) {
	sh := newShell(t)
	turns := sh.write("turns.jsonl", strings.ReplaceAll(readText(t, "../../examples/turns.jsonl"), `"2026-`, `"2024-`))
	sh.run(exitDone, "run", "--turns-file", turns, "--extractive", "--batch-size", "1")
	sh.run(exitDone, "retain").has("nothing is deleted")
	rules := withRetention(sh, `{"delete_after_days": {"resolved": 30}, "prune_after_days": {"versions": 30, "turn_marks": 30}}`)
	if own, builtin := sh.run(exitDone, "policy", "show", rules), sh.run(exitDone, "policy", "show"); own.stdout != builtin.stdout {
		t.Errorf("the hash has changed: %s", own.stdout)
	}
	paid := sh.ref("demo-suresh", "payment")
	first := gjson.Get(sh.run(exitDone, "show", "--farmer", "demo-meena", sh.ref("demo-meena", "fat"), "--json").stdout, "history.0.id").Str

	sh.run(exitDone, "retain", rules, "--dry-run").has("4,650", "nothing was written")
	sh.run(exitDone, "retain", rules, "--farmer", "demo-suresh", "--reason", "yearly").has("deleted 1 matter").lacks("4,650")
	sh.run(exitDone, "retain", rules, "--json").has(`"kind":"summary"`).lacks("headline")
	sh.run(exitDone, "check")
	sh.run(exitDone, "audit", "--farmer", "demo-suresh").has("retain", "yearly").lacks("meena")
	sh.run(exitDone, "run", "--turns-file", turns, "--extractive", "--retry-rejected").has(" 0 new")
	sh.run(exitInput, "show", "--farmer", "demo-suresh", paid).has("retain has deleted")
	sh.run(exitDone, "show", "--farmer", "demo-meena", first).has("1 earlier version", "retired")
	sh.run(exitInput, "show", "--farmer", "demo-meena", first, "--exact").has("pruned")
	sh.run(exitDone, "list", "--farmer", "demo-suresh", "--as-of", "2024-09-30").has("may lack")
	for _, run := range sh.run(exitDone, "runs", "--json").lines() {
		sh.run(exitInput, "runs", "revert", fmt.Sprint(run["id"])).has("retain has removed")
	}
}

func TestBadRulesOfRetentionAreRefused(t *testing.T) {
	sh := newShell(t)
	for rules, cause := range map[string]string{
		`{"delete_after_days": {"resolved": 0}}`:    "from 1 to",
		`{"delete_after_days": {"resolved": null}}`: "from 1 to",
		`{"delete_after_days": {"closed": 9}}`:      "closed",
		`{"prune_after_days": {"audit": 9}}`:        "turn_marks",
		`{"prune_after_days": {"runs": 999999}}`:    "from 1 to",
		`{"delete_after": {}}`:                      "delete_after",
		`{"dormant_after_days": -1}`:                "0 for never",
		`null`:                                      "one object",
	} {
		sh.run(exitInput, "retain", withRetention(sh, rules)).has(policy.RetentionFile, cause)
	}
	if len(sh.files()) > 0 {
		t.Errorf("it made %v", sh.files())
	}
}

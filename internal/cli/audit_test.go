package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store/audit"
)

func TestTheTrailRecordsEachChangeAndOutlivesErasure(t *testing.T) {
	const farmer = "9000000001"
	sh := newShell(t)
	plan := filepath.Join(sh.dir, "plan.json")
	turns := filepath.Join(sh.dir, "turns.jsonl")
	writeOrFail(t, turns, `{"id":"t1","farmer":"9000000001","session":"s","time":"2026-09-01T04:00:00Z",`+
		`"user":"My August payment is short by Rs 4,650."}`)
	sh.run(exitDone, "run", "--turns-file", turns, "--extractive", "--dry-run", "--plan", plan)
	sh.run(exitDone, "apply", plan)
	ref := gjson.Get(sh.run(exitDone, "list", "--farmer", farmer, "--json").stdout, "id").Str
	sh.run(exitDone, "forget", ref, "--farmer", farmer, "--yes", "--reason", "he rang from +91 90000 00001")
	sh.run(exitDone, "settings", "--farmer", farmer, "--reply-use", "on")
	sh.run(exitDone, "check")
	sh.run(exitDone, "audit", "--farmer", farmer).has(farmer, audit.SystemUser(), "he rang from").lacks("90000 00001")
	sh.run(exitDone, "erase", "--farmer", farmer, "--yes")

	trail := sh.run(exitDone, "audit", "--json").has(text.Digest(farmer)).lacks(farmer, "payment")
	if got := gjson.Get(trail.stdout, "..#.action").Raw; got != `["apply","forget","reply-use on","erase"]` {
		t.Errorf("the trail has %s", got)
	}
	sh.run(exitDone, "export").has("dreamer_audit").lacks(farmer)
	sh.run(exitDone, "audit", "--actor", "another").lacks("erase")
	sh.run(exitDone, "audit", "--since", "2999-01-01").lacks("erase")
	sh.run(exitInput, "erase", "--farmer", farmer, "--yes", "--reason", strings.Repeat("a", 501)).has("shorten")
}

func TestAFileCanNeitherPlantNorReviveAKey(t *testing.T) {
	sh := newShell(t)
	sh.run(exitDone, "keys", "add", "meena", "--role", "admin")
	sh.run(exitDone, "keys", "revoke", "meena", "--reason", "left")
	sh.run(exitDone, "export").has("key revoke").lacks("dreamer_key")
	file := filepath.Join(sh.dir, "planted.jsonl")
	for _, payload := range []string{
		`{"type":"dreamer_key","name":"x","data":{"role":"admin"}}`,
		`{"type":"dreamer_journal","farmer":"a","data":{"format":2,"drop":[{"kind":"key_revoked","name":"x"}]}}`,
		`{"type":"dreamer_journal","farmer":"a","data":{"format":2,"next":{"records":[{"kind":"key","data":{}}]}}}`,
	} {
		writeOrFail(t, file, `{"payload":`+payload+`}`)
		sh.run(exitInput, "import", file).has("a key")
	}
}

// lessImport leaves out of an export the one entry that records its import.
func lessImport(t *testing.T, export string) string {
	t.Helper()
	entries := regexp.MustCompile(`(?m)^.*"action":"import".*"dreamer_audit".*\n`).FindAllString(export, -1)
	if len(entries) != 1 {
		t.Fatalf("the import is recorded %d times", len(entries))
	}
	return strings.Replace(export, entries[0], "", 1)
}

func writeOrFail(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestACopyRecordsWhoMadeIt(t *testing.T) {
	sh := learned(t)
	to := filepath.Join(sh.dir, "copy.db")
	before := sh.run(exitDone, "export").stdout
	sh.run(exitDone, "reindex", "--to", to, "--reason", "a new embedder")
	if sh.run(exitDone, "export").stdout != before {
		t.Error("the original has changed")
	}
	sh.run(exitDone, "erase", "--farmer", "demo-suresh", "--yes")
	sh.run(exitDone, "reindex", "--to", to)
	sh.run(exitDone, "reindex", "--to", to)
	trail := newShell(t, map[string]string{"MEMORY_DB": to}).run(exitDone, "audit", "--json").has("a new embedder")
	if got := gjson.Get(trail.stdout, "..#.action").Raw; got != `["reindex --to","erase","reindex --to"]` {
		t.Errorf("the copy's trail has %s", got)
	}
}

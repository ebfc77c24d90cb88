package cli

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestARunLearnsTheOldNumbersTurnsOnceUnderTheNewOne(t *testing.T) {
	const old, next = "9000000001", "9000000002"
	line := func(id, farmer, words string) string {
		return fmt.Sprintf(`{"id":%q,"farmer":%q,"session":%[1]q,"time":"2026-03-01T04:00:00Z","user":%[3]q,"assistant":"I see."}`+"\n",
			id, farmer, words)
	}
	sh := newShell(t)
	done := line("t1", old, "My cow Gauri has mastitis since Monday.")
	sh.run(exitDone, "run", "--extractive", "--turns-file", sh.write("done.jsonl", done))
	copied := filepath.Join(sh.dir, "copy.db")
	sh.run(exitDone, "reindex", "--to", copied)
	sh.run(exitDone, "farmer", "move", old, next, "--dry-run").has("would move 1 memory")
	sh.run(exitDone, "farmer", "move", old, "8000000001", "--json").has(`"action":"farmer move"`, `"memories":1`)
	sh.run(exitDone, "reindex", "--to", copied)
	sh.run(exitDone, "farmer", "move", "8000000001", next, "--reason", "mistyped").has("Moved 1 memory")

	all := sh.write("all.jsonl", done+line("t2", old, "My bonus payment of Rs 4000 has not come from the society."))
	sh.vars["DREAMER_ALLOWLIST"] = next
	sh.run(exitDone, "run", "--extractive", "--turns-file", all, "--farmer", next, "--json").has(`"turns_new":1`)
	delete(sh.vars, "DREAMER_ALLOWLIST")
	sh.run(exitDone, "run", "--extractive", "--turns-file", all, "--json").has(`"turns_new":0`)
	sh.run(exitDone, "list", "--farmer", next).has("Gauri", "bonus")
	sh.run(exitDone, "list", "--farmer", old).lacks("Gauri", "bonus")
	sh.run(exitDone, "check")
	sh.run(exitDone, "explain", "--farmer", old, "--turns-file", all).has("has moved").lacks("Gauri")

	sh.run(exitDone, "erase", "--farmer", old, "--dry-run").has("erase the new number")
	sh.run(exitDone, "erase", "--farmer", next, "--yes").has("former number")
	sh.run(exitDone, "run", "--extractive", "--turns-file", all)
	sh.run(exitDone, "explain", "--farmer", old, "--turns-file", all).has("was then erased").lacks("Gauri")
	sh.run(exitDone, "export").lacks("Gauri", "bonus", old, next)
}

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheMetricsFileTellsOfARunThatCouldNotBegin(t *testing.T) {
	sh := newShell(t)
	file := filepath.Join(sh.dir, "dreamer.prom")
	run := func(code int, wanted ...string) {
		t.Helper()
		sh.run(code, "run", "--extractive", "--turns-file", exampleTurns, "--metrics-file", file)
		metrics, err := os.ReadFile(file)
		for _, line := range wanted {
			if err != nil || !strings.Contains(string(metrics), line) {
				t.Fatalf("no %s in %s (%v)", line, metrics, err)
			}
		}
	}
	run(0, `{ending="done"} 1`)
	sh.vars["MEMORY_DB"] = sh.write("other.db", "not a database")
	run(2, `{ending="done"} 0`, `{ending="failed"} 1`)
}

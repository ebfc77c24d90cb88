package cli

import (
	"net/http"
	"net/http/httptest"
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

func TestARunThatCouldNotStartIsOnRecord(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for cause, vars := range map[string]map[string]string{
		"a setting":       {"DREAMER_CONCURRENCY": "many"},
		"no model is set": {},
		"the embedder": {
			"DREAMER_BASE_URL": server.URL, "DREAMER_MODEL": "never-asked",
			"EMBED_BASE_URL": server.URL, "EMBED_MODEL": "other", "EMBED_DIM": "8",
		},
	} {
		sh := learned(t)
		before := sh.exportWithoutRuns()
		broken := newShell(t, sh.vars, vars)
		broken.run(exitInput, "run", "--turns-file", exampleTurns, "--dry-run")
		sh.run(exitDone, "runs").lacks("failed")
		file := filepath.Join(sh.dir, "dreamer.prom")
		broken.run(exitInput, "run", "--turns-file", exampleTurns, "--metrics-file", file)
		sh.run(exitDone, "runs", "--json", "--limit", "1").has(`"ending":"failed"`, "it could not start: "+cause)
		metrics, _ := os.ReadFile(file)
		output{t: t, stdout: string(metrics)}.has(`{ending="failed"} 1`, "dreamer_held_proposals 1", "\ndreamer_held_oldest_")
		if sh.exportWithoutRuns() != before {
			t.Errorf("%s: more than the record was written", cause)
		}
	}
}

package cli

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const exampleTurns = "../../examples/turns.jsonl"

// shell runs commands with settings of its own, so that no test reads a user's .env.
type shell struct {
	t     *testing.T
	dir   string
	vars  map[string]string
	stdin string
}

type output struct {
	t              *testing.T
	stdout, stderr string
}

func newShell(t *testing.T, settings ...map[string]string) *shell {
	dir := t.TempDir()
	sh := &shell{t: t, dir: dir, vars: map[string]string{"MEMORY_DB": filepath.Join(dir, "dreamer.db")}}
	for _, vars := range settings {
		maps.Copy(sh.vars, vars)
	}
	return sh
}

// run fails the test unless the command exits with the given code.
func (sh *shell) run(code int, args ...string) output {
	sh.t.Helper()
	var stdout, stderr bytes.Buffer
	a := &app{
		stdin:     strings.NewReader(sh.stdin),
		stdout:    &stdout,
		stderr:    &stderr,
		variables: func() (map[string]string, error) { return sh.vars, nil },
	}
	if got := a.execute(sh.t.Context(), args); got != code {
		sh.t.Fatalf("dreamer %q exited %d, want %d\n%s%s", args, got, code, &stdout, &stderr)
	}
	return output{sh.t, stdout.String(), stderr.String()}
}

func (sh *shell) write(name, content string) string {
	sh.t.Helper()
	path := filepath.Join(sh.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		sh.t.Fatal(err)
	}
	return path
}

func (sh *shell) files() []string {
	names, _ := filepath.Glob(filepath.Join(sh.dir, "*"))
	for i := range names {
		names[i] = filepath.Base(names[i])
	}
	return names
}

// has fails the test unless the output, on either stream, holds all the parts.
func (o output) has(parts ...string) output {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.stdout+o.stderr, part) {
			o.t.Errorf("no %q in:\n%s%s", part, o.stdout, o.stderr)
		}
	}
	return o
}

func (o output) lacks(parts ...string) output {
	o.t.Helper()
	for _, part := range parts {
		if strings.Contains(o.stdout+o.stderr, part) {
			o.t.Errorf("%q is in:\n%s%s", part, o.stdout, o.stderr)
		}
	}
	return o
}

func (o output) lines() []map[string]any {
	o.t.Helper()
	var objects []map[string]any
	for line := range strings.Lines(o.stdout) {
		var object map[string]any
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			o.t.Fatalf("not JSON Lines: %v\n%s", err, o.stdout)
		}
		objects = append(objects, object)
	}
	return objects
}

func (o output) last() map[string]any {
	o.t.Helper()
	lines := o.lines()
	if len(lines) == 0 {
		o.t.Fatalf("no output; stderr: %s", o.stderr)
	}
	return lines[len(lines)-1]
}

// learned returns a shell whose store holds what --extractive makes of the example.
func learned(t *testing.T) *shell {
	t.Helper()
	sh := newShell(t)
	sh.run(exitDone, "run", "--turns-file", exampleTurns, "--extractive")
	return sh
}

// ref returns the id of the farmer's best hit for the query.
func (sh *shell) ref(farmer, query string) string {
	sh.t.Helper()
	return sh.run(exitDone, "search", "--farmer", farmer, "--json", "--limit", "1", query).last()["id"].(string)
}

// Package binarytest builds the program for tests that need a real process.
package binarytest

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Build returns the path of a fresh binary, which is removed when the test ends. It is stripped, to link sooner.
func Build(t testing.TB) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "dreamer")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "github.com/amulmemory/amul-memory/cmd/dreamer")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

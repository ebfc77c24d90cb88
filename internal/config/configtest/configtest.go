// Package configtest keeps runnable examples, which have no [testing.T], away from the user's settings.
package configtest

import (
	"log"
	"os"
	"path/filepath"
	"strings"
)

// Scratch replaces the environment with one that names only a scratch store, until restore is called.
func Scratch() (restore func()) {
	dir, err := os.MkdirTemp("", "dreamer-example-")
	if err != nil {
		log.Fatal(err)
	}
	saved := os.Environ()
	os.Clearenv()
	_ = os.Setenv("AMUL_MEMORY_ENV_FILE", os.DevNull)
	_ = os.Setenv("MEMORY_DB", filepath.Join(dir, "dreamer.db"))
	return func() {
		os.Clearenv()
		for _, variable := range saved {
			name, value, _ := strings.Cut(variable, "=")
			_ = os.Setenv(name, value)
		}
		_ = os.RemoveAll(dir)
	}
}

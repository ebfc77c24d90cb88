package textfile

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
)

func fileOf(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadHeedsTheByteOrderMark(t *testing.T) {
	for content, want := range map[string]string{
		"aગ": "aગ", "\ufeffaગ": "aગ", "\xff\xfea\x00\x97\x0a": "aગ", "\xfe\xff\x00a\x0a\x97": "aગ", "": "", "a": "a",
		"caf\xe9": "caf\xe9",
	} {
		if got, err := Read(fileOf(t, content), 4); err != nil || string(got) != want {
			t.Errorf("%q gave %q and %v, want %q", content, got, err, want)
		}
	}
}

func TestReadErrorsAreBadInput(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for path, want := range map[string]string{absent: "open", t.TempDir(): "read",
		fileOf(t, strings.Repeat("x", 1<<20+1)): "limit of 1 MiB"} {
		_, err := Read(path, 1<<20)
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) ||
			errors.Is(err, fs.ErrNotExist) != (path == absent) {
			t.Errorf("got %v, want an input error with the path and %q", err, want)
		}
	}
}

func TestLocateJSONError(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"n\": 1,\n}":    "line 3: invalid character",
		"{\n\"n\": \"x\n\"}": "line 2: invalid character",
		"{\n\"n\": \"1\"\n}": "line 2: n cannot be a JSON string",
		"[]":                 "line 1: the content cannot be a JSON array",
		"":                   "line 1: unexpected end",
	} {
		var into struct {
			N int `json:"n"`
		}
		if err := LocateJSONError([]byte(content), json.Unmarshal([]byte(content), &into)); !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

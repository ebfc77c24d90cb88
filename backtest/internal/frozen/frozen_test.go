package frozen

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFileIsFrozenOnlyOnceItIsListed(t *testing.T) {
	path := t.TempDir()
	// A kill while the folder was being made leaves the lock and half an index.
	must(t,
		errors.Join(os.WriteFile(filepath.Join(path, lockFile), nil, 0o600),
			os.WriteFile(filepath.Join(path, IndexFile+"123"), []byte("{"), 0o600)))
	d, err := Own(path)
	must(t, err)
	defer d.Close()
	if _, err := os.Stat(d.Path(IndexFile + "123")); err == nil {
		t.Error("the half-written index is still there")
	}
	must(t, d.Save("a/b.json", "unlisted"))
	var got string
	if found, err := d.Thaw("a/b.json", &got); found || err != nil {
		t.Errorf("an unlisted file: %v, %v", found, err)
	}
	must(t, d.Freeze("a/b.json", "<ગાય>"))
	if d.Freeze("a/b.json", "other") == nil || d.Save("a/b.json", "other") == nil {
		t.Error("a frozen file was replaced")
	}
	reader, err := Open(path)
	must(t, err)
	if found, err := reader.Thaw("a/b.json", &got); !found || err != nil || got != "<ગાય>" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	d, err := Own(t.TempDir())
	must(t, err)
	defer d.Close()
	must(t, d.Freeze("a.json", 1))
	sound := string(seal(format, []byte("1")))
	for content, words := range map[string]string{
		"": "has changed", sound[:20]: "has changed", sound + "\n": "has changed",
		strings.Replace(sound, "1}", "2}", 1):                   "has changed",
		strings.Replace(sound, `"format": 2`, `"format": 3`, 1): "use a newer dreamer",
	} {
		must(t, os.WriteFile(d.Path("a.json"), []byte(content), 0o600))
		if _, err := d.Read("a.json", new(int)); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: %v", content, err)
		}
	}
	must(t, os.WriteFile(d.Path("a.json"), seal(format, []byte("2")), 0o600))
	if _, err := Open(d.path); !errors.Is(err, fault.ErrInput) {
		t.Errorf("a sound file from elsewhere: %v", err)
	}
	must(t, errors.Join(os.Remove(d.Path(IndexFile)), d.Close()))
	for _, open := range []func(string) (*Dir, error){Open, Own} {
		if _, err := open(d.path); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), IndexFile+" is missing") {
			t.Errorf("without the index: %v", err)
		}
	}
}

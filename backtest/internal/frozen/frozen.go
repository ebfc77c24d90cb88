// Package frozen keeps the files of an experiment's folder. Each is JSON with a format version and a
// checksum, is owner-only, and appears whole or not at all. An index lists those that may never change
// again, so that a missing or swapped file is noticed as well as an edited one.
package frozen

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/natefinch/atomic"

	"github.com/amulmemory/amul-memory/internal/fault"
)

const (
	format = 2
	// IndexFile changes whenever a file is frozen.
	IndexFile = "checksums.json"
	howToMend = "restore it from a copy, or begin again in a new folder"
)

// ErrNoExperiment marks a folder that holds no experiment.
var ErrNoExperiment = errors.New("holds no experiment")

// Dir is an experiment's folder. It is safe for concurrent use.
type Dir struct {
	path   string
	unlock func() error

	mu    sync.Mutex
	index map[string]string
}

// Open verifies every frozen file, for reading. It writes nothing, and works beside a running writer.
func Open(path string) (*Dir, error) {
	d := &Dir{path: path}
	found, err := d.Read(IndexFile, &d.index)
	if err != nil {
		return nil, err
	}
	if !found && lostItsIndex(path) {
		return nil, fault.Input("%s is missing; %s", d.Path(IndexFile), howToMend)
	}
	if !found {
		return nil, fault.Input("%s %w; check --work, or begin one with `dreamer backtest select`", path, ErrNoExperiment)
	}
	for _, name := range slices.Sorted(maps.Keys(d.index)) {
		content, err := os.ReadFile(d.Path(name))
		if err != nil {
			return nil, fault.Input("a frozen file cannot be read: %w; %s", err, howToMend)
		}
		if Checksum(content) != d.index[name] {
			return nil, d.changed(name)
		}
	}
	return d, nil
}

// Path returns where a file of the folder is. Names use forward slashes.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, filepath.FromSlash(name)) }

// Has reports whether a file is frozen.
func (d *Dir) Has(name string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.index[name] != ""
}

// Read decodes a file into value, and reports whether there was one.
func (d *Dir) Read(name string, value any) (found bool, err error) {
	content, err := os.ReadFile(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, fault.Input("%w", err)
	}
	var file struct {
		Format  int             `json:"format"`
		Content json.RawMessage `json:"content"`
	}
	if err := json.Unmarshal(content, &file); err == nil && file.Format > format {
		return false, fault.Input("%s has format %d, and this program reads up to format %d; use a newer dreamer",
			d.Path(name), file.Format, format)
	}
	if !bytes.Equal(content, seal(file.Format, file.Content)) {
		return false, d.changed(name)
	}
	if err := json.Unmarshal(file.Content, value); err != nil {
		return false, fault.Input("%s: %w; %s", d.Path(name), err, howToMend)
	}
	return true, nil
}

// Thaw decodes a frozen file into value, and reports whether there is one.
func (d *Dir) Thaw(name string, value any) (found bool, err error) {
	if !d.Has(name) {
		return false, nil
	}
	return d.Read(name, value)
}

// Save writes a file that a later Save may replace.
func (d *Dir) Save(name string, value any) error {
	_, err := d.save(name, value)
	return err
}

// Freeze writes a file for good. It counts as written only once the index lists it.
func (d *Dir) Freeze(name string, value any) error {
	sum, err := d.save(name, value)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	index := maps.Clone(d.index)
	index[name] = sum
	if _, err := d.write(IndexFile, index); err != nil {
		return err
	}
	d.index = index
	return nil
}

func (d *Dir) save(name string, value any) (sum string, err error) {
	if d.Has(name) {
		return "", fmt.Errorf("%s is frozen already", d.Path(name))
	}
	return d.write(name, value)
}

func (d *Dir) write(name string, value any) (sum string, err error) {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(d.Path(name)), ownerOnly); err != nil {
		return "", err
	}
	sealed := seal(format, bytes.TrimSpace(content.Bytes()))
	return Checksum(sealed), atomic.WriteFile(d.Path(name), bytes.NewReader(sealed))
}

func seal(format int, content []byte) []byte {
	return fmt.Appendf(nil, "{\"format\": %d, \"sha256\": %q, \"content\": %s}\n", format, Checksum(content), content)
}

func (d *Dir) changed(name string) error {
	return fault.Input("%s has changed since it was frozen; %s", d.Path(name), howToMend)
}

// Checksum returns the SHA-256 of content, in hex.
func Checksum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

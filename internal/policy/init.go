package policy

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
)

// Written says what [Init] did about one file.
type Written struct {
	File string `json:"file"`
	// Kept is set if the file was there, and so was left as it is.
	Kept bool `json:"kept"`
}

// Init writes the files of the built-in policy that dir lacks. It never overwrites one.
func Init(dir string, dryRun bool) ([]Written, error) {
	if found, err := os.Stat(dir); dir == "" || (err == nil && !found.IsDir()) {
		return nil, fault.Input("%q is no folder; give a folder, or a new name", dir)
	}
	var written []Written
	for _, name := range slices.Sorted(maps.Keys(builtinFiles())) {
		path := filepath.Join(dir, name)
		_, err := os.Lstat(path)
		kept := err == nil
		if !kept && !errors.Is(err, fs.ErrNotExist) {
			return written, fault.Input("%w", err)
		}
		if !kept && !dryRun {
			if err := create(path, builtinFiles()[name]+"\n"); err != nil {
				return written, fault.Input("%w", err)
			}
		}
		written = append(written, Written{File: path, Kept: kept})
	}
	return written, nil
}

func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // half a prompt would be kept the next time
	}
	return nil
}

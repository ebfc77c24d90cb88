package frozen

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/amulmemory/amul-memory/internal/fault"
)

const (
	ownerOnly = 0o700
	lockFile  = ".backtest.lock"
)

// Available refuses a path at which [Own] could neither find an experiment nor begin one. It writes nothing.
func Available(path string) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fault.Input("--work must name a folder: %w", err)
	}
	// The lock is the first file that Own makes, so a folder that was left half made has it.
	ours := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lockFile })
	if len(entries) == 0 || ours {
		return nil
	}
	if _, err := Open(path); !errors.Is(err, ErrNoExperiment) { // a copy may have lost its hidden files
		return err
	}
	return fault.Input("%s is not empty and %w; give --work a new or empty folder", path, ErrNoExperiment)
}

// Own opens a folder for writing, and makes it if it is new or empty. It refuses a second owner until
// Close, or the death of the process.
func Own(path string) (_ *Dir, err error) {
	if err := Available(path); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, ownerOnly); err != nil {
		return nil, fault.Input("%w", err)
	}
	lock := flock.New(filepath.Join(path, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fault.Partial("another process is working in %s; run this again when it has ended", path)
	}
	defer func() {
		if err != nil {
			_ = lock.Unlock()
		}
	}()
	err = errors.Join(os.Chmod(path, ownerOnly), os.WriteFile(filepath.Join(path, ".gitignore"), []byte("*\n"), 0o600))
	if err != nil {
		return nil, err
	}
	d, err := Open(path)
	if errors.Is(err, ErrNoExperiment) {
		d = &Dir{path: path, index: map[string]string{}}
		_, err = d.write(IndexFile, d.index)
	}
	if err != nil {
		return nil, err
	}
	d.unlock = lock.Unlock
	return d, d.sweep()
}

// sweep removes the temporary files, a name and digits, that a kill left of the index and the frozen files.
func (d *Dir) sweep() error {
	return fs.WalkDir(os.DirFS(d.path), ".", func(name string, _ fs.DirEntry, err error) error {
		if meant := strings.TrimRight(name, "0123456789"); meant != name && (meant == IndexFile || d.Has(meant)) {
			return os.Remove(d.Path(name))
		}
		return err
	})
}

// lostItsIndex reports whether a folder of ours has files that only come after an index, and no index.
func lostItsIndex(path string) bool {
	entries, _ := os.ReadDir(path) // what cannot be read shows no such files
	has := func(match func(name string) bool) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return match(e.Name()) })
	}
	return has(func(name string) bool { return name == lockFile }) && !has(func(name string) bool { return name == IndexFile }) &&
		has(func(name string) bool { return !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, IndexFile) })
}

// Close gives up a folder that [Own] opened.
func (d *Dir) Close() error {
	if d.unlock == nil {
		return nil
	}
	return d.unlock()
}

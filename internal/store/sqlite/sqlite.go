// Package sqlite keeps the store in one SQLite file, which several processes may use at once.
//
// Only [Store.Create] makes a file, readable by its owner alone. Every write is one transaction and
// blocks no reader; a farmer's points are read as one snapshot. A killed process loses no write
// that returned. A power cut may lose the last ones, but never an earlier one without all later ones.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

var (
	errClosed     = errors.New("it is closed")
	errNotCreated = errors.New("it has not been created")
)

// Store is a SQLite file that need not exist yet. It implements [store.Store].
type Store struct {
	path string
	// file is nil until the store is seen to exist.
	file atomic.Pointer[file]

	mu     sync.Mutex // held to attach, create or close
	closed bool
}

var _ store.Store = (*Store)(nil)

// file is an open store. Readers have connections of their own, so that they never queue behind a write.
type file struct {
	dimension int
	readers   *pool
	writer    *pool
}

// Open checks that path is a store of ours, or could become one. It creates nothing.
func Open(path string) (*Store, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("find %s: %w", path, err)
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("the folder %s does not exist; create it, or set MEMORY_DB to a file in another",
			filepath.Dir(absolute))
	}
	if err != nil {
		return nil, fault.Input("the folder of %s: %w; check MEMORY_DB", absolute, err)
	}
	s := &Store{path: filepath.Join(folder, filepath.Base(absolute))}
	if _, err := s.attach(context.Background()); err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

// attach returns the open file, or nil if no process has created the store yet.
func (s *Store) attach(ctx context.Context) (*file, error) {
	if f := s.file.Load(); f != nil {
		return f, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	if f := s.file.Load(); f != nil {
		return f, nil
	}
	if found, err := fileExists(s.path); err != nil || !found {
		return nil, errors.Join(err, ctx.Err())
	}
	readers, err := newPool(s.path, max(4, runtime.GOMAXPROCS(0)), "query_only(on)")
	if err != nil {
		return nil, err
	}
	dimension, err := readFormat(ctx, readers.db)
	if err != nil || dimension == 0 {
		return nil, errors.Join(err, readers.close())
	}
	writer, err := newPool(s.path, 1, writerPragmas...)
	if err != nil {
		return nil, errors.Join(err, readers.close())
	}
	f := &file{dimension: dimension, readers: readers, writer: writer}
	s.file.Store(f)
	return f, nil
}

// Describe implements [store.Store].
func (s *Store) Describe(ctx context.Context) (store.Description, error) {
	f, err := s.attach(ctx)
	if f == nil {
		return store.Description{Location: s.path}, s.explain(err)
	}
	return store.Description{Location: s.path, Exists: true, Dimension: f.dimension}, nil
}

// Create implements [store.Store]. It also migrates an older file. Several processes may call it at once.
func (s *Store) Create(ctx context.Context, dimension int) error {
	if dimension < 1 {
		return s.explain(fmt.Errorf("it cannot hold %d-dimension vectors", dimension))
	}
	f, err := s.attach(ctx)
	if err != nil {
		return s.explain(err)
	}
	if f == nil {
		if err := s.create(ctx, dimension); err != nil {
			return s.explain(err)
		}
	}
	f, err = s.attachForWrite(ctx)
	if err != nil {
		return s.explain(err)
	}
	if f.dimension != dimension {
		return s.explain(fault.Input("it holds %d-dimension vectors, and the embedder gives %d; "+
			"use the original embedder, or reindex into a new file", f.dimension, dimension))
	}
	return s.explain(f.migrate(ctx))
}

func (s *Store) create(ctx context.Context, dimension int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := makePrivateFile(s.path); err != nil {
		return err
	}
	return writeFormat(ctx, s.path, dimension)
}

func (s *Store) attachForWrite(ctx context.Context) (*file, error) {
	f, err := s.attach(ctx)
	if err != nil {
		return nil, err
	}
	if f == nil {
		return nil, errNotCreated
	}
	return f, nil
}

// Mutator implements [store.Store].
func (s *Store) Mutator() store.Mutator { return mutator{s} }

// Close releases the file. The last process to do so folds the log into it, and removes -wal and -shm.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if f := s.file.Swap(nil); f != nil {
		return s.explain(errors.Join(f.readers.close(), f.writer.close()))
	}
	return nil
}

// making keeps every Store of this process off a new file until our own descriptor is closed:
// closing any descriptor of a file drops all the locks that the process holds on it.
var making sync.Mutex

func fileExists(path string) (bool, error) {
	making.Lock()
	defer making.Unlock()
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, fault.Input("%w; check MEMORY_DB", err)
	case !info.Mode().IsRegular():
		return false, fault.Input("it is a folder or a device; set MEMORY_DB to a file")
	}
	return true, nil
}

// makePrivateFile sets the permissions that SQLite will also give to -wal and -shm.
func makePrivateFile(path string) error {
	making.Lock()
	defer making.Unlock()
	if _, err := os.Stat(path); err == nil {
		_ = os.Chmod(path, 0o600) // an empty file that was put there for us; it may have another owner
		return nil
	}
	created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("%w; set MEMORY_DB to a file in a folder that you may write to", err)
	}
	return created.Close()
}

package source

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sort"
)

const (
	// maxTextInMemory is how much text a set of turns holds before it moves to a temporary file.
	maxTextInMemory = 32 << 20
	spoolBlockSize  = 256 << 10
)

// spool is an append-only run of bytes: in memory up to limit, and beyond that in an owner-only file
// that has no name, so that no chat text outlives the process.
type spool struct {
	limit int
	// Full blocks are kept until there is a file, and then written to it.
	kept []block
	file *os.File
	// named is set where the system cannot remove an open file.
	named bool
	last  block
}

type block struct {
	offset int64
	bytes  []byte
}

func (b block) end() int64 { return b.offset + int64(len(b.bytes)) }

// append returns the offset that p was put at.
func (s *spool) append(p []byte) (int64, error) {
	offset := s.last.end()
	if s.last.bytes = append(s.last.bytes, p...); len(s.last.bytes) < min(s.limit, spoolBlockSize) {
		return offset, nil
	}
	if s.last.end() <= int64(s.limit) {
		s.kept = append(s.kept, block{s.last.offset, bytes.Clone(s.last.bytes)})
	} else if err := s.write(); err != nil {
		return 0, fmt.Errorf("keep turns in a temporary file: %w; set TMPDIR to a writable folder with room for them", err)
	}
	s.last = block{s.last.end(), s.last.bytes[:0]}
	return offset, nil
}

func (s *spool) write() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "dreamer-turns-"); err != nil {
			return err
		}
		s.named = os.Remove(s.file.Name()) != nil
	}
	for _, b := range append(s.kept, s.last) {
		if _, err := s.file.Write(b.bytes); err != nil {
			return err
		}
	}
	s.kept = nil
	return nil
}

// read returns what one call of append added. The result is valid until the next append.
func (s *spool) read(offset int64, size int) ([]byte, error) {
	b := s.last
	if offset < b.offset && s.file != nil {
		p := make([]byte, size)
		_, err := s.file.ReadAt(p, offset)
		return p, err
	}
	if offset < b.offset {
		b = s.kept[sort.Search(len(s.kept), func(i int) bool { return s.kept[i].end() > offset })]
	}
	return b.bytes[offset-b.offset:][:size], nil
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if errors.Is(err, os.ErrClosed) {
		return nil
	}
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}

package source

import (
	"errors"
	"fmt"
	"os"
)

const (
	// maxTextInMemory is how much text a set of turns holds before it moves to a temporary file.
	maxTextInMemory = 32 << 20
	spoolWriteSize  = 256 << 10
)

// spool is an append-only run of bytes: in memory up to limit, and beyond that in an owner-only file
// that has no name, so that no chat text outlives the process.
type spool struct {
	limit int
	file  *os.File
	// named is set where the system cannot remove an open file.
	named bool
	// tail holds the bytes that follow those written to the file.
	tail    []byte
	written int64
}

// append returns the offset that p was put at.
func (s *spool) append(p []byte) (int64, error) {
	offset := s.written + int64(len(s.tail))
	if s.tail = append(s.tail, p...); len(s.tail) < s.limit {
		return offset, nil
	}
	if err := s.flush(); err != nil {
		return 0, fmt.Errorf("keep turns in a temporary file: %w; set TMPDIR to a writable folder with room for them", err)
	}
	return offset, nil
}

func (s *spool) flush() (err error) {
	full := s.tail
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "dreamer-turns-"); err != nil {
			return err
		}
		s.named = os.Remove(s.file.Name()) != nil
		s.limit, s.tail = min(s.limit, spoolWriteSize), nil
	}
	_, err = s.file.Write(full)
	s.written, s.tail = s.written+int64(len(full)), s.tail[:0]
	return err
}

// read returns what one call of append added. The result is valid until the next append.
func (s *spool) read(offset int64, size int) ([]byte, error) {
	if offset >= s.written {
		return s.tail[offset-s.written:][:size], nil
	}
	p := make([]byte, size)
	_, err := s.file.ReadAt(p, offset)
	return p, err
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

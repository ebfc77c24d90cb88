package file

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const (
	gzipMagic = "\x1f\x8b"

	// A gzip file may unpack to gzipAllowance plus maxGzipRatio times its size. Chats pack about 5 to 1.
	gzipAllowance = 32 << 20
	maxGzipRatio  = 200
)

// unpacked returns the content of in, gzipped or not.
func unpacked(in *bufio.Reader) (io.Reader, error) {
	magic, err := in.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) != gzipMagic {
		return in, nil
	}
	g := &gunzip{packed: countingReader{Reader: in}}
	g.content, err = gzip.NewReader(&g.packed)
	if err != nil {
		return nil, damagedGzip(err)
	}
	return g, nil
}

// gunzip refuses a file that unpacks to far more than any chat does.
type gunzip struct {
	packed  countingReader
	content io.Reader
	size    int64
}

func (g *gunzip) Read(p []byte) (int, error) {
	if g.size > gzipAllowance+maxGzipRatio*g.packed.size {
		return 0, fmt.Errorf("the gzip file unpacks to more than the limit of %d times its size; "+
			"if that is right, unpack it first", maxGzipRatio)
	}
	n, err := g.content.Read(p)
	g.size += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	return fmt.Errorf("the gzip file is damaged or cut off (%w); copy it again", err)
}

type countingReader struct {
	io.Reader
	size int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.size += int64(n)
	return n, err
}

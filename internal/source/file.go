package source

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	byteOrderMark = "\ufeff"
	gzipMagic     = "\x1f\x8b"
	readSize      = 64 << 10

	// A gzip file may unpack to gzipAllowance plus maxGzipRatio times its size. Chats pack about 5 to 1.
	gzipAllowance = 32 << 20
	maxGzipRatio  = 200
)

// NewFile returns a source that reads path, or stdin if path is "-". The file holds turns, or the
// traces or observations that Langfuse exports; as JSON Lines, a JSON array, saved API pages or CSV;
// gzipped or not. A malformed row, and a turn after the query's Until, is a [fault.ErrInput] that
// names the file and the line.
func NewFile(path string, stdin io.Reader, s *config.Settings) Source {
	return file{path: path, stdin: stdin, settings: s}
}

type file struct {
	path     string
	stdin    io.Reader
	settings *config.Settings
}

func (f file) Read(ctx context.Context, q Query, yield func(schema.Turn) error) (Tally, error) {
	rules, err := newRules(f.settings.Source)
	if err != nil {
		return Tally{}, err
	}
	name := "standard input"
	in := f.stdin
	if f.path != "-" {
		opened, err := os.Open(f.path)
		if err != nil {
			return Tally{}, fault.Input("%w; check the path of the turns file", err)
		}
		defer func() { _ = opened.Close() }()
		name = f.path
		in = opened
	}
	reading := fileReading{rules: rules, zone: f.settings.Zone, out: newSink(q, yield), traces: newAssembly(rules)}
	err = reading.read(cancellable{ctx, in})
	if ctx.Err() != nil {
		return reading.out.tally, context.Cause(ctx)
	}
	if bad, ok := errors.AsType[lineError](err); ok {
		err = fault.Input("%s: line %d: %w", name, bad.line, bad.error)
	}
	return reading.out.tally, err
}

// lineError is bad input at a line of the file being read.
type lineError struct {
	error
	line int
}

func atLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return lineError{err, line}
}

type cancellable struct {
	ctx context.Context
	in  io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.in.Read(p)
}

type fileReading struct {
	rules  *rules
	zone   *time.Location
	out    *sink
	traces *assembly
}

func (f *fileReading) read(in io.Reader) error {
	in, err := unpacked(bufio.NewReaderSize(in, readSize))
	if err != nil {
		return atLine(1, err)
	}
	text := bufio.NewReaderSize(textfile.Decode(in), readSize)
	// An error here is met again, at its own line, by the reading below.
	head, _ := text.Peek(readSize)
	end := bytes.IndexAny(head, "\r\n")
	switch {
	case looksLikeJSON(head):
		err = (&jsonRows{in: text, line: 1}).each(f.visit)
	case end >= 0 && head[end] == '\r' && !bytes.HasPrefix(head[end:], []byte("\r\n")):
		err = csvRows(macLines{text}, f.visit)
	default:
		err = csvRows(text, f.visit)
	}
	if err != nil {
		return err
	}
	for _, trace := range f.traces.unsettled() {
		if err := f.take(trace.position, trace.verdict()); err != nil {
			return err
		}
	}
	return nil
}

func (f *fileReading) visit(line int, r *row) error {
	switch r.kind() {
	case traceRow:
		if err := checkExported(r, colTime, "timestamp"); err != nil {
			return atLine(line, err)
		}
		return f.take(line, f.rules.judge(r))
	case observationRow:
		if err := checkExported(r, colStart, "startTime"); err != nil {
			return atLine(line, err)
		}
		if v, settled := f.traces.add(r, line); settled {
			return f.take(line, v)
		}
		return atLine(line, f.traces.checkSize())
	}
	v, err := readTurn(r, f.zone)
	if err != nil {
		return atLine(line, err)
	}
	return f.take(line, v)
}

// checkExported finds the damage that a spreadsheet does to an export of Langfuse.
func checkExported(r *row, timeColumn column, timeName string) error {
	if _, err := parseTime(r.label(timeColumn), time.UTC); err != nil {
		return fmt.Errorf("field %q %w", timeName, err)
	}
	if _, err := exactNumber(r.label(colUserID)); err != nil {
		return fmt.Errorf(`field "userId" %w`, err)
	}
	return nil
}

func (f *fileReading) take(line int, v verdict) error {
	if v.skip == "" && f.out.isLate(v.turn.Time) {
		return atLine(line, fmt.Errorf(`field "time": the turn is at %s, after the cutoff %s; remove it or give a later --until`,
			v.turn.Time.Format(time.RFC3339Nano), f.out.query.Until.UTC().Format(time.RFC3339Nano)))
	}
	err := f.out.take(v)
	if errors.Is(err, fault.ErrInput) {
		return atLine(line, err)
	}
	return err
}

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

// Package file reads turns from a file or a pipe, in the forms in which people and programs save them.
package file

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	byteOrderMark = "\ufeff"
	readSize      = 64 << 10
)

// New returns a source that reads path, or stdin if path is "-". The file holds turns, or the
// traces or observations that Langfuse exports; as JSON Lines, a JSON array, saved API pages or CSV;
// gzipped or not. A malformed row, and a turn in the future or after the query's Until, is a [fault.ErrInput] that
// names the file and the line.
func New(path string, stdin io.Reader, s *config.Settings) source.Source {
	return turnsFile{path: path, stdin: stdin, settings: s}
}

type turnsFile struct {
	path     string
	stdin    io.Reader
	settings *config.Settings
}

func (f turnsFile) Read(ctx context.Context, q source.Query, yield func(schema.Turn) error) (source.Tally, error) {
	export, err := langfuse.NewExport(f.settings.Source)
	if err != nil {
		return source.Tally{}, err
	}
	name := "standard input"
	in := f.stdin
	if f.path != "-" {
		opened, err := os.Open(f.path)
		if err != nil {
			return source.Tally{}, fault.Input("%w; check the path of the turns file", err)
		}
		defer func() { _ = opened.Close() }()
		name = f.path
		in = opened
	}
	reading := fileReading{zone: f.settings.Zone, until: q.Until, out: source.NewSink(q, yield), export: export}
	err = reading.read(cancellable{ctx, in})
	if ctx.Err() != nil {
		return reading.out.Tally(), context.Cause(ctx)
	}
	if bad, ok := errors.AsType[lineError](err); ok {
		err = fault.Input("%s: line %d: %w", name, bad.line, bad.error)
	}
	return reading.out.Tally(), err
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
	zone   *time.Location
	out    *source.Sink
	until  time.Time
	export *langfuse.Export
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
	for line, v := range f.export.Rest() {
		if err := f.take(line, v); err != nil {
			return err
		}
	}
	return nil
}

func (f *fileReading) visit(line int, r *fields.Row) error {
	if r.Kind() != fields.TurnRow {
		v, settled, err := f.export.Add(r, line)
		if err != nil || !settled {
			return atLine(line, err)
		}
		return f.take(line, v)
	}
	v, err := readTurn(r, f.zone)
	if err != nil {
		return atLine(line, err)
	}
	return f.take(line, v)
}

func (f *fileReading) take(line int, v source.Verdict) error {
	if v.Skip == "" && f.out.IsLate(v.Turn.Time) {
		return atLine(line, fmt.Errorf(`field "time": the turn is at %s, after the cutoff %s; remove it or give a later --until`,
			v.Turn.Time.Format(time.RFC3339Nano), f.until.UTC().Format(time.RFC3339Nano)))
	}
	if err := source.CheckPast(v.Turn.Time); err != nil {
		return atLine(line, err)
	}
	err := f.out.Take(v)
	if errors.Is(err, fault.ErrInput) {
		return atLine(line, err)
	}
	return err
}

package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

const (
	// maxRowSize bounds a line of JSON, an item of an array, a saved page or a row of CSV.
	maxRowSize = 16 << 20
	maxNesting = 100
)

var (
	errRowTooLong = fmt.Errorf("the row that starts here is never closed, or is longer than the limit of %d MiB", maxRowSize>>20)
	errTooDeep    = fmt.Errorf("the JSON is nested deeper than the limit of %d levels", maxNesting)
	errNotJSON    = errors.New("this is not valid JSON; " + fields.TurnsFileForm)
	errNotUTF8    = errors.New("the text is not UTF-8; save the file as UTF-8")
	errCutOff     = errors.New("the JSON that starts here is never closed; the line or the file is cut off")
)

// isTooDeep reports whether a valid object is nested past maxNesting.
func isTooDeep(object []byte) bool {
	if bytes.Count(object, []byte("{"))+bytes.Count(object, []byte("[")) <= maxNesting {
		return false
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(object), fields.Tolerant)
	for tokens.StackDepth() <= maxNesting {
		if _, err := tokens.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// jsonRows streams the objects of a file: one after another, in arrays, or in saved API pages.
type jsonRows struct {
	in *bufio.Reader
	// line is where the reader stands.
	line    int
	decoder jsontext.Decoder
	row     fields.Row
}

// each returns the first error with the line that it concerns.
func (j *jsonRows) each(visit func(line int, r *fields.Row) error) error {
	arrayLine := 0
	for {
		c, err := j.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && arrayLine > 0:
			return atLine(arrayLine, errCutOff)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return atLine(j.line, err)
		case c == '\n':
			j.line++
		case c == ' ' || c == '\t' || c == '\r' || c == ',':
		case c == '[' && arrayLine == 0:
			arrayLine = j.line
		case c == ']' && arrayLine > 0:
			arrayLine = 0
		case c == '{':
			if err := j.object(visit); err != nil {
				return err
			}
		case !j.skipMark(c):
			return atLine(j.line, errNotJSON)
		}
	}
}

// skipMark drops a byte-order mark that begins with c: files that were joined have one each.
func (j *jsonRows) skipMark(c byte) bool {
	rest, _ := j.in.Peek(2)
	if string(append([]byte{c}, rest...)) != byteOrderMark {
		return false
	}
	_, err := j.in.Discard(len(rest))
	return err == nil
}

func (j *jsonRows) object(visit func(line int, r *fields.Row) error) error {
	line := j.line
	text, err := j.readObject()
	if err != nil {
		return atLine(line, err)
	}
	j.line += strings.Count(text, "\n")
	if err := j.row.Fill(gjson.Parse(text)); err != nil {
		return atLine(line, err)
	}
	var page gjson.Result
	if !j.row[fields.Time].Exists() && !j.row[fields.Start].Exists() && !j.row[fields.User].Exists() {
		if gjson.Get(text, "trace").IsObject() {
			return visitDownload(line, gjson.Parse(text), visit)
		}
		page = gjson.Get(text, "data")
	}
	if !page.IsArray() {
		return visit(line, &j.row)
	}
	counted := 0
	page.ForEach(func(_, item gjson.Result) bool {
		line += strings.Count(text[counted:item.Index], "\n")
		counted = item.Index
		err = atLine(line, j.row.Fill(item))
		if err != nil {
			return false
		}
		err = visit(line, &j.row)
		return err == nil
	})
	return err
}

// readObject returns the valid object whose opening brace was just read.
func (j *jsonRows) readObject() (string, error) {
	if err := j.in.UnreadByte(); err != nil {
		return "", err
	}
	ahead := &lookahead{in: j.in}
	j.decoder.Reset(ahead, fields.Tolerant)
	object, err := j.decoder.ReadValue()
	switch {
	case ahead.err != nil:
		return "", ahead.err
	case err != nil:
		return "", j.syntaxError(err)
	case isTooDeep(object):
		return "", errTooDeep
	case !utf8.Valid(object):
		return "", errNotUTF8
	}
	_, err = j.in.Discard(ahead.lent - len(j.decoder.UnreadBuffer()))
	return string(object), err
}

// syntaxError says where an object of many lines breaks. The parser's own words would quote it.
func (j *jsonRows) syntaxError(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return errNotJSON
	}
	if strings.Count(string(syntax.JSONPointer), "/") > maxNesting {
		return errTooDeep
	}
	read := j.decoder.UnreadBuffer()
	further := bytes.Count(read[:min(int(syntax.ByteOffset), len(read))], []byte("\n"))
	if further > 0 {
		const advice = "check its commas, quotation marks and brackets"
		return fmt.Errorf("the JSON that starts here breaks at line %d; %s", j.line+further, advice)
	}
	return errNotJSON
}

// lookahead lends the decoder the bytes of one row. The last of them stay in the reader, since the
// decoder reads past its object, and what stands between objects need not be JSON.
type lookahead struct {
	in    *bufio.Reader
	lent  int
	total int
	err   error
}

func (l *lookahead) Read(p []byte) (int, error) {
	const pieceSize = 2 << 10
	_, _ = l.in.Discard(l.lent) // they are in its buffer
	_, err := l.in.Peek(1)
	piece, _ := l.in.Peek(min(l.in.Buffered(), pieceSize, maxRowSize-l.total))
	l.lent = copy(p, piece)
	l.total += l.lent
	switch {
	case l.lent > 0:
		return l.lent, nil
	case l.total == maxRowSize:
		l.err = errRowTooLong
	case errors.Is(err, io.EOF):
		l.err = errCutOff
	default:
		l.err = err
	}
	return 0, l.err
}

// looksLikeJSON tells JSON from CSV by how the file begins.
func looksLikeJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	if rest, isArray := bytes.CutPrefix(head, []byte("[")); isArray {
		rest = bytes.TrimSpace(rest)
		return len(rest) == 0 || bytes.ContainsAny(rest[:1], `{[]"`)
	}
	return len(head) == 0 || head[0] == '{'
}

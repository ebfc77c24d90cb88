package source

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	// maxRowSize bounds a line of JSON, an item of an array, a saved page or a row of CSV.
	maxRowSize = 16 << 20
	maxNesting = 100
)

var (
	errRowTooLong = fmt.Errorf("the row that starts here is never closed, or is longer than the limit of %d MiB", maxRowSize>>20)
	errTooDeep    = fmt.Errorf("the JSON is nested deeper than the limit of %d levels", maxNesting)
	errNotJSON    = errors.New("this is not valid JSON; " + turnsFileForm)
	errNotUTF8    = errors.New("the text is not UTF-8; save the file as UTF-8")
	errCutOff     = errors.New("the JSON that starts here is never closed; the line or the file is cut off")
)

// brackets follows the nesting of JSON that arrives in pieces.
type brackets struct {
	depth, deepest    int
	inString, escaped bool
}

// scan returns the length of p up to the bracket that closes the outermost value, or -1 if that is
// yet to come.
func scan[Text string | []byte](b *brackets, p Text) int {
	for i := 0; i < len(p); i++ {
		switch c := p[i]; {
		case b.escaped:
			b.escaped = false
		case b.inString:
			for c != '"' && c != '\\' {
				if i++; i == len(p) {
					return -1
				}
				c = p[i]
			}
			b.inString, b.escaped = c != '"', c == '\\'
		case c == '"':
			b.inString = true
		case c == '{' || c == '[':
			b.depth++
			b.deepest = max(b.deepest, b.depth)
		case c == '}' || c == ']':
			if b.depth--; b.depth <= 0 {
				return i + 1
			}
		}
	}
	return -1
}

// isJSON validates text, after making sure that doing so will not recurse without bound.
func isJSON(text string, maxDepth int) bool {
	var b brackets
	scan(&b, text)
	return b.deepest <= maxDepth && gjson.Valid(text)
}

// jsonRows streams the objects of a file: one after another, in arrays, or in saved API pages.
type jsonRows struct {
	in *bufio.Reader
	// line is where the reader stands.
	line   int
	buffer []byte
	row    row
}

// each returns the first error with the line that it concerns.
func (j *jsonRows) each(visit func(line int, r *row) error) error {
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

func (j *jsonRows) object(visit func(line int, r *row) error) error {
	line := j.line
	text, err := j.readObject()
	if err != nil {
		return atLine(line, err)
	}
	j.line += strings.Count(text, "\n")
	if err := j.row.fill(gjson.Parse(text)); err != nil {
		return atLine(line, err)
	}
	var page gjson.Result
	if !j.row[colTime].Exists() && !j.row[colStart].Exists() && !j.row[colUser].Exists() {
		page = gjson.Get(text, "data")
	}
	if !page.IsArray() {
		return visit(line, &j.row)
	}
	counted := 0
	page.ForEach(func(_, item gjson.Result) bool {
		line, counted = line+strings.Count(text[counted:item.Index], "\n"), item.Index
		if err = atLine(line, j.row.fill(item)); err == nil {
			err = visit(line, &j.row)
		}
		return err == nil
	})
	return err
}

// readObject returns the valid object whose opening brace was just read.
func (j *jsonRows) readObject() (string, error) {
	j.buffer = append(j.buffer[:0], '{')
	b := brackets{depth: 1}
	for end := -1; end < 0; {
		if _, err := j.in.Peek(1); errors.Is(err, io.EOF) {
			return "", errCutOff
		} else if err != nil {
			return "", err
		}
		piece, _ := j.in.Peek(j.in.Buffered())
		if end = scan(&b, piece); end >= 0 {
			piece = piece[:end]
		}
		if b.deepest > maxNesting {
			return "", errTooDeep
		}
		if len(j.buffer)+len(piece) > maxRowSize {
			return "", errRowTooLong
		}
		j.buffer = append(j.buffer, piece...)
		_, _ = j.in.Discard(len(piece))
	}
	switch {
	case !utf8.Valid(j.buffer):
		return "", errNotUTF8
	case !gjson.ValidBytes(j.buffer):
		return "", j.syntaxError()
	}
	return string(j.buffer), nil
}

// syntaxError says where an object of many lines breaks. The parser's own words would quote it.
func (j *jsonRows) syntaxError() error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(j.buffer, new(struct{}))); ok {
		if further := bytes.Count(j.buffer[:max(syntax.Offset-1, 0)], []byte("\n")); further > 0 {
			return fmt.Errorf("the JSON that starts here breaks at line %d; check its commas, quotation marks and brackets", j.line+further)
		}
	}
	return errNotJSON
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

package file

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// maxTitleLines is how many lines, other than blank ones, may stand above a CSV header.
const maxTitleLines = 20

var errNoHeader = errors.New("this is neither JSON nor CSV with a header; " + fields.TurnsFileForm +
	", or save a sheet with those columns as CSV")

const noColumn fields.Column = -1

// header is the line of a CSV file that names its columns.
type header struct {
	separator rune
	cells     []string
	columns   []fields.Column
	line      int
}

// csvRows streams the rows under a header. It returns the first error with the line that it concerns.
func csvRows(in io.Reader, visit func(line int, r *fields.Row) error) error {
	budget := &rowBudget{Reader: in, left: maxRowSize}
	lines := bufio.NewReader(budget)
	head, err := findHeader(lines)
	if err != nil {
		return err
	}
	budget.separator = []byte{byte(head.separator)}
	reader := csv.NewReader(lines)
	reader.Comma = head.separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = head.isPadded()
	var r fields.Row
	for line := head.line; ; {
		budget.left = maxRowSize
		cells, err := reader.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok && budget.left > 0 {
			const advice = "a cell with a quotation mark must be in quotation marks, with its own doubled"
			return atLine(head.line+broken.StartLine, fmt.Errorf("%w; %s", broken.Err, advice))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if len(cells) > 0 {
			line, _ = reader.FieldPos(0)
			line += head.line
		}
		if err != nil {
			return atLine(line, err)
		}
		if head.isFiller(cells) {
			continue
		}
		if err := head.fill(&r, cells); err != nil {
			return atLine(line, err)
		}
		if err := visit(line, &r); err != nil {
			return err
		}
	}
}

// rowBudget bounds the memory that the CSV reader, which has no limit of its own, takes for one row.
type rowBudget struct {
	io.Reader
	separator []byte
	left      int
}

func (b *rowBudget) Read(p []byte) (int, error) {
	const cellOverhead = 64
	if b.left <= 0 {
		return 0, errRowTooLong
	}
	n, err := b.Reader.Read(p)
	b.left -= n
	if b.separator != nil {
		b.left -= cellOverhead * bytes.Count(p[:n], b.separator)
	}
	return n, err
}

// macLines reads the lone carriage returns of Excel's "Macintosh" CSV as line ends.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func findHeader(lines *bufio.Reader) (header, error) {
	first := 0
	titles := 0
	for line := 1; titles <= maxTitleLines; line++ {
		text, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return header{}, atLine(line, err)
		}
		if strings.TrimSpace(text) != "" {
			titles++
			if first == 0 {
				first = line
			}
		}
		for _, separator := range ",;\t|" {
			if head, ok := parseHeader(text, separator); ok {
				head.line = line
				return head, atLine(line, head.check())
			}
		}
		if err != nil {
			break
		}
	}
	return header{}, atLine(max(first, 1), errNoHeader)
}

// parseHeader accepts a line that names at least two columns that we know.
func parseHeader(text string, separator rune) (header, bool) {
	const maxHeaderSize = 8 << 10
	if len(text) > maxHeaderSize || !strings.ContainsRune(text, separator) {
		return header{}, false
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	cells, err := reader.Read()
	head := header{separator: separator, cells: cells}
	known := 0
	for _, cell := range cells {
		c, ok := fields.ColumnOf(cell)
		if ok {
			known++
		}
		isOutranked := func(other string) bool {
			same, ok := fields.ColumnOf(other)
			return ok && same == c && fields.Outranks(other, cell)
		}
		if !ok || slices.ContainsFunc(cells, isOutranked) {
			c = noColumn
		}
		head.columns = append(head.columns, c)
	}
	return head, err == nil && known >= 2
}

func (h header) check() error {
	var r fields.Row
	for i, c := range h.columns {
		if c == noColumn {
			continue
		}
		if r[c].Exists() {
			return fmt.Errorf("columns %q and %q are the same field; keep one", r[c].Str, h.cells[i])
		}
		r[c] = gjson.Result{Type: gjson.String, Str: h.cells[i]}
	}
	kind := r.Kind()
	useStandIns(&r)
	for _, field := range turnFields {
		if kind == fields.TurnRow && field.required && !r[field.column].Exists() {
			return fmt.Errorf("the header has no column %q; turns need farmer, time and user", field.name)
		}
	}
	return nil
}

// isPadded reports a header typed as "id, farmer, time": the rows then have those spaces too.
func (h header) isPadded() bool {
	return h.separator != '\t' &&
		!slices.ContainsFunc(h.cells[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

// isFiller reports an empty row, or the header again.
func (h header) isFiller(cells []string) bool {
	return !slices.ContainsFunc(cells, source.HasText) || slices.EqualFunc(cells, h.cells, func(cell, title string) bool {
		return strings.TrimSpace(strings.TrimPrefix(cell, byteOrderMark)) == strings.TrimSpace(title)
	})
}

func (h header) fill(r *fields.Row, cells []string) error {
	for i, cell := range cells {
		if source.HasText(cell) && i >= len(h.cells) {
			return fmt.Errorf("the row has %d cells and the header %d; a cell that holds %q must be in quotation marks",
				len(cells), len(h.cells), h.separator)
		}
		if !utf8.ValidString(cell) {
			return errNotUTF8
		}
	}
	*r = fields.Row{}
	for i, c := range h.columns {
		if c == noColumn {
			continue
		}
		r[c] = gjson.Result{Type: gjson.String}
		if i < len(cells) {
			r[c].Str = cells[i]
		}
	}
	decodeCells(r)
	return cmp.Or(checkScript(r[fields.User].Str), checkScript(r[fields.Question].Str), checkScript(r[fields.Message].Str))
}

var (
	// lostWords are what Excel's plain "CSV" leaves of Gujarati or Hindi.
	lostWords = regexp.MustCompile(`(?:^|[ "])\?{2,}(?:[ ,.0-9]+\?{2,}){2}`)
	// misreadLetters are Gujarati or Hindi in UTF-8 that was opened as Windows-1252 and saved again.
	misreadLetters = regexp.MustCompile(`(?:à[ª«¤¥].){2}`)
)

// checkScript refuses a question whose letters a spreadsheet has destroyed: its turn would be marked done with nothing learned.
func checkScript(question string) error {
	isASCII := func() bool { return utf8.RuneCountInString(question) == len(question) }
	switch {
	case strings.Contains(question, "??") && isASCII() && lostWords.MatchString(question):
		return errors.New(`the question's letters have become question marks; ` +
			`save the original sheet as "CSV UTF-8", or remove the row if it was typed so`)
	case strings.Contains(question, "à") && misreadLetters.MatchString(question):
		return errors.New("the question's letters are garbled, as when UTF-8 is opened in another encoding; " +
			"use the original file, or import it into the sheet as UTF-8")
	}
	return nil
}

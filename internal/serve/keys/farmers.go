package keys

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	maxFileBytes = 32 << 20
	maxTitleRows = 5
)

var (
	phone   = regexp.MustCompile(`^\d{10}$`)
	otherID = regexp.MustCompile(`^\+\d+$|^[^#].*[-_@:]|\pL\d|\d\pL`)
	heading = regexp.MustCompile(`(?i)^(farmers?|phones?|mobiles?|` +
		`(farmer|user|phone|mobile)[ _-]?(ids?|phone|numbers?|no\.?))$`)
	plainHeading  = regexp.MustCompile(`(?i)^(ids?|numbers?)$`)
	separatorLine = regexp.MustCompile(`^sep=.\n`)
	rounded       = regexp.MustCompile(`(?i)^\d([.,]\d+)?e\+\d+$`)
	// asSaved is a number as a spreadsheet may write it: marked as text, or with decimals.
	asSaved = regexp.MustCompile(`^(?:'|=")?(\+?\d{10,})(?:"|\.0+)?$`)
)

// ReadFarmers reads a file with one farmer a line, or a table whose heading names their column.
func ReadFarmers(path string) ([]string, error) {
	content, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	farmers, err := parseFarmers(string(content))
	if err != nil {
		return nil, fault.Input("%s: %w", path, err)
	}
	return farmers, nil
}

func parseFarmers(content string) ([]string, error) {
	if strings.ContainsRune(content, 0) {
		return nil, errors.New("it is not plain text; save it as CSV, in UTF-8")
	}
	rows, err := readRows(content)
	if err != nil {
		return nil, err
	}
	head, rows := splitHeading(rows)
	column := max(columnOf(head), 0)
	columns := max(len(head), 1)
	var farmers []string
	for _, r := range rows {
		if len(r.cells) > columns {
			const advice = `give one farmer a line, or head their column "farmer"`
			return nil, fmt.Errorf("line %d has %d columns; %s", r.line, len(r.cells), advice)
		}
		if len(r.cells) <= column {
			return nil, fmt.Errorf("line %d has no farmer; fill it in, or delete the line", r.line)
		}
		id, err := farmerOf(r.cells[column])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		farmers = append(farmers, id)
	}
	if len(farmers) == 0 {
		return nil, errors.New("it names no farmer; give one phone number or id a line")
	}
	if i := slices.IndexFunc(farmers, isStray); i >= 0 && slices.ContainsFunc(farmers, phone.MatchString) {
		return nil, fmt.Errorf("line %d has %.40q among phone numbers; correct it, or delete the line", rows[i].line, farmers[i])
	}
	slices.Sort(farmers)
	return slices.Compact(farmers), nil
}

// isStray holds for what is a total, a note or a mistyped number if it stands among phone numbers.
func isStray(id string) bool { return !phone.MatchString(id) && !otherID.MatchString(id) }

type row struct {
	line  int
	cells []string
}

// readRows leaves out the empty ones.
func readRows(content string) ([]row, error) {
	reader := readerOf(content)
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if cells := trimmed(cells); len(cells) > 0 {
			rows = append(rows, row{line: line, cells: cells})
		}
	}
}

// splitHeading also drops a title above the heading, but never a phone number.
func splitHeading(rows []row) (head []string, rest []row) {
	isPhone := func(cell string) bool { return phone.MatchString(schema.FarmerID(cell)) }
	for i, r := range rows[:min(len(rows), maxTitleRows+1)] {
		if slices.ContainsFunc(r.cells, isPhone) {
			break
		}
		if columnOf(r.cells) >= 0 {
			return r.cells, rows[i+1:]
		}
	}
	return nil, rows
}

// readerOf takes the separator that comes first in the file.
func readerOf(content string) *csv.Reader {
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	rows := csv.NewReader(strings.NewReader(separatorLine.ReplaceAllString(content, "\n")))
	rows.Comment = '#'
	rows.FieldsPerRecord = -1
	rows.LazyQuotes = true
	for line := range strings.Lines(content) {
		if at := strings.IndexAny(line, ",;\t"); at >= 0 && line[0] != '#' {
			rows.Comma = rune(line[at])
			break
		}
	}
	return rows
}

// trimmed drops the space and invisible marks around each cell, and the empty cells at the end.
func trimmed(row []string) []string {
	for i, cell := range row {
		row[i] = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	}
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row
}

// columnOf returns the farmers' column, or -1 if the row is no heading or has two that could be it.
func columnOf(row []string) int {
	if len(row) == 1 && plainHeading.MatchString(row[0]) {
		return 0
	}
	column := slices.IndexFunc(row, heading.MatchString)
	if slices.ContainsFunc(row[column+1:], heading.MatchString) {
		return -1
	}
	return column
}

func farmerOf(cell string) (string, error) {
	id := schema.FarmerID(asSaved.ReplaceAllString(width.Fold.String(cell), "$1"))
	switch {
	case !utf8.ValidString(cell):
		return "", errors.New("it is not UTF-8; save the file as UTF-8")
	case rounded.MatchString(id):
		return "", errors.New("a spreadsheet has rounded this number; format the column as text, and enter the numbers again")
	case id == "" || strings.ContainsFunc(id, unicode.IsSpace) || strings.ContainsAny(id, `"[]{},;`):
		return "", errors.New("it is not one phone number or id; give one farmer a line")
	}
	return id, nil
}

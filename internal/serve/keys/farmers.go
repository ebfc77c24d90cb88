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

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
	"github.com/amulmemory/amul-memory/schema"
)

const maxFileBytes = 32 << 20

var (
	heading       = regexp.MustCompile(`(?i)^(farmers?|phones?|mobiles?|(farmer|user|phone|mobile)[ _-]?(ids?|phone|numbers?|no\.?))$`)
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
	rows := rowsOf(content)
	var farmers []string
	column := -1
	width := 1
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		line, _ := rows.FieldPos(0)
		row = trimmed(row)
		if len(row) == 0 {
			continue
		}
		if column < 0 {
			named := columnOf(row)
			column = max(named, 0)
			if named >= 0 {
				width = len(row)
				continue
			}
		}
		if len(row) > width || len(row) <= column {
			return nil, fmt.Errorf("line %d has %d columns; give one farmer a line, or head their column \"farmer\"", line, len(row))
		}
		id, err := farmerOf(row[column])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		farmers = append(farmers, id)
	}
	if len(farmers) == 0 {
		return nil, errors.New("it names no farmer; give one phone number or id a line")
	}
	slices.Sort(farmers)
	return slices.Compact(farmers), nil
}

// rowsOf takes the separator that comes first in the file.
func rowsOf(content string) *csv.Reader {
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
	id := schema.FarmerID(asSaved.ReplaceAllString(cell, "$1"))
	switch {
	case !utf8.ValidString(id):
		return "", errors.New("it is not UTF-8; save the file as UTF-8")
	case rounded.MatchString(id):
		return "", errors.New("a spreadsheet has rounded this number; format the column as text, and enter the numbers again")
	case id == "" || strings.ContainsFunc(id, unicode.IsSpace) || strings.ContainsAny(id, `"[]{},;`):
		return "", errors.New("it is not one phone number or id; give one farmer a line")
	}
	return id, nil
}

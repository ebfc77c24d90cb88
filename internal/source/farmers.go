package source

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
)

// phoneAmongWords finds a phone number that space or a sign sets apart, however its digits are grouped.
var phoneAmongWords = regexp.MustCompile(`(?:^|[\s\p{Zs}(/:&])\+?(?:\d[ -]?){9,13}\d(?:\.0+)?(?:$|[\s\p{Zs}()/:&]|-\pL)`)

// FarmersIn reads one line of ids that a person wrote, apart by commas, semicolons, bars or tabs.
// An id that holds one of those stands in double quotes. Its errors repeat no id.
func FarmersIn(line string) ([]string, error) {
	phone, err := SavedFarmer(strings.Trim(line, " \t\",;"))
	if err == nil && IsPhone(phone) {
		return []string{phone}, nil
	}
	cells, err := cellsOf(line)
	if err != nil {
		return nil, err
	}
	var farmers []string
	for _, cell := range cells {
		if !HasText(cell) {
			continue
		}
		farmer, err := SavedFarmer(cell)
		if err != nil {
			return nil, fmt.Errorf("an id %w", err)
		}
		isNumber := isDigits(strings.TrimPrefix(farmer, "+"))
		if !isNumber && phoneAmongWords.MatchString(text.ASCIIDigits(farmer)) {
			return nil, errors.New("a phone number has something beside it; give the numbers alone, with commas between")
		}
		farmers = append(farmers, farmer)
	}
	return farmers, nil
}

func cellsOf(line string) ([]string, error) {
	if !strings.Contains(line, `"`) {
		return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;|\t\r\n", r) }), nil
	}
	for _, separator := range ",;|\t" {
		reader := csv.NewReader(strings.NewReader(strings.TrimSpace(line)))
		reader.Comma = separator
		reader.TrimLeadingSpace = true
		cells, err := reader.Read()
		if err == nil {
			return cells, nil
		}
	}
	return nil, errors.New("a quotation mark is out of place; put each id wholly in quotation marks, or in none")
}

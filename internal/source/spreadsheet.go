package source

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/amulmemory/amul-memory/schema"
)

// spreadsheetPhone is a phone number as a spreadsheet leaves it: forced to be text, grouped, or with decimals.
var spreadsheetPhone = regexp.MustCompile(`^(?:'|=")?(\+?[\d, -]+?)(?:[.,]00?)?"?$`)

// SavedFarmer undoes what spreadsheets do to a phone number, and normalises the id.
func SavedFarmer(id string) (string, error) {
	if IsPhone(id) {
		return id, nil
	}
	id, err := ExactNumber(strings.TrimSpace(id))
	switch {
	case err != nil:
		return "", err
	case id == "":
		return "", errors.New("is empty; give the farmer's phone number or another id")
	case strings.ContainsFunc(id, unicode.IsControl):
		return "", errNotAnID
	}
	if parts := spreadsheetPhone.FindStringSubmatch(strings.Map(visible, norm.NFKC.String(id))); parts != nil {
		if farmer := schema.FarmerID(strings.ReplaceAll(parts[1], ",", "")); IsPhone(farmer) {
			return farmer, nil
		}
	}
	return schema.FarmerID(id), nil
}

// visible drops the marks of direction and joining that come along when a number is copied from a chat.
func visible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

var scientific = regexp.MustCompile(`^(\d)(?:[.,](\d+)[eE]\+?|[eE]\+)(\d{1,2})$`)

// ExactNumber writes out a number in scientific notation, unless digits of it were rounded away.
// Other text is returned as it is.
func ExactNumber(text string) (string, error) {
	if !strings.ContainsAny(text, "eE") || !strings.ContainsAny(text, ".,+") {
		return text, nil
	}
	parts := scientific.FindStringSubmatch(text)
	if parts == nil {
		return text, nil
	}
	decimals := parts[2]
	exponent, _ := strconv.Atoi(parts[3]) // the pattern matched digits
	if len(decimals) < exponent || strings.Trim(decimals[exponent:], "0") != "" {
		return "", fmt.Errorf("is %s: a spreadsheet has rounded the number into scientific notation; "+
			"format that column as text and fill it again from the original", withoutLongNumbers(text))
	}
	return parts[1] + decimals[:exponent], nil
}

var longNumber = regexp.MustCompile(`\d{10,}`)

// withoutLongNumbers keeps a phone number out of a message that repeats a value.
func withoutLongNumbers(value string) string { return longNumber.ReplaceAllString(value, "…") }

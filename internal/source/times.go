package source

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	script "github.com/amulmemory/amul-memory/internal/lang/text"
)

const timeExample = "write it like 2026-08-10T08:30:00+05:30"

var (
	errNotATime = errors.New("is not a time; " + timeExample + ", or as epoch seconds or milliseconds")

	// timeParts splits off a clock and a zone, and leaves the date.
	timeParts = regexp.MustCompile(`(?i)^(.+?)(?:(?:T|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*([ap]m)?\s*(z|utc|gmt|ist)?\s*(?:([+-]\d\d?):?(\d\d)?(?: \([a-z ]+\))?)?)?$`)
	// dayAndMonth is a date such as 03/04/2026.
	dayAndMonth   = regexp.MustCompile(`^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)$`)
	dateSeparator = regexp.MustCompile(`[-/.,\s]+`)
	dateLayouts   = []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday 2 January 2006", "Monday January 2 2006"}

	india = time.FixedZone("IST", 5*60*60+30*60)
)

// parseTime reads a time as programs and spreadsheets write it, in zone unless it names its own, and
// returns it in UTC. It refuses what could mean two times. Its errors read after a field's name.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	// Langfuse's CSV export keeps the quotation marks of JSON around a time.
	text = strings.Trim(strings.TrimSpace(text), `"`)
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		if t, err = parseLooseTime(strings.Join(strings.Fields(script.ASCIIDigits(text)), " "), zone); err != nil {
			return t, err
		}
	}
	if t = t.UTC(); t.Year() < 1990 || t.Year() > 2200 {
		return t, fmt.Errorf("is in the year %d, which cannot be right; %s", t.Year(), timeExample)
	}
	return t, nil
}

func parseLooseTime(text string, zone *time.Location) (time.Time, error) {
	const longestTime = 80
	if len(text) > longestTime {
		return time.Time{}, errNotATime
	}
	text, err := exactNumber(text)
	if err != nil {
		return time.Time{}, err
	}
	if whole, fraction, _ := strings.Cut(text, "."); isDigits(whole + fraction) {
		return parseEpoch(whole, fraction)
	}
	parts := timeParts.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errNotATime
	}
	date, err := parseDate(parts[1])
	if err != nil {
		return date, err
	}
	hour, minute, second, half := number(parts[2]), number(parts[3]), number(parts[4]), strings.ToLower(parts[6])
	offsetHours, offsetMinutes := number(strings.TrimLeft(parts[8], "+-")), number(parts[9])
	if hour > 23 || minute > 59 || second > 59 || (half != "" && hour > 12) || offsetHours > 14 || offsetMinutes > 59 {
		return date, errNotATime
	}
	switch half {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	switch offset := (offsetHours*60 + offsetMinutes) * 60; {
	case strings.HasPrefix(parts[8], "+"):
		zone = time.FixedZone("", offset)
	case strings.HasPrefix(parts[8], "-"):
		zone = time.FixedZone("", -offset)
	case strings.EqualFold(parts[7], "ist"):
		zone = india
	case parts[7] != "":
		zone = time.UTC
	}
	return time.Date(date.Year(), date.Month(), date.Day(), hour, minute, second, nanoseconds(parts[5]), zone), nil
}

func parseDate(text string) (time.Time, error) {
	if parts := dayAndMonth.FindStringSubmatch(text); parts != nil {
		day, month := number(parts[1]), number(parts[2])
		if len(parts[3]) == 2 || (day <= 12 && month <= 12 && day != month) {
			return time.Time{}, fmt.Errorf("is ambiguous: %s does not say which number is the day and which the month; %s", text, timeExample)
		}
		text = fmt.Sprintf("%s %d %d", parts[3], min(day, month), max(day, month))
	}
	// Excel's own short form, which has the day first wherever it is used.
	if date, err := time.Parse("2-Jan-06", text); err == nil {
		return date, nil
	}
	text = dateSeparator.ReplaceAllString(text, " ")
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date, nil
		}
	}
	return time.Time{}, errNotATime
}

// parseEpoch tells seconds from their thousandths, millionths and billionths by the number of digits.
func parseEpoch(whole, fraction string) (time.Time, error) {
	const secondsDigits = 10
	if extra := len(whole) - secondsDigits; extra < 0 || extra > 9 || extra%3 != 0 {
		return time.Time{}, errors.New("is a number, but not epoch seconds or milliseconds; " + timeExample)
	}
	seconds, err := strconv.ParseInt(whole[:secondsDigits], 10, 64)
	return time.Unix(seconds, int64(nanoseconds(whole[secondsDigits:]+fraction))), err
}

func nanoseconds(fraction string) int { return number((fraction + "000000000")[:9]) }

// number reads digits that a pattern has matched; none are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var scientific = regexp.MustCompile(`^(\d)(?:[.,](\d+)[eE]\+?|[eE]\+)(\d{1,2})$`)

// exactNumber writes out a number in scientific notation, unless digits of it were rounded away.
// Other text is returned as it is.
func exactNumber(text string) (string, error) {
	if !strings.ContainsAny(text, "eE") || !strings.ContainsAny(text, ".,+") {
		return text, nil
	}
	parts := scientific.FindStringSubmatch(text)
	if parts == nil {
		return text, nil
	}
	decimals, exponent := parts[2], number(parts[3])
	if len(decimals) < exponent || strings.Trim(decimals[exponent:], "0") != "" {
		return "", fmt.Errorf("is %s: a spreadsheet has rounded the number into scientific notation; format that column as text and fill it again from the original", withoutLongNumbers(text))
	}
	return parts[1] + decimals[:exponent], nil
}

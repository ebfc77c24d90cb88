// Package timestamp is the one parser of written times.
//
// The caller gives the zone of a time that names none: the farmers' zone for what people type, and
// UTC for what programs store. It also decides what a bare day means, and which years are plausible.
// Errors read after the name of a field: `field "time" is not a time; ...`.
package timestamp

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Advice is the next step for somebody whose time was refused.
const Advice = "write it like 2026-08-10T08:30:00+05:30"

const maxBytes = 80

var (
	errNotATime = errors.New("is not a time; " + Advice + ", or as epoch seconds or milliseconds")
	errNotEpoch = errors.New("is a number, but not epoch seconds or milliseconds; " + Advice)
	errNotISO   = errors.New("is not a time; " + Advice)

	isoDay  = regexp.MustCompile(`^\s*\d{4}-\d\d-\d\d`)
	decimal = regexp.MustCompile(`^(\d+)(?:\.(\d*))?$`)
)

// Parse reads a time as programs and spreadsheets write it, and refuses what could mean two times.
// If the text is only a day, dayOnly is true and at is the start of that day in zone.
func Parse(text string, zone *time.Location) (at time.Time, dayOnly bool, err error) {
	at, err = time.ParseInLocation(time.RFC3339Nano, text, zone)
	if err == nil {
		return at, false, nil
	}
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxBytes {
		return time.Time{}, false, errNotATime
	}
	if parts := decimal.FindStringSubmatch(text); parts != nil {
		at, err = parseEpoch(parts[1], parts[2])
		return at, false, err
	}
	return parseWritten(text, zone)
}

// ParseISO is [Parse] for text that must begin with a day as 2026-08-10: flags, settings, stored
// entries and a model's answers.
func ParseISO(text string, zone *time.Location) (at time.Time, dayOnly bool, err error) {
	if !isoDay.MatchString(text) {
		return time.Time{}, false, errNotISO
	}
	at, dayOnly, err = Parse(text, zone)
	if err != nil {
		return time.Time{}, false, errNotISO
	}
	return at, dayOnly, nil
}

// parseEpoch tells seconds from their thousandths, millionths and billionths by the number of digits.
func parseEpoch(whole, fraction string) (time.Time, error) {
	const secondsDigits = 10
	extra := len(whole) - secondsDigits
	if extra < 0 || extra > 9 || extra%3 != 0 {
		return time.Time{}, errNotEpoch
	}
	seconds, err := strconv.ParseInt(whole[:secondsDigits], 10, 64)
	if err != nil {
		return time.Time{}, errNotEpoch
	}
	nanos := nanoseconds(whole[secondsDigits:] + fraction)
	return time.Unix(seconds, int64(nanos)).UTC(), nil
}

// nanoseconds reads the digits after a decimal point.
func nanoseconds(fraction string) int { return number((fraction + "000000000")[:9]) }

// number reads digits that a pattern has matched; none are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

package timestamp

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	// written splits off a clock and a zone, and leaves the date.
	written = regexp.MustCompile(`(?i)^(?P<date>.+?)(?:(?:T|,?\s+(?:at\s+)?)` +
		`(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?\s*(?P<half>[ap]m)?` +
		`\s*(?P<zone>z|utc|gmt|ist)?` +
		`\s*(?:(?P<sign>[+-])(?P<offsetHours>\d\d?):?(?P<offsetMinutes>\d\d)?(?: \([a-z ]+\))?)?)?$`)

	// dayAndMonth is a date such as 03/04/2026.
	dayAndMonth   = regexp.MustCompile(`^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)$`)
	dateSeparator = regexp.MustCompile(`[-/.,\s]+`)
	dateLayouts   = []string{
		"2006 1 2",
		"2 Jan 2006", "2 January 2006", "Mon 2 Jan 2006", "Monday 2 January 2006",
		"Jan 2 2006", "January 2 2006", "Mon Jan 2 2006", "Monday January 2 2006",
	}

	india = time.FixedZone("IST", 5*60*60+30*60)
)

// parts is a match of [written].
type parts []string

func (p parts) text(name string) string { return strings.ToLower(p[written.SubexpIndex(name)]) }
func (p parts) number(name string) int  { return number(p.text(name)) }

func parseWritten(text string, zone *time.Location) (at time.Time, dayOnly bool, err error) {
	p := parts(written.FindStringSubmatch(text))
	if p == nil || !p.inRange() {
		return time.Time{}, false, errNotATime
	}
	date, err := parseDate(p.text("date"))
	if err != nil {
		return time.Time{}, false, err
	}
	year, month, day := date.Date()
	nanos := nanoseconds(p.text("fraction"))
	at = time.Date(year, month, day, p.hourOfDay(), p.number("minute"), p.number("second"), nanos, p.zoneOr(zone))
	return at, p.text("hour") == "", nil
}

func (p parts) inRange() bool {
	lastHour := 23
	if p.text("half") != "" {
		lastHour = 12
	}
	clock := p.number("hour") <= lastHour && p.number("minute") <= 59 && p.number("second") <= 59
	offset := p.number("offsetHours") <= 14 && p.number("offsetMinutes") <= 59
	return clock && offset
}

func (p parts) hourOfDay() int {
	hour := p.number("hour")
	switch p.text("half") {
	case "am":
		return hour % 12
	case "pm":
		return hour%12 + 12
	}
	return hour
}

func (p parts) zoneOr(fallback *time.Location) *time.Location {
	offset := (p.number("offsetHours")*60 + p.number("offsetMinutes")) * 60
	switch {
	case p.text("sign") == "+":
		return time.FixedZone("", offset)
	case p.text("sign") == "-":
		return time.FixedZone("", -offset)
	case p.text("zone") == "ist":
		return india
	case p.text("zone") != "":
		return time.UTC
	}
	return fallback
}

func parseDate(text string) (time.Time, error) {
	if match := dayAndMonth.FindStringSubmatch(text); match != nil {
		first := number(match[1])
		second := number(match[2])
		year := match[3]
		if len(year) == 2 || (first <= 12 && second <= 12 && first != second) {
			return time.Time{}, fmt.Errorf("is ambiguous: %s does not say which number is the day and which the month; %s",
				text, Advice)
		}
		text = fmt.Sprintf("%s %d %d", year, min(first, second), max(first, second))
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

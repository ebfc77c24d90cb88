package timestamp

import (
	"testing"
	"time"
)

func TestTheZoneServesOnlyWhereNoneIsWritten(t *testing.T) {
	for _, c := range []struct {
		text    string
		zone    *time.Location
		want    string
		dayOnly bool
	}{
		{"2026-09-14", india, "2026-09-13T18:30:00Z", true},
		{"2026-09-14", time.UTC, "2026-09-14T00:00:00Z", true},
		{"2026-09-14T00:00", india, "2026-09-13T18:30:00Z", false},
		{"2026-09-14 08:30:00.123456", time.UTC, "2026-09-14T08:30:00.123456Z", false},
		{"2026-09-14T08:30Z", india, "2026-09-14T08:30:00Z", false},
		{"2026-09-14T08:30:00+0530", time.UTC, "2026-09-14T03:00:00Z", false},
		{"1970-01-02T00:00:00-05:00", india, "1970-01-02T05:00:00Z", false},
	} {
		for _, parse := range []func(string, *time.Location) (time.Time, bool, error){Parse, ParseISO} {
			at, dayOnly, err := parse(c.text, c.zone)
			if err != nil || at.UTC().Format(time.RFC3339Nano) != c.want || dayOnly != c.dayOnly {
				t.Errorf("%q in %s gave %v, %v, %v", c.text, c.zone, at, dayOnly, err)
			}
		}
	}
}

func TestOnlyParseReadsOtherForms(t *testing.T) {
	for text, wantDayOnly := range map[string]bool{"14/09/2026": true, "Sep 14, 2026, 8:30 am": false, "1789354800": false} {
		at, dayOnly, err := Parse(text, india)
		if err != nil || at.Day() != 14 || dayOnly != wantDayOnly {
			t.Errorf("Parse(%q) = %v, %v, %v", text, at, dayOnly, err)
		}
		if _, _, err := ParseISO(text, india); err == nil {
			t.Errorf("ParseISO took %q", text)
		}
	}
}

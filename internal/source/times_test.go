package source_test

import (
	"testing"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
)

var india = time.FixedZone("IST", 5*60*60+30*60)

func TestTimes(t *testing.T) {
	for _, text := range []string{
		"2026-09-14T03:00:00Z", `"2026-09-14T03:00:00.000Z"`, "2026-09-14t03:00:00z", "2026-09-14T08:30:00+05:30",
		"2026-09-14 08:30:00+0530", "2026-09-13 22:00:00 -05",
		"2026-09-14T08:30", "2026-09-14 08:30:00.000000", "2026/9/14 8:30", "2026-09-14 03:00:00 UTC", "2026-09-14 08:30 IST",
		"14/09/2026 08:30", "9/14/2026 8:30:00 AM",
		"14.09.2026 08:30", "14-Sep-2026 08:30", "Sep 14, 2026, 8:30\u202fam", "Mon, 14 Sep 2026 03:00:00 GMT",
		"13 September 2026 at 11:00 PM GMT-4",
		"14-Sep-26 08:30", "૧૪/૦૯/૨૦૨૬ ૦૮:૩૦", "Mon Sep 14 2026 08:30:00 GMT+0530 (India Standard Time)",
		"1789354800", "1789354800.0", "1789354800000", "1789354800000000", "1.789354800E+09",
	} {
		if got, err := source.ParseTime(text, india); err != nil || got != Morning {
			t.Errorf("parseTime(%q) = %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]time.Time{
		"2026-09-14": Morning.Add(-510 * time.Minute), "09/09/2026 12:30 am": Morning.AddDate(0, 0, -5).Add(-8 * time.Hour),
		"1789354800.25": Morning.Add(250 * time.Millisecond),
	} {
		if got, err := source.ParseTime(text, india); err != nil || got != want {
			t.Errorf("parseTime(%q) = %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"": "not a time", "03/04/2026 10:00": "ambiguous", "14/09/26": "ambiguous", "2026-02-30": "not a time",
		"2026-09-14 25:00": "not a time", "13/13/2026": "not a time",
		"46279.35": "not epoch", "20260914": "not epoch", "1.78935E+12": "rounded", "0001-01-01T00:00:00Z": "year 1",
		"9000000700": "year 2255",
	} {
		_, err := source.ParseTime(text, india)
		ExpectError(t, err, cause)
	}
}

func FuzzTime(f *testing.F) {
	for _, text := range []string{"2026-09-14T03:00:00Z", "14/09/2026 8:30:00.5 pm +05:30", "1789354800.5", "1.789354800E+09",
		"Sep 14, 2026"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := source.ParseTime(text, india); err == nil {
			if again, err := source.ParseTime(got.Format(time.RFC3339Nano), india); err != nil || again != got {
				t.Errorf("%q reads as %v, and that as %v, %v", text, got, again, err)
			}
		}
	})
}

package matters

import (
	"io"
	"strconv"
	"time"

	"github.com/amulmemory/amul-memory/internal/web"
)

// WriteCSV writes the matters for a spreadsheet, with each farmer's whole id.
func WriteCSV(w io.Writer, matters []Matter, zone *time.Location) error {
	day := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.In(zone).Format(time.DateOnly)
	}
	rows := [][]string{
		{"farmer", "matter", "status", "overdue", "deadline", "times_raised", "first_raised", "last_raised", "ref"},
	}
	for _, m := range matters {
		overdue := "no"
		if m.Overdue {
			overdue = "yes"
		}
		rows = append(rows, []string{
			m.Farmer, m.Headline, string(m.Status), overdue, day(m.Deadline), strconv.Itoa(m.TimesRaised), day(m.FirstSaid),
			day(m.LastSaid), m.Ref,
		})
	}
	return web.WriteCSV(w, rows)
}

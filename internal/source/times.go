package source

import (
	"fmt"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/timestamp"
)

// ParseTime reads the time of a turn, in zone unless it names its own, and returns it in UTC. A bare
// day means its start. Its errors read after a field's name.
func ParseTime(written string, zone *time.Location) (time.Time, error) {
	// Langfuse's CSV export keeps the quotation marks of JSON around a time.
	written = strings.Trim(strings.TrimSpace(written), `"`)
	written, err := ExactNumber(text.ASCIIDigits(written))
	if err != nil {
		return time.Time{}, err
	}
	at, _, err := timestamp.Parse(written, zone)
	if err != nil {
		return time.Time{}, err
	}
	return at.UTC(), checkYear(at.UTC())
}

func checkYear(at time.Time) error {
	if at.Year() < 1990 || at.Year() > 2200 {
		return fmt.Errorf("is in the year %d, which cannot be right; %s", at.Year(), timestamp.Advice)
	}
	return nil
}

// clockSlack allows for a time that was written in another zone than it is read in.
const clockSlack = 24 * time.Hour

// CheckPast refuses the time of a turn that has not happened yet, which would outrank all that the farmer says until then.
func CheckPast(at time.Time) error {
	if time.Until(at) > clockSlack {
		return fmt.Errorf(`field "time" is %s, in the future; correct it, or this machine's clock`, at.Format(time.DateOnly))
	}
	return nil
}

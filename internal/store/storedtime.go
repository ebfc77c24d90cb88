package store

import (
	"strconv"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/timestamp"
)

// maxEpochSeconds keeps a number that is no time from becoming one.
const maxEpochSeconds = 1e11

// Time is a time in a payload, as any program wrote it: ISO 8601 text, in UTC unless it gives an
// offset, or a number of epoch seconds. Anything else leaves Time zero.
type Time struct {
	Time time.Time
	// Set is false where Qdrant's is_empty holds: a missing field, null or [].
	Set bool
}

// UnmarshalJSON never fails, so that one odd field does not make a memory unreadable.
func (t *Time) UnmarshalJSON(data []byte) error {
	value := string(data)
	*t = Time{Set: value != "null" && value != "[]"}
	if strings.HasPrefix(value, `"`) {
		t.Time = parseStoredTime(strings.Trim(value, `"`))
		return nil
	}
	seconds, err := strconv.ParseFloat(value, 64)
	if err == nil && seconds >= 0 && seconds < maxEpochSeconds {
		t.Time = time.UnixMilli(int64(seconds * 1000)).UTC()
	}
	return nil
}

func parseStoredTime(text string) time.Time {
	// Nearly every stored time is our own, and a search decodes hundreds of them.
	if at, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return at
	}
	at, _, _ := timestamp.ParseISO(text, time.UTC) // zero if it is refused
	return at
}

package store

import (
	"strconv"
	"strings"
	"time"
)

// LooseTime reads a stored time in the forms that Python writes: ISO 8601 with or without an offset
// (then UTC), a date, or epoch seconds. Anything else leaves Time zero.
type LooseTime struct {
	Time time.Time
	// Set is false where Qdrant's is_empty holds: a missing field, null or [].
	Set bool
}

// UnmarshalJSON never fails.
func (t *LooseTime) UnmarshalJSON(data []byte) error {
	value := string(data)
	*t = LooseTime{Set: value != "null" && value != "[]"}
	if !strings.HasPrefix(value, `"`) {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && seconds < 1e11 {
			t.Time = time.UnixMilli(int64(seconds * 1000)).UTC()
		}
		return nil
	}
	value = strings.Replace(strings.Trim(value, `"`), " ", "T", 1)
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if parsed, err := time.Parse(layout, value); err == nil {
			t.Time = parsed
			break
		}
	}
	return nil
}

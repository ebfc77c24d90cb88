package source

import (
	"io"
	"time"
)

// DefaultDays is how far back Langfuse is read when nothing says otherwise.
const DefaultDays = 30

// Selection is the source flags of a command.
type Selection struct {
	Farmers []string
	// Days counts back from Until, or from now. Zero reads a file whole, and DefaultDays of Langfuse.
	Days  int
	Until time.Time
	// File, unless empty, is read instead of Langfuse; "-" is Stdin.
	File  string
	Stdin io.Reader
}

// Query returns the turns that the selection asks of its source. Unless the selection has its own,
// days is how far back to read; zero is unbounded.
func (s Selection) Query(now time.Time, days int) Query {
	query := Query{Farmers: s.Farmers, Until: s.Until}
	if !s.Until.IsZero() {
		now = s.Until
	}
	if s.Days > 0 {
		days = s.Days
	}
	if days > 0 {
		query.From = now.AddDate(0, 0, -days)
	}
	return query
}

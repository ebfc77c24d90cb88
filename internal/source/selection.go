package source

import (
	"context"
	"io"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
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

// ReadTurns reads and checks all the selected turns. It needs no store. Close the result.
func ReadTurns(ctx context.Context, settings *config.Settings, s Selection, now time.Time) (*Turns, error) {
	if s.File != "" {
		return Collect(ctx, NewFile(s.File, s.Stdin, settings), s.Query(now, 0))
	}
	langfuse, err := OpenLangfuse(settings)
	if err != nil {
		return nil, err
	}
	return Collect(ctx, langfuse, s.Query(now, DefaultDays))
}

// OpenLangfuse makes no request. It says what to set if there is no Langfuse.
func OpenLangfuse(settings *config.Settings) (*Langfuse, error) {
	if !settings.Source.IsSet() {
		return nil, fault.Input("there is nothing to read: give --turns-file, " +
			"or set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY")
	}
	return NewLangfuse(settings.Source)
}

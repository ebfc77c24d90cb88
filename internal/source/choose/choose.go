// Package choose picks the source that a command's flags and settings name.
package choose

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
)

// ReadTurns reads and checks all the selected turns. It needs no store. Close the result.
func ReadTurns(ctx context.Context, settings *config.Settings, s source.Selection, now time.Time) (*source.Turns, error) {
	if s.File != "" {
		return source.Collect(ctx, file.New(s.File, s.Stdin, settings), s.Query(now, 0))
	}
	server, err := langfuse.New(settings.Source)
	if err != nil {
		return nil, err
	}
	return source.Collect(ctx, server, s.Query(now, source.DefaultDays))
}

package intake

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

// Share is one farmer's part of a [List]. It holds ids and counts, and no chat text.
type Share struct {
	Farmer string `json:"-"`
	Number int    `json:"number"`
	// Turns names what must be fetched to learn what is still left, oldest first.
	Turns []string `json:"turns,omitempty"`
	// Waiting names the turns whose session is not quiet yet, and WasDue those that earlier runs left.
	Waiting []string `json:"waiting,omitempty"`
	WasDue  []string `json:"was_due,omitempty"`
	// Oldest is the time of the first new turn.
	Oldest time.Time `json:"oldest,omitzero"`
	// Work adds up what the attempts on it have done.
	Work runs.Run `json:"work"`
}

// Fetch returns the share's turns that Langfuse still has, oldest first. It is never nil.
func (s *Share) Fetch(ctx context.Context, langfuse *source.Langfuse) ([]schema.Turn, error) {
	turns := make([]schema.Turn, 0, len(s.Turns))
	_, err := langfuse.ByID(ctx, s.Turns, func(turn schema.Turn) error {
		if turn.Farmer == s.Farmer {
			turns = append(turns, turn)
		}
		return nil
	})
	return turns, err
}

// Leave narrows the share to the turns that are left of those that were fetched.
func (s *Share) Leave(left, fetched []schema.Turn) {
	s.Turns, s.Work.TurnsLeft = neededFor(left, fetched), len(left)
}

// Part makes a run one attempt at a share of a larger one, which keeps the record and decides what an outage means.
type Part struct {
	RunID string
	// Blocked holds the turns that have blocked that run already. They are left, so that a retry brings none nearer to being parked.
	Blocked map[string]bool
}

// NewRunID returns the id of a run that started then.
func NewRunID(started time.Time) string {
	return started.UTC().Format("20060102T150405Z") + "-" + strings.ToLower(rand.Text()[:6])
}

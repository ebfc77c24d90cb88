package intake

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
)

// Share is one farmer's part of a run. It holds ids and counts, and no chat text, so a [List] can store it.
type Share struct {
	Farmer string `json:"-"`
	// Number is its position in a [List].
	Number int `json:"number"`
	// Turns names what must be fetched to learn what is still left, oldest first.
	Turns []string `json:"turns,omitempty"`
	// Waiting names the turns whose session is not quiet yet.
	Waiting []string `json:"waiting,omitempty"`
	// WasDue names the turns that earlier runs left.
	WasDue []string `json:"was_due,omitempty"`
	// Work adds up what the attempts on it have done.
	Work runs.Run `json:"work"`
}

// fetch returns those of a stored share's turns that Langfuse still has, oldest first.
func (s *Share) fetch(ctx context.Context, langfuse *langfuse.Reader, state store.State) ([]schema.Turn, error) {
	moved, err := moves.Load(ctx, state)
	if err != nil {
		return nil, err
	}
	var turns []schema.Turn
	_, err = langfuse.ByID(ctx, s.Turns, func(turn schema.Turn) error {
		turn = withOwner(turn, moved)
		if turn.Farmer == s.Farmer {
			turns = append(turns, turn)
		}
		return nil
	})
	return turns, err
}

// Leave narrows the share to the turns that are left of all that it had.
// The answer before each stays too: a bare number may reply to "your OTP?".
func (s *Share) Leave(left, all []schema.Turn) {
	isLeft := map[string]bool{}
	for _, turn := range left {
		isLeft[turn.ID] = true
	}
	needed := map[string]bool{}
	previous := map[string]string{}
	for _, turn := range all {
		if isLeft[turn.ID] {
			needed[turn.ID] = true
			needed[previous[turn.Session]] = true
		}
		previous[turn.Session] = turn.ID
	}
	s.Turns = nil
	for _, turn := range all {
		if needed[turn.ID] {
			s.Turns = append(s.Turns, turn.ID)
		}
	}
	s.Work.TurnsLeft = len(left)
}

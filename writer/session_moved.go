package writer

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
)

// movedError counts as [ErrInUse], so that a run leaves the turns for the next, which reads them under the new number.
type movedError struct{}

func (movedError) Error() string {
	return "the farmer has moved to another number since these turns were said; a run reads them under the new one"
}

func (movedError) Unwrap() error { return ErrInUse }

// readMoves is needed only for a number that somebody has left.
func (s *Session) readMoves(ctx context.Context) (err error) {
	if len(s.state.Left) > 0 && s.moves == nil {
		s.moves, err = moves.Load(ctx, s.parts.Store)
	}
	return err
}

// ownerOf returns whose a turn is now, or "" if he has moved and been erased. The marks must have been read.
func (s *Session) ownerOf(turn schema.Turn) string {
	owner := s.moves.Owner(s.farmer, turn.Time)
	erasedAt := s.state.Left.Last().ErasedAt
	if owner == s.farmer && !erasedAt.IsZero() && !turn.Time.After(erasedAt) {
		owner = ""
	}
	if owner == s.farmer {
		return owner
	}
	// A run gives the turns of a former number the new one, which another farmer may have had at that time.
	if _, arrivedSince := s.moves.Of(s.farmer).Since(turn.Time); arrivedSince {
		return s.farmer
	}
	return owner
}

func (s *Session) refuseMoved(turns []schema.Turn) error {
	hasMoved := func(turn schema.Turn) bool { return s.ownerOf(turn) != s.farmer && s.ownerOf(turn) != "" }
	if slices.ContainsFunc(turns, hasMoved) {
		return movedError{}
	}
	return nil
}

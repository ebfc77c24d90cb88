package writer

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

func (s *Session) readMarks(ctx context.Context, turns []schema.Turn) error {
	if err := s.readMoves(ctx); err != nil {
		return err
	}
	keys := make([]store.Key, len(turns))
	for i, turn := range turns {
		keys[i] = journal.TurnKey(s.farmer, turn.ID)
	}
	records, err := s.parts.Store.Records(ctx, append(keys, journal.LedgerKey(s.farmer), journal.PrunedKey(s.farmer)))
	if err != nil {
		return err
	}
	if s.state.Pending != nil {
		records = append(records, s.state.Pending.Records...)
	}
	for _, record := range records {
		switch record.Kind {
		case journal.KindLedger:
			s.ledger, err = store.Decode[journal.Removals](record)
		case journal.KindPruned:
			s.pruned, err = store.Decode[journal.Pruned](record)
		}
		if err != nil {
			return err
		}
	}
	s.marks = map[string]journal.TurnMark{}
	return journal.AddMarks(s.marks, records...)
}

func (s *Session) sortTurns(ctx context.Context, turns []schema.Turn) error {
	if err := s.readMarks(ctx, turns); err != nil {
		return err
	}
	if err := s.refuseMoved(turns); err != nil {
		return err
	}
	removals := s.removals()
	for _, turn := range turns {
		mark, marked := s.marks[turn.ID]
		again := s.options.RetryRejected && (mark.State == journal.TurnRejected || mark.State == journal.TurnParked)
		switch {
		case s.pruned.Turns.Has(turn.ID):
		case s.isRemovedWhole(turn), marked && mark.State != journal.TurnPending && !again:
		case mark.Blocks > 0:
			s.retried = append(s.retried, removals.Blank(turn))
		default:
			s.fresh = append(s.fresh, removals.Blank(turn))
		}
	}
	return nil
}

// dropInherited leaves out the turns that a memory cites though no mark names them: another program learned them.
func (s *Session) dropInherited(ctx context.Context) (err error) {
	versions := s.state.View.Current()
	if s.state.Record.Inherited {
		versions, err = s.state.View.Versions(ctx)
		if err != nil {
			return err
		}
	}
	learned := map[string]bool{}
	for _, version := range versions {
		for _, turn := range version.Turns {
			learned[turn] = true
		}
	}
	s.fresh = slices.DeleteFunc(s.fresh, func(turn schema.Turn) bool {
		_, marked := s.marks[turn.ID]
		return learned[turn.ID] && !marked
	})
	return nil
}

func (s *Session) refuseRemovedTurns(ctx context.Context, turns []schema.Turn) error {
	if err := s.readMarks(ctx, turns); err != nil {
		return err
	}
	for _, turn := range turns {
		if s.pruned.Turns.Has(turn.ID) {
			return fault.Input("turn %q was learned, and retain has since closed it; leave it out", turn.ID)
		}
		if s.isRemoved(turn) {
			return fault.Input("turn %q belongs to what a person had removed; leave it out", turn.ID)
		}
	}
	return nil
}

// removals returns what people have removed of the farmer, here or in the store that a ledger came from.
func (s *Session) removals() journal.Removals {
	if len(s.ledger) == 0 {
		return s.state.Record.Removed
	}
	return s.state.Record.Removed.Joined(s.ledger)
}

// isRemovedWhole reports whether a person removed all that the turn said. Its mark must have been read.
func (s *Session) isRemovedWhole(turn schema.Turn) bool {
	if s.ownerOf(turn) != s.farmer {
		return true
	}
	return s.state.Erasure.Covers(turn.Time) || s.marks[turn.ID].State == journal.TurnForgotten || s.removals().Forgets(turn.ID)
}

// isRemoved reports whether the turn, as it is given, holds anything that a person removed.
func (s *Session) isRemoved(turn schema.Turn) bool {
	spans, found := s.removals().SpansOf(turn.ID)
	return s.isRemovedWhole(turn) || (found && spans.AreIn(turn))
}

// linkTurns notes the turn before each in its session: a bare number may answer "your OTP?", and "she" an earlier name.
func (s *Session) linkTurns(turns []schema.Turn) {
	s.previous = make(map[string]schema.Turn, len(turns))
	last := map[string]schema.Turn{}
	for _, turn := range turns {
		s.previous[turn.ID] = last[turn.Session]
		last[turn.Session] = turn
	}
}

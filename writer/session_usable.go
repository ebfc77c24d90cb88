package writer

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Usable returns, in their order, those of one farmer's turns that may be shown to a model: none if
// he has opted out or learning is off, none that were erased, forgotten or said while it was off, and
// the others with removed words blanked. It never creates or writes the store.
func (w *Writer) Usable(ctx context.Context, farmer string, turns []schema.Turn) ([]schema.Turn, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	farmer = schema.FarmerID(farmer)
	if !allOf(farmer, turns) {
		return nil, errOtherFarmer
	}
	owners, err := w.ownersOf(ctx, farmer, turns)
	if err != nil {
		return nil, err
	}
	left := map[string]schema.Turn{}
	for owner, his := range owners {
		usable, err := w.usableOf(ctx, owner, his)
		if err != nil {
			return nil, err
		}
		for _, turn := range usable {
			left[turn.ID] = turn
		}
	}
	var usable []schema.Turn
	for _, turn := range turns {
		if turn, found := left[turn.ID]; found {
			usable = append(usable, turn)
		}
	}
	return usable, nil
}

// ownersOf divides a number's turns by whose they are now. It leaves out those of a farmer who has moved and been erased.
func (w *Writer) ownersOf(ctx context.Context, number string, turns []schema.Turn) (map[string][]schema.Turn, error) {
	state, err := w.journal.Peek(ctx, number)
	if err != nil {
		return nil, err
	}
	s := w.newSession(state, Options{DryRun: true})
	if err := s.readMoves(ctx); err != nil {
		return nil, err
	}
	owners := map[string][]schema.Turn{}
	for _, turn := range turns {
		if owner := s.ownerOf(turn); owner != "" {
			owners[owner] = append(owners[owner], turn)
		}
	}
	return owners, nil
}

func (w *Writer) usableOf(ctx context.Context, farmer string, turns []schema.Turn) ([]schema.Turn, error) {
	state, err := w.journal.Peek(ctx, farmer)
	if err != nil {
		return nil, err
	}
	replyUse, err := store.ReplyUse(ctx, w.parts.Store, farmer)
	if err != nil || !replyUse {
		return nil, err
	}
	s := w.newSession(state, Options{DryRun: true})
	if err := s.takePendingRemovals(); err != nil {
		return nil, err
	}
	if err := s.readMarks(ctx, turns); err != nil {
		return nil, err
	}
	var usable []schema.Turn
	for _, turn := range turns {
		if !s.isRemovedWhole(turn) {
			usable = append(usable, s.removals().Blank(turn))
		}
	}
	return usable, nil
}

// takePendingRemovals makes a removal or an erasure that was cut short count already.
func (s *Session) takePendingRemovals() (err error) {
	pending := s.state.Pending
	if pending == nil {
		return nil
	}
	if pending.Erasure != nil {
		s.state.Erasure, err = store.Decode[journal.ErasureMark](*pending.Erasure)
		return err
	}
	if i := slices.IndexFunc(pending.Records, func(r store.Record) bool { return r.Kind == journal.KindFarmer }); i >= 0 {
		s.state.Record, err = store.Decode[journal.FarmerRecord](pending.Records[i])
	}
	return err
}

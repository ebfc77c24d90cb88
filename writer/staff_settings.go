package writer

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
)

// SetReplyUse says whether replies may use the farmer's memories. Learning never touches the flag,
// so this needs no lease: an opt-out does not wait for a run.
func (w *Writer) SetReplyUse(ctx context.Context, farmer string, on bool) error {
	if w.isZero() {
		return errNoWriter
	}
	farmer = schema.FarmerID(farmer)
	if err := w.journal.SetReplyUse(ctx, farmer, on); err != nil || on {
		return err
	}
	return w.switchOffFormer(ctx, farmer, w.journal.SetReplyUse)
}

// SetLearning stops the learning of the farmer's turns, or lifts that, also after an erasure. What is remembered stays.
// While it is off no turn is learned. Erased turns, and those said while it was off, never are.
func (w *Writer) SetLearning(ctx context.Context, farmer string, on bool) error {
	if w.isZero() {
		return errNoWriter
	}
	farmer = schema.FarmerID(farmer)
	if err := w.journal.SetLearning(ctx, farmer, on); err != nil || on {
		return err
	}
	return w.switchOffFormer(ctx, farmer, w.journal.SetLearning)
}

// switchOffFormer makes an opt-out bind the numbers that he has moved from, which he may still use.
// Nothing is switched on that way, since such a number may have a new owner who has opted out himself.
func (w *Writer) switchOffFormer(ctx context.Context, farmer string, set func(ctx context.Context, number string, on bool) error) error {
	all, err := moves.Load(ctx, w.parts.Store)
	if err != nil {
		return err
	}
	for _, number := range all.Former(farmer) {
		if err := set(ctx, number, false); err != nil {
			return err
		}
	}
	return nil
}

// FarmerSettings are what a farmer has allowed.
type FarmerSettings struct {
	ReplyUse bool `json:"memory_enabled"`
	Learning bool `json:"learning"`
	// LearningOffSince is set while learning is off.
	LearningOffSince time.Time `json:"learning_off_since,omitzero"`
	// ErasedUntil is the time of the last turn that an erasure covers.
	ErasedUntil time.Time `json:"erased_until,omitzero"`
	// MovedAwayAt is set if a farmer has moved from this number. His own settings are then those of the new one.
	MovedAwayAt time.Time `json:"moved_away_at,omitzero"`
}

// Settings reads the farmer's settings. It never creates or writes the store.
func (w *Writer) Settings(ctx context.Context, farmer string) (FarmerSettings, error) {
	if w.isZero() {
		return FarmerSettings{}, errNoWriter
	}
	state, err := w.journal.Peek(ctx, schema.FarmerID(farmer))
	if err != nil {
		return FarmerSettings{}, err
	}
	if err := w.newSession(state, Options{DryRun: true}).takePendingRemovals(); err != nil {
		return FarmerSettings{}, err
	}
	replyUse, err := store.ReplyUse(ctx, w.parts.Store, state.ID)
	return FarmerSettings{
		ReplyUse:         replyUse,
		Learning:         !state.Erasure.StopLearning,
		LearningOffSince: state.Erasure.OffSince(),
		ErasedUntil:      state.Erasure.Until,
		MovedAwayAt:      state.Left.Last().At,
	}, err
}

package writer

import (
	"context"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// SetReplyUse says whether replies may use the farmer's memories. Learning never touches the flag,
// so this needs no lease: an opt-out does not wait for a run.
func (w *Writer) SetReplyUse(ctx context.Context, farmer string, on bool) error {
	if w.isZero() {
		return errNoWriter
	}
	return w.journal.SetReplyUse(ctx, schema.FarmerID(farmer), on)
}

// SetLearning stops the learning of the farmer's turns, or lifts that, also after an erasure. What is remembered stays.
// While it is off no turn is learned. Erased turns, and those said while it was off, never are.
func (w *Writer) SetLearning(ctx context.Context, farmer string, on bool) error {
	if w.isZero() {
		return errNoWriter
	}
	return w.journal.SetLearning(ctx, schema.FarmerID(farmer), on)
}

// FarmerSettings are what a farmer has allowed.
type FarmerSettings struct {
	ReplyUse bool `json:"memory_enabled"`
	Learning bool `json:"learning"`
	// LearningOffSince is set while learning is off.
	LearningOffSince time.Time `json:"learning_off_since,omitzero"`
	// ErasedUntil is the time of the last turn that an erasure covers.
	ErasedUntil time.Time `json:"erased_until,omitzero"`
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
	}, err
}

package writer

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store/moves"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Options shapes a [Session].
type Options struct {
	// RunID is stored in each version written.
	RunID string
	// Model and PromptHash name the proposer, and are stored in each statement written.
	Model      string
	PromptHash string
	// DryRun takes no lease and writes nothing; later drafts still see what earlier ones planned.
	DryRun bool
	// Plan, if set, receives what a dry run planned. Sessions may share one.
	Plan *Plan
	// RetryRejected reads rejected and parked turns again.
	RetryRejected bool
	// NoModel leaves out the judge and the model's contents page, even if a model is set.
	NoModel bool
}

// Session is one farmer's share of a run: his lease, and his memories as they stand after each
// [Draft]. It is not for concurrent use.
type Session struct {
	writer  *Writer
	parts   *Parts
	farmer  string
	options Options
	state   *journal.Farmer
	// proposer is what a new statement says of its origin.
	proposer proposer
	// refusal, if set, is why the session takes no draft.
	refusal error

	// ledger holds the removals that were made in another store. It and pruned are read with the marks.
	ledger   journal.Removals
	pruned   journal.Pruned
	moves    moves.All
	marks    map[string]journal.TurnMark
	previous map[string]schema.Turn
	retried  []schema.Turn
	fresh    []schema.Turn
	planned  farmerPlan
	// relearning is set if the session is a new reading, which gets its drafts.
	relearning *Relearning
}

// proposer says where proposals came from.
type proposer struct {
	RunID      string `json:"run_id"`
	Model      string `json:"model,omitempty"`
	PromptHash string `json:"prompt_hash,omitempty"`
}

var (
	errNoSession   = fault.Input("this Session was not opened; get one from Writer.Begin")
	errClosed      = fault.Input("the session is closed; begin another")
	errIdle        = fault.Input("the session's turns are all done, so it takes no draft; see Pending")
	errCutShort    = errors.New("a write of this session failed; close it, and the next one completes the write")
	errOtherFarmer = fault.Input("a turn is another farmer's; a session takes one farmer's turns")
)

// Begin opens a session on a farmer's turns, oldest first, those already done included. Unless
// it is a dry run or nothing is to be done, it takes his lease, or fails with [ErrInUse], and
// completes any write that was cut short. The caller must close the session.
func (w *Writer) Begin(ctx context.Context, farmer string, turns []schema.Turn, options Options) (*Session, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	farmer = schema.FarmerID(farmer)
	// A look without the lease, so that a run with nothing to do writes nothing at all.
	state, err := w.journal.Peek(ctx, farmer)
	if err != nil {
		return nil, err
	}
	if !allOf(farmer, turns) {
		return nil, errOtherFarmer
	}
	if len(turns) > 0 && state.Pending == nil {
		idle := w.newSession(state, options)
		if err := idle.sortTurns(ctx, turns); err != nil {
			return nil, err
		}
		if len(idle.retried)+len(idle.fresh) == 0 {
			idle.refusal = errIdle
			return idle, nil
		}
	}
	if !options.DryRun {
		if err := w.journal.Prepare(ctx); err != nil {
			return nil, err
		}
	}
	if !options.DryRun && state.Pending != nil && state.Pending.Move != nil {
		if err := w.journal.FinishMove(ctx, farmer); err != nil {
			return nil, err
		}
	}
	s, err := w.open(ctx, farmer, options)
	if err != nil {
		return nil, err
	}
	if err := s.sortTurns(ctx, turns); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.dropInherited(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.linkTurns(turns)
	return s, nil
}

// allOf reports whether no turn names another farmer.
func allOf(farmer string, turns []schema.Turn) bool {
	return every(turns, func(turn schema.Turn) bool { return turn.Farmer == "" || schema.FarmerID(turn.Farmer) == farmer })
}

// Pending returns the turns still to be read, oldest first. Those that blocked an earlier run come
// apart, so that they need not share a batch with new ones.
func (s *Session) Pending() (retried, fresh []schema.Turn) {
	if s == nil {
		return nil, nil
	}
	return s.retried, s.fresh
}

// Close releases the lease. It can be called again.
func (s *Session) Close() error {
	if s == nil || s.state == nil {
		return nil
	}
	s.refusal = errClosed
	if s.options.Plan != nil && len(s.planned.Steps) > 0 {
		s.options.Plan.add(s.planned)
		s.planned.Steps = nil
	}
	return s.state.Close()
}

func (w *Writer) open(ctx context.Context, farmer string, options Options) (*Session, error) {
	open := w.journal.Open
	if options.DryRun {
		open = w.journal.Preview
	}
	state, err := open(ctx, farmer)
	if err != nil {
		return nil, err
	}
	s := w.newSession(state, options)
	if err := checkExpected(ctx, farmer); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if options.Plan == nil {
		return s, nil
	}
	if err := s.startPlan(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (w *Writer) newSession(state *journal.Farmer, options Options) *Session {
	return &Session{
		writer:   w,
		parts:    w.parts,
		farmer:   state.ID,
		options:  options,
		state:    state,
		proposer: proposer{RunID: options.RunID, Model: options.Model, PromptHash: options.PromptHash},
	}
}

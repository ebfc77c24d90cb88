package writer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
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
	lease   *lease

	view    *memory.View
	record  farmerRecord
	erasure erasureMark
	// unreplayed is the journal that a dry run found. Its marks count, though they are not stored yet.
	unreplayed *change

	marks          map[string]turnMark
	previous       map[string]schema.Turn
	retried, fresh []schema.Turn
	planned        farmerPlan
}

// Begin opens a session on a farmer's turns, oldest first, those already done included. Unless
// it is a dry run or nothing is to be done, it takes his lease, or fails with [ErrInUse], and
// completes any write that was cut short. The caller must close the session.
func (w *Writer) Begin(ctx context.Context, farmer string, turns []schema.Turn, options Options) (*Session, error) {
	// A look without the lease, so that a run with nothing to do writes nothing at all.
	idle := &Session{writer: w, parts: w.parts, farmer: farmer, options: options}
	journal, err := idle.readState(ctx)
	if err == nil {
		err = idle.sortTurns(ctx, turns)
	}
	if err != nil {
		return nil, err
	}
	if len(turns) > 0 && journal == nil && len(idle.retried)+len(idle.fresh) == 0 {
		return idle, nil
	}
	if !options.DryRun {
		if err := w.prepare(ctx); err != nil {
			return nil, err
		}
	}
	s, err := w.enter(ctx, farmer, options)
	if err != nil {
		return nil, err
	}
	if err = s.sortTurns(ctx, turns); err == nil {
		err = s.dropInherited(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.linkTurns(turns)
	return s, nil
}

// Pending returns the turns still to be read, oldest first. Those that blocked an earlier run come
// apart, so that they need not share a batch with new ones.
func (s *Session) Pending() (retried, fresh []schema.Turn) { return s.retried, s.fresh }

// Close releases the lease.
func (s *Session) Close() error {
	if s.options.Plan != nil && len(s.planned.Steps) > 0 {
		s.options.Plan.add(s.planned)
		s.planned.Steps = nil
	}
	if s.lease == nil {
		return nil
	}
	return s.lease.release()
}

func (w *Writer) open(ctx context.Context, farmer string, options Options) (*Session, error) {
	if farmer == "" {
		return nil, fault.Input("no farmer is named")
	}
	if !options.DryRun {
		if err := w.ensureStore(ctx); err != nil {
			return nil, err
		}
	}
	return w.enter(ctx, farmer, options)
}

func (w *Writer) enter(ctx context.Context, farmer string, options Options) (s *Session, err error) {
	s = &Session{writer: w, parts: w.parts, farmer: farmer, options: options}
	if !options.DryRun {
		if s.lease, err = takeLease(ctx, w.parts.Store, farmer); err != nil {
			return nil, err
		}
	}
	if err = s.load(ctx); err == nil && options.Plan != nil {
		err = s.startPlan(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) load(ctx context.Context) error {
	journal, err := s.readState(ctx)
	if err != nil {
		return err
	}
	if s.view, err = memory.Load(ctx, s.parts.Store, s.farmer, true); err != nil {
		return err
	}
	if journal != nil {
		if err := s.replay(ctx, journal); err != nil {
			return fmt.Errorf("complete an interrupted write: %w", err)
		}
	}
	if slices.ContainsFunc(s.view.Current(), func(e *store.Entry) bool { return len(e.Statements) == 0 }) {
		s.record.Inherited = true
	}
	return nil
}

// readState reads the farmer's record and erasure mark, and returns his journal if there is one.
func (s *Session) readState(ctx context.Context) (journal *change, err error) {
	records, err := s.parts.Store.Records(ctx, []store.Key{farmerKey(s.farmer), erasureKey(s.farmer), journalKey(s.farmer)})
	for _, record := range records {
		switch record.Kind {
		case kindFarmer:
			s.record, err = store.Decode[farmerRecord](record)
		case kindErasure:
			s.erasure, err = store.Decode[erasureMark](record)
		case kindJournal:
			journal, err = store.Decode[*change](record)
		}
		if err != nil {
			break
		}
	}
	return journal, err
}

func (s *Session) readMarks(ctx context.Context, turns []schema.Turn) error {
	keys := make([]store.Key, len(turns))
	for i, turn := range turns {
		keys[i] = turnKey(s.farmer, turn.ID)
	}
	records, err := s.parts.Store.Records(ctx, keys)
	if err != nil {
		return err
	}
	if s.unreplayed != nil {
		records = append(records, s.unreplayed.Records...)
	}
	s.marks = map[string]turnMark{}
	for _, record := range records {
		if record.Kind == kindTurn {
			if s.marks[record.Name], err = store.Decode[turnMark](record); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) sortTurns(ctx context.Context, turns []schema.Turn) error {
	if err := s.readMarks(ctx, turns); err != nil {
		return err
	}
	for _, turn := range turns {
		mark, marked := s.marks[turn.ID]
		again := s.options.RetryRejected && (mark.State == turnRejected || mark.State == turnParked)
		switch {
		case s.erasure.covers(turn.Time), marked && mark.State != turnPending && !again:
		case mark.Blocks > 0:
			s.retried = append(s.retried, turn)
		default:
			s.fresh = append(s.fresh, turn)
		}
	}
	return nil
}

// dropInherited leaves out the turns that a memory cites though no mark names them: another program learned them.
func (s *Session) dropInherited(ctx context.Context) (err error) {
	versions := s.view.Current()
	if s.record.Inherited {
		if versions, err = s.view.Versions(ctx); err != nil {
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
		if s.isRemoved(turn) {
			return fault.Input("turn %q belongs to what a person had removed; leave it out", turn.ID)
		}
	}
	return nil
}

// isRemoved reports whether a person removed what the turn said. Its mark must have been read.
func (s *Session) isRemoved(turn schema.Turn) bool {
	return s.erasure.covers(turn.Time) || s.marks[turn.ID].State == turnForgotten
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

// fingerprint changes with any write to the farmer, also one by a program that keeps no revision.
func (s *Session) fingerprint(ctx context.Context) (string, error) {
	replyUse, err := store.ReplyUse(ctx, s.parts.Store, s.farmer)
	parts := []string{s.record.Revision, strconv.FormatBool(replyUse), strconv.Itoa(len(s.erasure.Decided))}
	for _, entry := range s.view.Current() {
		parts = append(parts, entry.ID, entry.Headline, entry.Account)
	}
	values := s.view.Profile().Values
	for _, field := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, field, values[field])
	}
	return text.Digest(parts...), err
}

package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/moves"
)

// Move is a change of number. The journal holds only this intent, however much the farmer has:
// each step takes what is still under the old number, so a replay goes on where the last try stopped.
//
// The move is under way exactly while the old number's journal holds it. The new number's journal
// points to that, and so is written first and deleted last.
type Move struct {
	moves.Move
	// ProfileChars is the most that the joined standing record may hold.
	ProfileChars int `json:"profile_chars"`
}

func (m *Move) isIn(c *Change) bool {
	return c != nil && c.Move != nil && c.Move.From == m.From && c.Move.To == m.To && c.Move.At.Equal(m.At)
}

// Move carries out a move under the leases of both numbers. A zero At means now.
// Check is called first, when nothing can change any more; if it returns false, nothing is written.
func (j *Journal) Move(ctx context.Context, m Move, check func() (bool, error)) error {
	if m.From == "" || m.To == "" {
		return ErrNoFarmer
	}
	for _, farmer := range []string{m.From, m.To} { // one by one, as a move in a journal needs the other lease
		if err := j.withLease(ctx, farmer, func(l *Lease) error { return l.Recover(ctx) }); err != nil {
			return err
		}
	}
	return j.withLease(ctx, m.From, func(from *Lease) error {
		return j.withLease(ctx, m.To, func(to *Lease) error {
			goOn, err := check()
			if err != nil || !goOn {
				return err
			}
			return j.beginMove(ctx, m, from, to)
		})
	})
}

func (j *Journal) withLease(ctx context.Context, farmer string, do func(*Lease) error) error {
	lease, err := j.Lock(ctx, farmer)
	if err != nil {
		return err
	}
	return errors.Join(do(lease), lease.Release())
}

func (j *Journal) beginMove(ctx context.Context, m Move, from, to *Lease) error {
	cutShort, err := j.Store.Records(ctx, []store.Key{Key(m.From), Key(m.To)})
	if err != nil {
		return err
	}
	if len(cutShort) > 0 { // another writer came, and failed, since the journals were completed
		return ErrInUse
	}
	if err := j.Fit.CheckEmbedder(ctx); err != nil { // a replay may need it
		return err
	}
	if m.At.IsZero() {
		m.At, err = j.timeOfMove(ctx, m)
		if err != nil {
			return err
		}
	}
	c := &Change{Format: moveFormat, Move: &m}
	j.addAudit(ctx, c, "farmer move", m.From, "old number")
	j.addAudit(ctx, c, "farmer move", m.To, "new number")
	if c.err != nil {
		return c.err
	}
	if err := j.completeMove(ctx, c, from, to); err != nil {
		return fmt.Errorf("the move is not complete; run it again: %w", err)
	}
	return nil
}

// timeOfMove is now, or later if need be: after every turn that was read, and after the moves that it follows.
func (j *Journal) timeOfMove(ctx context.Context, m Move) (time.Time, error) {
	at, err := j.lastSaid(ctx, m.From)
	if err != nil {
		return at, err
	}
	all, err := moves.Load(ctx, j.Store)
	for _, earlier := range []moves.Away{all.Of(m.From), all.Of(m.To), all[moves.Key(m.From)], all[moves.Key(m.To)]} {
		at = later(at, earlier.Last().At.Add(time.Millisecond))
	}
	return later(j.Now(), at), err
}

// FinishMove completes the farmer's move, if one was cut short.
func (j *Journal) FinishMove(ctx context.Context, farmer string) error {
	j.finishing.Lock()
	defer j.finishing.Unlock()
	return j.withLease(ctx, farmer, func(l *Lease) error { return l.finishMove(ctx) })
}

func (l *Lease) finishMove(ctx context.Context) error {
	records, err := l.journal.Store.Records(ctx, []store.Key{Key(l.farmer)})
	if err != nil || len(records) == 0 {
		return err
	}
	pending, _ := Decode(records[0]) // one that cannot be read is no move
	if pending == nil || pending.Move == nil {
		return nil
	}
	return l.Replay(ctx, pending)
}

func (l *Lease) replayMove(ctx context.Context, c *Change) error {
	j := l.journal
	m := c.Move
	if m.From == m.To || m.From == "" || m.To == "" || (l.farmer != m.From && l.farmer != m.To) {
		return fault.Input("the farmer's journal holds a move that is not his; restore him from another export")
	}
	if l.farmer == m.From {
		return j.withLease(ctx, m.To, func(to *Lease) error {
			other, err := j.Pending(ctx, m.To)
			if err != nil {
				return err
			}
			if !m.isIn(other) { // only an import brings one journal without the other
				if err := to.Recover(ctx); err != nil {
					return err
				}
			}
			return j.completeMove(ctx, c, l, to)
		})
	}
	return j.withLease(ctx, m.From, func(from *Lease) error {
		other, err := j.Pending(ctx, m.From)
		if err != nil {
			return err
		}
		if !m.isIn(other) { // it had not begun, or had ended
			return l.step(ctx, &Change{Drop: []store.Key{Key(m.To)}})
		}
		return j.completeMove(ctx, c, from, l)
	})
}

// step carries out a part of a move, and leaves the journal as it is.
func (l *Lease) step(ctx context.Context, c *Change) error {
	if c.err != nil {
		return c.err
	}
	ctx, cancel, err := l.forWrite(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	return l.journal.carryOut(ctx, l.farmer, c)
}

// completeMove is the write order of a move. Versions keep their ids, so each is always under one number or the other.
// Their chunks go before them and come back after them, and what binds a number is written before anything arrives there.
func (j *Journal) completeMove(ctx context.Context, c *Change, from, to *Lease) error {
	m, err := j.readMoving(ctx, *c.Move)
	if err != nil {
		return err
	}
	arrival, err := m.arrival(ctx)
	if err != nil {
		return err
	}
	arrival.Records = append(arrival.Records, c.Records...)
	steps := []struct {
		lease  *Lease
		change *Change
	}{
		{to, journalling(m.To, c)},
		{from, journalling(m.From, c)},
		{to, m.bindNew()},
		{from, m.bindOld()},
		{to, arrival},
		{from, m.departure()},
		{from, &Change{Drop: []store.Key{Key(m.From)}}},
		{to, &Change{Drop: []store.Key{Key(m.To)}}},
	}
	for _, s := range steps {
		if err := s.lease.step(ctx, s.change); err != nil {
			return err
		}
	}
	return nil
}

func journalling(farmer string, c *Change) *Change {
	write := new(Change)
	AddRecord(write, Key(farmer), c)
	return write
}

package journal

import (
	"context"
	"errors"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
)

// SetLearning stops the learning of a farmer's turns, or lifts that. It keeps what is stored.
func (j *Journal) SetLearning(ctx context.Context, farmer string, on bool) (err error) {
	if farmer == "" {
		return ErrNoFarmer
	}
	lease, err := j.Lock(ctx, farmer)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lease.Release()) }()
	if err := lease.Recover(ctx); err != nil {
		return err
	}
	mark, _, err := store.Lookup[ErasureMark](ctx, j.Store, ErasureKey(farmer))
	if err != nil {
		return err
	}
	action := "learning on"
	if on {
		mark.resume(j.Now())
	} else {
		action = "learning off"
		learned, err := j.lastSaid(ctx, farmer)
		if err != nil {
			return err
		}
		// A source may keep only whole seconds, and its clock may be ahead of ours.
		mark.stop(later(j.Now().Truncate(time.Second), learned.Add(time.Millisecond)))
	}
	c := new(Change)
	if !mark.IsZero() {
		AddRecord(c, ErasureKey(farmer), mark)
	}
	j.addAudit(ctx, c, action, farmer, "")
	return lease.Commit(ctx, c)
}

// lastSaid returns the time of the farmer's latest turn that has been read.
func (j *Journal) lastSaid(ctx context.Context, farmer string) (last time.Time, err error) {
	err = j.Store.ScanRecords(ctx, KindTurn, farmer, func(r store.Record) error {
		mark, _ := store.Decode[TurnMark](r) // check reports a damaged one
		last = later(last, mark.Time)
		return nil
	})
	return last.UTC(), err
}

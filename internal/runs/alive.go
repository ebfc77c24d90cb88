package runs

import (
	"context"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
)

const (
	// pulse is how often a run that is going on saves its record.
	pulse = 2 * time.Second
	// patience is how long a record must stand still for its run to count as killed.
	patience = 4 * pulse
	// longDead is an age of the last pulse that no difference between two machines' clocks explains.
	longDead = 10 * time.Minute
)

// KeepAlive saves the record of a run that has begun, and again at each pulse until stop returns.
// So a run that is killed can be told from one that is going on, and its counts are recent.
func KeepAlive(ctx context.Context, state store.State, current func() Run) (stop func(), err error) {
	save := func(ctx context.Context) error {
		run := current()
		run.Alive = time.Now().UTC()
		return Save(ctx, state, run)
	}
	if err := save(ctx); err != nil {
		return nil, err
	}
	stopped := make(chan struct{})
	var pulses sync.WaitGroup
	pulses.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(pulse):
				// Never cancelled: a write given up on could land after the run's last.
				_ = save(context.WithoutCancel(ctx)) // the run's own writes will meet the same error
			}
		}
	})
	return func() {
		close(stopped)
		pulses.Wait()
	}, nil
}

// IsAlive reports whether a process is still working on the run. It may watch the record for a few seconds.
func IsAlive(ctx context.Context, state store.State, run Run) (bool, error) {
	if run.Ending != Unfinished || time.Since(run.Alive) > longDead {
		return false, nil
	}
	for until := time.Now().Add(patience); time.Now().Before(until); {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(pulse / 8):
		}
		latest, _, err := Find(ctx, state, run.ID)
		if err != nil {
			return false, err
		}
		if !latest.Alive.Equal(run.Alive) {
			return true, nil
		}
	}
	return false, nil
}

package retry

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var (
	policy  = Policy{Service: "the service", Tries: 3, FirstWait: time.Second, Timeout: 10 * time.Second, Deadline: time.Minute}
	errDown = errors.New("down")
)

// The clock in these tests is synctest's, so the times are exact and nothing waits.
func TestDo(t *testing.T) {
	hang := func(ctx context.Context, _ int) error { <-ctx.Done(); return ctx.Err() }
	failing := func(err error, times int) func(context.Context, int) error {
		return func(_ context.Context, try int) error {
			if try > times {
				return nil
			}
			return err
		}
	}
	for name, c := range map[string]struct {
		try         func(context.Context, int) error
		callerWaits time.Duration
		tries       int
		outage      bool
		is          error
		least, most time.Duration
	}{
		"passes": {failing(Transient(errDown, 0), 2), time.Hour, 3, false, nil, 1500 * time.Millisecond,
			5 * time.Second},
		"keeps failing": {failing(Transient(errDown, 0), 9), time.Hour, 3, true, errDown, 1500 * time.Millisecond,
			5 * time.Second},
		"fails for good": {failing(errDown, 9), time.Hour, 1, false, errDown, 0, 0},
		"asks for a wait": {failing(Transient(errDown, 20*time.Second), 1), time.Hour, 2, false, nil,
			20 * time.Second, 20 * time.Second},
		"asks for too long a wait": {failing(Transient(errDown, time.Hour), 1), time.Hour, 1, true, errDown, 0, time.Minute},
		"hangs":                    {hang, time.Hour, 3, true, ErrUnavailable, 30 * time.Second, 35 * time.Second},
		"caller gives up":          {hang, 5 * time.Second, 1, false, context.DeadlineExceeded, 5 * time.Second, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), c.callerWaits)
				defer cancel()
				start, tries := time.Now(), 0
				got, err := Do(ctx, policy, func(ctx context.Context) (int, error) { tries++; return tries, c.try(ctx, tries) })
				if !errors.Is(err, c.is) || errors.Is(err, ErrUnavailable) != c.outage || tries != c.tries ||
					(err == nil && got != tries) {
					t.Errorf("got %d and %v after %d tries", got, err, tries)
				}
				if waited := time.Since(start); waited < c.least || waited > c.most {
					t.Errorf("waited %s", waited)
				}
			})
		})
	}
}

func TestDeadlineBoundsAllTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		endless, start := policy, time.Now()
		endless.Tries = 1000
		_, err := Do(t.Context(), endless, func(ctx context.Context) (int, error) { <-ctx.Done(); return 0, ctx.Err() })
		if !errors.Is(err, ErrUnavailable) || !strings.HasPrefix(err.Error(), "the service is unavailable") ||
			time.Since(start) > time.Minute {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

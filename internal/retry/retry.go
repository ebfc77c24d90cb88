// Package retry tries a call to an outside service again, with backoff and a deadline.
package retry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// ErrUnavailable marks an outage: the service kept failing in a way that may pass by itself.
var ErrUnavailable = errors.New("unavailable")

// Policy bounds the tries of one call.
type Policy struct {
	// Service names what is called, for messages.
	Service string
	Tries   int
	// FirstWait doubles after each try, with jitter.
	FirstWait time.Duration
	// Timeout bounds one try, and Deadline all of them with their waits.
	Timeout  time.Duration
	Deadline time.Duration
}

type transient struct {
	error
	after time.Duration
}

func (t transient) Unwrap() []error {
	if t.after > 0 {
		return []error{t.error, &backoff.RetryAfterError{Duration: t.after}}
	}
	return []error{t.error}
}

// Transient marks err as worth another try: after the given wait, or by backoff if that is zero.
func Transient(err error, after time.Duration) error { return transient{err, after} }

// Do calls try until it succeeds, fails with an error that is not [Transient], or the policy is
// spent, which gives [ErrUnavailable]. A try that times out is transient.
func Do[T any](ctx context.Context, p Policy, try func(context.Context) (T, error)) (T, error) {
	bounded, cancel := context.WithTimeout(ctx, p.Deadline)
	defer cancel()
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = p.FirstWait
	waits.Multiplier = 2

	var last error
	result, err := backoff.Retry(bounded, func() (T, error) {
		once, cancel := context.WithTimeout(bounded, p.Timeout)
		defer cancel()
		result, err := try(once)
		if err != nil && once.Err() != nil {
			err = Transient(fmt.Errorf("no answer in %s", min(p.Timeout, p.Deadline)), 0)
		}
		last = err
		if err != nil && !errors.As(err, new(transient)) {
			return result, backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(uint(max(p.Tries, 1))), backoff.WithMaxElapsedTime(p.Deadline))

	var passing transient
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case errors.As(last, &passing):
		return result, fmt.Errorf("%s is %w: %w", p.Service, ErrUnavailable, passing.error)
	}
	return result, last
}

package runs

import (
	"errors"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
)

// The causes that runs and applied plans share.
const (
	CauseInterrupted = "it was interrupted"
	CauseInUse       = "some farmers were in use by another run or command"
)

// CauseOf names the kind of an error. Its own words are never stored: they may quote a turn, a farmer or a server.
func CauseOf(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, retry.ErrUnavailable):
		return "a service was out of reach; see doctor"
	case errors.Is(err, fault.ErrInput):
		return "a setting, a key or the input was refused; see doctor and the run's log"
	case errors.Is(err, fault.ErrPartial):
		return "work is left for the next run; see the run's log"
	}
	return "an unexpected error; see the run's log"
}

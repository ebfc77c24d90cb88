package temporal

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/writer"
)

// cause stands for an error in a history, since a server's own words may repeat what it was sent.
type cause string

const (
	inUse       cause = "in_use"
	unavailable cause = "unavailable"
	interrupted cause = "interrupted"
	refused     cause = "refused"
	noList      cause = "no_list"
	failed      cause = "failed"
	spent       cause = "spent"
	unread      cause = "unread"
	turnsLeft   cause = "turns_left"
)

var sentences = map[cause]string{
	inUse:       "the farmer is in use by another run or command",
	unavailable: "the model or another service is down; the worker's log says which",
	interrupted: "interrupted; nothing is lost",
	refused:     "a setting was refused; the worker's log says which",
	noList:      intake.ErrNoList.Error(),
	failed:      "some of the work failed; the worker's log says why",
	spent:       "the calls or the time for this run are spent",
	unread:      "Langfuse could not be read whole, or in time; nothing is skipped, and the next run goes on",
	turnsLeft:   "some turns were blocked, or their farmer was in use",
}

func causeOf(ctx context.Context, err error) cause {
	switch {
	case ctx.Err() != nil:
		return interrupted
	case errors.Is(err, intake.ErrNoList):
		return noList
	case errors.Is(err, writer.ErrInUse):
		return inUse
	case errors.Is(err, fault.ErrInput):
		return refused
	case errors.Is(err, retry.ErrUnavailable):
		return unavailable
	case errors.Is(err, fault.ErrPartial) && activity.GetInfo(ctx).ActivityType.Name == divideActivity:
		return unread
	}
	return failed
}

func (c cause) failure(final bool) error {
	return sdk.NewApplicationErrorWithOptions(sentences[c], string(c), sdk.ApplicationErrorOptions{NonRetryable: final})
}

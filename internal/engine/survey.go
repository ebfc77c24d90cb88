package engine

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// surveyed is how many farmers are looked at side by side.
const surveyed = 8

// survey shows look each farmer who has pending turns, by his position, in a session that cannot write.
// It calls no model. A farmer whose records cannot be read is left out, to fail alone when he is learned.
func (r *run) survey(
	ctx context.Context,
	farmers []string,
	turnsOf func(farmer string) ([]schema.Turn, error),
	look func(at int, session *writer.Session),
) error {
	group, lookCtx := errgroup.WithContext(ctx)
	group.SetLimit(surveyed)
	for at, farmer := range farmers {
		if lookCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			turns, err := turnsOf(farmer)
			if err != nil || len(turns) == 0 {
				return err
			}
			options := writer.Options{DryRun: true, NoModel: true, RetryRejected: r.job.RetryRejected}
			session, err := r.parts.Writer.Begin(lookCtx, farmer, turns, options)
			if errors.Is(err, retry.ErrUnavailable) || errors.Is(err, fault.ErrInput) {
				return err
			}
			if len(slices.Concat(session.Pending())) > 0 {
				look(at, session)
			}
			return session.Close()
		})
	}
	return errors.Join(group.Wait(), context.Cause(ctx))
}

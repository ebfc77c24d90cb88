package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/runs/intake"
)

// division is a run's turns, and the farmers to visit in order.
type division struct {
	turns   *intake.Intake
	farmers []string
	// unfinished holds those whose last write was cut short. They are visited even with no new turn,
	// since they may have none for a long time.
	unfinished map[string]bool
}

// divide reads the turns and orders the farmers. It writes nothing. Close the result's turns.
func (r *run) divide(ctx context.Context) (division, error) {
	in, err := r.read(ctx)
	if err != nil {
		return division{}, err
	}
	unfinished, err := r.unfinished(ctx)
	if err != nil {
		return division{}, errors.Join(err, in.Close())
	}
	work := division{turns: in, unfinished: map[string]bool{}}
	for _, farmer := range unfinished {
		work.unfinished[farmer] = true
		if !in.Turns().Has(farmer) {
			work.farmers = append(work.farmers, farmer)
		}
	}
	work.farmers = append(work.farmers, in.Farmers()...)
	return work, nil
}

func (r *run) read(ctx context.Context) (*intake.Intake, error) {
	request := r.job.Request
	if r.job.RetryRejected && request.GoesOn() {
		backlog, err := r.parts.Writer.Backlog(ctx, "")
		if err != nil {
			return nil, err
		}
		for _, turn := range backlog {
			if r.job.covers(turn.Farmer) {
				request.Again = append(request.Again, turn.Turn)
			}
		}
	}
	ctx, cancel := r.budget.bind(ctx)
	defer cancel()
	in, err := intake.Read(ctx, r.intake, request)
	if err != nil {
		return nil, interruptedOr(ctx, err)
	}
	if collapse := in.Collapse(); collapse != "" {
		r.result.Collapsed = true
		r.job.Log.Warn(collapse)
	}
	turns := in.Turns()
	tally := turns.Tally()
	r.result.Farmers = len(turns.Farmers())
	r.result.TurnsRead = turns.Len()
	r.result.Read = tally
	if len(tally.Skipped) > 0 || tally.Cut > 0 || turns.Len() == 0 {
		r.job.Log.Info(strings.TrimSuffix("read "+tally.String()+". "+tally.Advice(), ". "))
	}
	return in, nil
}

func (r *run) unfinished(ctx context.Context) ([]string, error) {
	if r.job.DryRun {
		return nil, nil
	}
	farmers, err := r.parts.Writer.Unfinished(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(farmers, func(farmer string) bool { return !r.job.covers(farmer) }), nil
}

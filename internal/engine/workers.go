package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/runs/intake"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// lookups is how many farmers' marks are read side by side.
const lookups = 8

// Divide is the first step of a scheduled run that workers share. It stores a work list, in place of any earlier
// one, and records the run. With an error, or no share to hand out, the run is over and its record complete.
func (e *Engine) Divide(ctx context.Context, job Job) (Divided, error) {
	job.Request = intake.Request{}
	r := e.runOf(job)
	shares, err := r.shareOut(ctx)
	if err != nil || shares == 0 {
		err = r.end(ctx, err)
		return Divided{Run: r.result.Run}, err
	}
	if r.stopPulse != nil { // from here on no one process has the run
		r.stopPulse()
	}
	return Divided{Run: r.result.Run, Shares: shares}, runs.Save(ctx, e.parts.Store, r.result.Run)
}

// Divided is a run's record, and the number of shares in its work list.
type Divided struct {
	Run    runs.Run
	Shares int
}

func (r *run) shareOut(ctx context.Context) (shares int, err error) {
	if err := r.open(ctx, r.check); err != nil {
		return 0, err
	}
	work, err := r.choose(ctx)
	if err != nil {
		return 0, err
	}
	defer work.turns.Close()
	shares, err = r.writeList(ctx, work)
	if err != nil {
		return 0, err
	}
	if err := work.turns.Commit(ctx, shares > 0); err != nil {
		return 0, err
	}
	r.job.Log.Info("run divided", "turns_read", r.result.TurnsRead,
		"farmers_with_work", shares, "turns_waiting", work.turns.Waiting())
	return shares, nil
}

// writeList stores the shares that have work, and returns their number.
func (r *run) writeList(ctx context.Context, work division) (int, error) {
	if err := intake.DropLists(ctx, r.intake); err != nil {
		return 0, err
	}
	list := intake.ListOf(r.intake, r.result.ID)
	count := 0
	for farmers := range slices.Chunk(work.farmers, intake.PageSize) {
		shares, err := r.sharesWithWork(ctx, work, farmers)
		if err != nil {
			return 0, err
		}
		if len(shares) == 0 {
			continue
		}
		if count == 0 {
			if err := list.Open(ctx, work.turns, len(work.farmers)); err != nil {
				return 0, err
			}
		}
		for _, share := range shares {
			share.Number = count
			count++
		}
		if err := list.Add(ctx, work.turns, shares); err != nil {
			return 0, err
		}
	}
	return count, nil
}

// sharesWithWork narrows each farmer's share to his pending turns, and settles those who have no work.
func (r *run) sharesWithWork(ctx context.Context, work division, farmers []string) ([]*intake.Share, error) {
	shares := make([]*intake.Share, len(farmers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lookups)
	for i, farmer := range farmers {
		group.Go(func() error {
			share, ready, err := work.turns.ShareOf(farmer)
			if err != nil {
				return err
			}
			pending, err := r.pending(ctx, farmer, ready)
			if err != nil {
				return err
			}
			share.Leave(pending, ready)
			share.Work.TurnsNew = len(pending)
			if len(pending) == 0 && !work.unfinished[farmer] {
				work.turns.Settle(share)
				return nil
			}
			shares[i] = share
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(shares, func(share *intake.Share) bool { return share == nil }), nil
}

// pending picks the turns that are still to be learned.
func (r *run) pending(ctx context.Context, farmer string, turns []schema.Turn) ([]schema.Turn, error) {
	if len(turns) == 0 {
		return nil, nil
	}
	session, err := r.parts.Writer.Begin(ctx, farmer, turns, writer.Options{DryRun: true})
	switch {
	case err == nil:
		return slices.Concat(session.Pending()), session.Close()
	case ctx.Err() != nil, errors.Is(err, retry.ErrUnavailable), errors.Is(err, fault.ErrInput):
		return nil, err
	}
	return turns, nil // a farmer whose records cannot be read gets a share, so that he fails alone
}

// Attempt is one try at a share of a work list.
type Attempt struct {
	RunID string
	Share int
	// IsRetry is set if an earlier attempt may have done some of the work.
	IsRetry bool
}

// Learned is what became of an attempt.
type Learned struct {
	// Work is what this attempt did.
	Work runs.Run
	// Calls counts the model calls of all the attempts at the share.
	Calls int
	// Outage is set if a service was down. See [Outages].
	Outage bool
}

// Learn learns one share of a work list, and saves in it what it did and what it left. It can be repeated, on any
// worker. Blocked turns and an outage are results, not errors: the next run reads those turns again.
func (e *Engine) Learn(ctx context.Context, job Job, attempt Attempt) (Learned, error) {
	job = job.withDefaults()
	share, err := intake.ListOf(e.intake, attempt.RunID).Share(ctx, attempt.Share)
	if err != nil || share == nil {
		return Learned{}, err
	}
	work, err := e.learnStored(ctx, job, attempt, share)
	learned := Learned{Work: work, Calls: share.Work.ModelCalls}
	if errors.Is(err, retry.ErrUnavailable) { // the service's own client has tried again already
		job.Log.Warn("a service is down", "error", err)
		learned.Outage = true
		return learned, nil
	}
	return learned, err
}

func (e *Engine) learnStored(ctx context.Context, job Job, attempt Attempt, share *intake.Share) (runs.Run, error) {
	r, err := e.joinRun(ctx, job, attempt, share.Farmer)
	if err != nil {
		return runs.Run{}, err
	}
	langfuse, err := e.langfuse()
	if err != nil {
		return runs.Run{}, err
	}
	turns, err := intake.ListOf(e.intake, attempt.RunID).Turns(ctx, share, langfuse)
	if err != nil {
		return runs.Run{}, err
	}
	err = r.forEach(ctx, []string{share.Farmer}, func(ctx context.Context, report *FarmerReport) error {
		return r.learn(ctx, share, turns, report)
	})
	if r.result.FarmersInUse > 0 {
		return runs.Run{}, writer.ErrInUse
	}
	onlyBlocked := errors.Is(err, fault.ErrPartial) && ctx.Err() == nil && r.stopped == nil
	if err == nil || onlyBlocked {
		err = r.lastOutage
	}
	r.result.Farmers = 1

	// The share counts its own turns, each once however many attempts see it.
	spent := r.result.Run
	spent.TurnsNew = 0
	spent.TurnsLeft = 0
	share.Work.Add(spent)
	unsaved := intake.ListOf(e.intake, attempt.RunID).Save(context.WithoutCancel(ctx), share)
	return r.result.Run, cmp.Or(err, unsaved)
}

// joinRun is newRun for an attempt at one farmer's share of a run that [Engine.Divide] has recorded.
func (e *Engine) joinRun(ctx context.Context, job Job, attempt Attempt, farmer string) (*run, error) {
	r, err := e.newRun(ctx, job)
	if err != nil {
		return nil, err
	}
	r.result.ID = attempt.RunID
	r.recorded = true
	if !attempt.IsRetry {
		return r, nil
	}
	backlog, err := e.parts.Writer.Backlog(ctx, farmer)
	if err != nil {
		return nil, err
	}
	r.alreadyBlocked = map[string]bool{}
	for _, turn := range backlog {
		r.alreadyBlocked[turn.Turn] = turn.RunID == attempt.RunID
	}
	return r, nil
}

// Closing says how far the workers got with a list.
type Closing struct {
	RunID  string
	Shares int
	// Begun is how many of the first shares were handed out.
	Begun int
	// Failed is set after a failure that running again may not mend.
	Failed bool
	// Cause is recorded unless the run is done.
	Cause string
}

// Close commits a work list, completes the run's record and drops the list, in that order. It can be repeated.
func (e *Engine) Close(ctx context.Context, closing Closing) (runs.Run, error) {
	record, found, err := runs.Find(ctx, e.parts.Store, closing.RunID)
	if err != nil {
		return runs.Run{}, err
	}
	if !found {
		return runs.Run{}, intake.ErrNoList
	}
	list := intake.ListOf(e.intake, closing.RunID)
	if record.Ending != runs.Unfinished {
		return record, list.Drop(ctx)
	}
	work, err := list.Commit(ctx, closing.Begun)
	if err != nil {
		return runs.Run{}, err
	}
	record.Add(work)
	record.Ended = e.parts.Now().UTC()
	switch {
	case closing.Failed:
		record.Ending = runs.Failed
	case closing.Begun < closing.Shares || record.TurnsLeft > 0 || record.Parked > 0:
		record.Ending = runs.Partial
	default:
		record.Ending = runs.Done
	}
	if record.Ending != runs.Done {
		record.Cause = closing.Cause
	}
	if err := runs.Finish(ctx, e.parts.Store, &record); err != nil {
		return runs.Run{}, err
	}
	return record, list.Drop(ctx)
}

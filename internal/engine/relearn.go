package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// Relearn reads done turns again, and has the writer commit the difference for each farmer whose turns were all
// read. It neither heeds nor moves the watermark, and makes no turn due.
func (e *Engine) Relearn(ctx context.Context, job Job) (Result, error) {
	if job.GoesOn() {
		job.Days = source.DefaultDays
	}
	r := e.runOf(job)
	r.result.Job = runs.JobRelearn
	r.publish()
	err := r.open(ctx, e.check)
	if err == nil {
		err = r.relearnAll(ctx)
	}
	err = r.end(ctx, err)
	return r.result, err
}

func (r *run) relearns() bool { return r.result.Job == runs.JobRelearn }

func (r *run) relearnAll(ctx context.Context) error {
	in, err := r.read(ctx)
	if err != nil {
		r.result.Cause = "the turns could not be read: " + runs.CauseOf(err)
		return err
	}
	defer in.Close()
	farmers, err := r.fromWhereItStopped(ctx, r.job.sample(in.Farmers()))
	if err != nil {
		return interruptedOr(ctx, err)
	}
	r.result.Farmers = len(farmers)
	r.publish()
	through := make([]bool, len(farmers))
	err = r.forEach(ctx, farmers, func(ctx context.Context, report *FarmerReport) error {
		turns, err := in.Turns().Of(report.Farmer)
		if err != nil {
			return err
		}
		err = r.relearn(ctx, turns, report)
		through[report.Index] = err == nil && (report.TurnsLeft == 0 || !r.halted(ctx))
		return err
	})
	if first := slices.Index(through, false); first >= 0 {
		r.result.Unreached = text.Digest(farmers[first])
	}
	return err
}

// fromWhereItStopped puts first the farmers whom the last relearn did not reach: no mark shows who was found unchanged.
func (r *run) fromWhereItStopped(ctx context.Context, farmers []string) ([]string, error) {
	past, err := runs.List(ctx, r.parts.Store)
	if err != nil {
		return nil, err
	}
	last := slices.IndexFunc(past, func(run runs.Run) bool { return run.Job == runs.JobRelearn && run.ID != r.result.ID })
	if last < 0 || past[last].Unreached == "" {
		return farmers, nil
	}
	first := max(0, slices.IndexFunc(farmers, func(farmer string) bool { return text.Digest(farmer) == past[last].Unreached }))
	return slices.Concat(farmers[first:], farmers[:first]), nil
}

func (r *run) relearn(ctx context.Context, turns []schema.Turn, report *FarmerReport) error {
	relearning, err := r.parts.Writer.Relearn(ctx, report.Farmer, turns, r.writerOptions())
	if err != nil {
		return err
	}
	err = r.readAgain(ctx, relearning, report)
	return errors.Join(err, relearning.Close())
}

func (r *run) readAgain(ctx context.Context, relearning *writer.Relearning, report *FarmerReport) error {
	_, turns := relearning.Session().Pending()
	if len(turns) == 0 {
		return nil
	}
	report.TurnsNew = len(turns)
	report.TurnsLeft = len(turns)
	if err := r.start(ctx, r.parts.Now()); err != nil {
		return err
	}
	reading := FarmerReport{Farmer: report.Farmer}
	l := &learner{run: r, session: relearning.Session(), report: &reading, done: map[string]bool{}}
	whole, err := l.inBatches(ctx, turns, r.job.BatchSize)
	if err != nil || !whole {
		report.Results = slices.DeleteFunc(reading.Results, func(result schema.Result) bool { return result.Outcome != schema.Blocked })
		return err
	}
	report.Results, err = relearning.Commit(ctx)
	if err == nil {
		report.TurnsLeft = 0
	}
	return err
}

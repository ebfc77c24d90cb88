package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/amulmemory/amul-memory/internal/llm"
)

const (
	// callsPerBatch is what a batch needs when something in it is worth keeping: a proposal and a judgement.
	callsPerBatch = 2
	// minGrace is the least time that the batches in hand get after the run's time is spent.
	minGrace = 3 * time.Second
)

var errTimeSpent = errors.New("the time for this run is spent")

// budget lets a batch begin only if it is likely to end. One that is cut off has wasted its
// calls, and a run that began more than it could finish might never get anywhere.
type budget struct {
	maxCalls int
	// deadline, unless zero, is when the last batch may begin, and lastCall when the batches in hand are cut off.
	deadline time.Time
	lastCall time.Time
	meter    llm.Meter

	changed  sync.Cond
	inFlight int
}

func newBudget(job Job) *budget {
	b := &budget{changed: sync.Cond{L: new(sync.Mutex)}}
	if job.usesModel() {
		b.maxCalls = job.MaxCalls
	}
	if job.MaxDuration > 0 {
		b.deadline = time.Now().Add(job.MaxDuration)
		b.lastCall = b.deadline.Add(max(job.MaxDuration/10, minGrace))
	}
	return b
}

// bind returns a context under which calls are counted and the hard limits hold.
func (b *budget) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx = llm.WithBudget(llm.WithMeter(ctx, &b.meter), b.maxCalls)
	if b.deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, b.lastCall, errTimeSpent)
}

// forSurvey returns a context that ends when a quarter of the time that is left has passed.
func (b *budget) forSurvey(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Until(b.deadline)/4)
}

// admit lets a batch begin, waiting if the batches in hand may yet leave enough calls.
func (b *budget) admit() (release func(), err error) {
	b.changed.L.Lock()
	defer b.changed.L.Unlock()
	for {
		if !b.deadline.IsZero() && time.Now().After(b.deadline) {
			return nil, errTimeSpent
		}
		used := b.meter.Usage().Calls
		if b.maxCalls == 0 || used+callsPerBatch*(b.inFlight+1) <= b.maxCalls || used+b.inFlight == 0 {
			break
		}
		if b.inFlight == 0 {
			return nil, llm.ErrBudgetSpent
		}
		b.changed.Wait()
	}
	b.inFlight++
	return func() {
		b.changed.L.Lock()
		defer b.changed.L.Unlock()
		b.inFlight--
		b.changed.Broadcast()
	}, nil
}

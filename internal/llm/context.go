package llm

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Generation is one request that the model answered.
type Generation struct {
	Model string
	// Schema names the answer that [Client.Structured] asked for; it is empty for [Client.Chat].
	Schema  string
	Request Request
	// Reply has its Usage even if Err is set.
	Reply Reply
	// Err says why the answer was of no use.
	Err error
	// Start and End leave out the wait for a permit.
	Start, End time.Time

	cached bool
}

// Seconds is how long the model took.
func (g Generation) Seconds() float64 { return g.End.Sub(g.Start).Seconds() }

// WithObserver has observe called after each generation under ctx, on the goroutine that asked for
// it. Observers further out are called too. They must not change what they are shown.
func WithObserver(ctx context.Context, observe func(Generation)) context.Context {
	return WithAnswerObserver(ctx, func(g Generation) {
		if !g.cached {
			observe(g)
		}
	})
}

// WithAnswerObserver is [WithObserver] for every answer, also one from a [Cache], which has the cost that it had then.
func WithAnswerObserver(ctx context.Context, observe func(Generation)) context.Context {
	return attach(ctx, observer(observe))
}

type observer func(Generation)

func notify(ctx context.Context, g Generation) {
	for _, observe := range attached[observer](ctx) {
		observe(g)
	}
}

// Meter adds up usage. Its zero value is ready, and it is safe for concurrent use.
type Meter struct {
	mu    sync.Mutex
	total Usage
}

// WithMeter makes every call under ctx add to m, as well as to the meters further out.
func WithMeter(ctx context.Context, m *Meter) context.Context {
	return WithObserver(ctx, func(g Generation) { m.add(g.Reply.Usage) })
}

// Usage returns the total so far.
func (m *Meter) Usage() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}

func (m *Meter) add(u Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total.Calls += u.Calls
	m.total.PromptTokens += u.PromptTokens
	m.total.CompletionTokens += u.CompletionTokens
	m.total.PromptChars += u.PromptChars
}

// WithBudget allows that many answered requests under ctx; later calls fail with [ErrBudgetSpent].
// Zero sets no limit. Budgets further out apply too.
func WithBudget(ctx context.Context, calls int) context.Context {
	if calls == 0 {
		return ctx
	}
	b := new(budget)
	b.left.Store(int64(calls))
	return attach(ctx, b)
}

type budget struct{ left atomic.Int64 }

func (b *budget) take() bool {
	for {
		left := b.left.Load()
		if left <= 0 {
			return false
		}
		if b.left.CompareAndSwap(left, left-1) {
			return true
		}
	}
}

// reserve takes one call from each budget before it is made, so that concurrent calls cannot overspend.
func reserve(budgets []*budget) bool {
	for i, b := range budgets {
		if !b.take() {
			refund(budgets[:i])
			return false
		}
	}
	return true
}

func refund(budgets []*budget) {
	for _, b := range budgets {
		b.left.Add(1)
	}
}

type attachedKey[T any] struct{}

func attach[T any](ctx context.Context, value T) context.Context {
	return context.WithValue(ctx, attachedKey[T]{}, append(slices.Clip(attached[T](ctx)), value))
}

func attached[T any](ctx context.Context) []T {
	values, _ := ctx.Value(attachedKey[T]{}).([]T)
	return values
}

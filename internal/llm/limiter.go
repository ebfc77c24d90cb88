package llm

import (
	"context"
	"slices"
	"sync"
	"time"
)

// limiter bounds the requests in flight, first come first served. The bound starts at the setting,
// halves on a 429 or a marked slowdown, and grows back as answers arrive.
type limiter struct {
	most int

	mu              sync.Mutex
	limit, inFlight int
	waiting         []chan struct{}
	// era counts the halvings. A request from an earlier era says nothing about the present limit,
	// so a burst of 429s halves it once.
	era int
	// answers counts toward the next rise.
	answers int
	pace    pace
}

func newLimiter(most int) *limiter {
	return &limiter{most: most, limit: most}
}

// A permit allows one in-flight request. It belongs to one goroutine.
type permit struct {
	*limiter
	startedIn int
	held      bool
	throttles int
}

func (l *limiter) acquire(ctx context.Context) (*permit, error) {
	p := &permit{limiter: l}
	l.mu.Lock()
	defer l.mu.Unlock()
	p.queue(ctx, len(l.waiting))
	if !p.held {
		return nil, context.Cause(ctx)
	}
	return p, nil
}

// queue waits at the given position until p is held or ctx ends. It unlocks the mutex meanwhile.
func (p *permit) queue(ctx context.Context, position int) {
	admitted := make(chan struct{})
	p.waiting = slices.Insert(p.waiting, position, admitted)
	p.admit()
	p.mu.Unlock()
	select {
	case <-admitted:
	case <-ctx.Done():
	}
	p.mu.Lock()
	p.held = true
	p.startedIn = p.era
	if ctx.Err() == nil {
		return
	}
	if at := slices.Index(p.waiting, admitted); at >= 0 {
		p.waiting = slices.Delete(p.waiting, at, at+1)
		p.held = false
		return
	}
	p.leave()
	p.admit()
}

func (l *limiter) admit() {
	for l.inFlight < l.limit && len(l.waiting) > 0 {
		close(l.waiting[0])
		l.waiting = l.waiting[1:]
		l.inFlight++
	}
}

func (p *permit) leave() {
	if p.held {
		p.held = false
		p.inFlight--
	}
}

// throttled takes note of a 429, and holds the next try back until it fits under the lowered limit.
func (p *permit) throttled(ctx context.Context) {
	// The retry policy is quick, to notice an outage soon; a busy server deserves more patience.
	p.throttles++
	if p.throttles > 2 {
		select {
		case <-time.After(time.Duration(p.throttles-2) * time.Second):
		case <-ctx.Done():
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.startedIn == p.era {
		p.halve()
	}
	p.leave()
	p.queue(ctx, 0)
}

// release gives the permit up. The timing is nil if the model did not answer.
func (p *permit) release(t *timing) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leave()
	if t != nil && p.startedIn == p.era && p.throttles == 0 {
		p.answered(*t)
	}
	p.admit()
}

func (l *limiter) answered(t timing) {
	if l.pace.slowedBy(t) {
		l.halve()
		return
	}
	l.answers++
	if l.answers >= max(l.limit, paceWindow) {
		l.limit = min(l.limit+max(l.limit/4, 1), l.most)
		l.answers = 0
	}
}

func (l *limiter) halve() {
	l.limit = max(l.limit/2, 1)
	l.answers = 0
	l.era++
}

// timing is how long an answered request took, and how much work it was.
type timing struct {
	took  time.Duration
	usage Usage
}

const (
	paceWindow = 8
	// A slowdown is marked when answers take this many times as long, and at least this much longer.
	slowFactor = 3
	slowMargin = 500 * time.Millisecond
	// promptCharsPerStep is roughly how much prompt a server reads while it would write one token.
	promptCharsPerStep = 200
)

// pace notices a marked slowdown. Both the time of an answer and its time for each token must have
// grown: longer answers raise only the first, and shorter ones only the second.
type pace struct {
	whole, perToken gauge
}

func (p *pace) slowedBy(t timing) bool {
	steps := 1 + t.usage.CompletionTokens + t.usage.PromptChars/promptCharsPerStep
	whole := p.whole.slowedBy(t.took, slowMargin)
	perToken := p.perToken.slowedBy(t.took/time.Duration(steps), 0)
	return whole && perToken
}

// gauge compares the median of each window of durations with the usual one.
type gauge struct {
	window []time.Duration
	usual  time.Duration
}

func (g *gauge) slowedBy(d, margin time.Duration) bool {
	g.window = append(g.window, d)
	if len(g.window) < paceWindow {
		return false
	}
	slices.Sort(g.window)
	median := g.window[(paceWindow-1)/2]
	g.window = g.window[:0]
	if g.usual == 0 {
		g.usual = median
	}
	slowed := median > slowFactor*g.usual && median > g.usual+margin
	// The usual pace follows the server, so one that stays slow whatever we do is not throttled for good.
	g.usual += (median - g.usual) / 8
	return slowed
}

// Package tracing reports runs to Langfuse: one trace for each farmer who had work, under his
// pseudonym, with the generations, their tokens, and the outcome of each proposal.
//
// All text is masked before it is sent. Nothing here can fail a run or make it wait, but for a short
// flush at its end: what the server does not take in time is dropped, and counted in one warning.
//
// The events are those of henomis/langfuse-go, but its client is not used. That one can only take
// its keys from LANGFUSE_*, which here are the source's, falls back to a public host, prints its
// errors to stdout, and queues without bound.
package tracing

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/henomis/langfuse-go/model"
	"golang.org/x/sync/semaphore"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// maxEventBytes bounds the text of one event. A request is closed at that size too, which keeps
	// it under Langfuse's 3.5 MB even if every byte needs escaping.
	maxEventBytes = 256 << 10
	// maxQueuedBytes bounds what waits to be sent. Each event counts eventOverhead beyond its text.
	maxQueuedBytes = 16 << 20
	eventOverhead  = 2 << 10

	// linger is how long an event waits for others to share its request.
	linger    = time.Second
	flushWait = 3 * time.Second
)

// Run traces one run. It is safe for concurrent use, and a nil Run traces nothing.
type Run struct {
	id     string
	log    *slog.Logger
	client *client

	queue chan pending
	room  *semaphore.Weighted
	stop  context.CancelFunc
	done  chan struct{}

	made, taken atomic.Int64
	failure     atomic.Pointer[error]
}

// pending is an event that is not built yet, so that masking is done off the run's goroutines.
type pending struct {
	size  int64
	build func() event
}

// event is a trace, or with generation set, one step of it.
type event struct {
	trace      model.Trace
	generation *model.Generation
	end        time.Time
}

// Start begins the tracing of a run, or returns nil if none is set. The caller must close it.
func Start(cfg config.Tracing, runID string, log *slog.Logger) *Run {
	if !cfg.IsSet() {
		return nil
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &Run{
		id: runID, log: log, client: newClient(cfg), stop: stop, done: make(chan struct{}),
		queue: make(chan pending, maxQueuedBytes/eventOverhead), room: semaphore.NewWeighted(maxQueuedBytes),
	}
	go r.send(ctx)
	return r
}

// Outcome is what became of a farmer's share of a run.
type Outcome struct {
	TurnsNew, TurnsLeft int
	Results             []schema.Result
	Err                 error
}

// Farmer traces the generations under the returned context. Call end when his work is over.
func (r *Run) Farmer(ctx context.Context, pseudonym string) (_ context.Context, end func(Outcome)) {
	if r == nil {
		return ctx, func(Outcome) {}
	}
	trace := model.Trace{
		ID:        newID(16),
		Name:      source.OwnTraceName,
		UserID:    pseudonym,
		SessionID: r.id,
		Timestamp: new(time.Now().UTC()),
	}
	var meter llm.Meter
	ctx = llm.WithObserver(llm.WithMeter(ctx, &meter), func(g llm.Generation) {
		g.Request.Messages = slices.Clone(g.Request.Messages)
		size := sizeOf(g)
		if size > maxEventBytes {
			g = withoutText(g)
			size = 0
		}
		r.add(size, func() event { return event{trace, generationOf(trace.ID, g), g.End} })
	})
	return ctx, func(outcome Outcome) {
		usage := meter.Usage()
		ended := time.Now()
		if outcome.TurnsNew+len(outcome.Results)+usage.Calls == 0 && outcome.Err == nil {
			return
		}
		summary, size := summarize(outcome, usage)
		r.add(size, func() event {
			whole := trace
			whole.Output = summary.masked()
			return event{trace: whole, end: ended}
		})
	}
}

// add never blocks: the queue has a place for as many events as the room allows.
func (r *Run) add(textBytes int, build func() event) {
	r.made.Add(1)
	if size := int64(textBytes + eventOverhead); r.room.TryAcquire(size) {
		r.queue <- pending{size, build}
	}
}

func (r *Run) send(ctx context.Context) {
	defer close(r.done)
	for first := range r.queue {
		events, size := r.gather(first)
		taken, err := r.client.send(ctx, events)
		r.room.Release(size)
		r.taken.Add(int64(taken))
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			r.failure.CompareAndSwap(nil, &err)
		}
	}
}

func (r *Run) gather(first pending) (events []event, size int64) {
	events = []event{first.build()}
	size = first.size
	for due := time.After(linger); size < maxEventBytes; {
		select {
		case next, open := <-r.queue:
			if !open {
				return events, size
			}
			events = append(events, next.build())
			size = size + next.size
		case <-due:
			return events, size
		}
	}
	return events, size
}

// Close sends what is left, for a few seconds at most. Every farmer's work must be over.
func (r *Run) Close() { r.closeWithin(flushWait) }

func (r *Run) closeWithin(wait time.Duration) {
	if r == nil {
		return
	}
	close(r.queue)
	select {
	case <-r.done:
	case <-time.After(wait):
	}
	r.stop()
	if lost := r.made.Load() - r.taken.Load(); lost > 0 {
		reason := "Langfuse did not take them in time; check DREAMER_LANGFUSE_BASE_URL with dreamer doctor"
		if err := r.failure.Load(); err != nil {
			reason = (*err).Error()
		}
		r.log.Warn("the run is not traced in full; its memories are not affected", "events_lost", lost, "events",
			r.made.Load(), "reason", reason)
	}
}

// newID returns random bytes in hex, as OpenTelemetry wants them: 16 for a trace and 8 for a step.
func newID(size int) string {
	id := make([]byte, size)
	_, _ = rand.Read(id) // it cannot fail
	return hex.EncodeToString(id)
}

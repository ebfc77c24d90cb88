package intake

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/langfuse"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// maxLateness is how long after its own time a trace may appear in Langfuse and still be learned.
	maxLateness = 72 * time.Hour
	// tracesPerRequest is about what a page holds, against the one of a request by id.
	tracesPerRequest = 100
)

// lateTraces is what a listing of a period that was read before has turned up.
type lateTraces struct {
	listed  int
	unknown []langfuse.Listed
	// before names the known trace that precedes an unknown one in its session.
	before map[string]string
}

// readLate lists the query's traces without their text, and reads those that no run has met.
func (in *Intake) readLate(query source.Query) reading {
	return func(ctx context.Context, yield func(schema.Turn) error) (source.Tally, error) {
		late, err := in.listLate(ctx, query)
		if err != nil {
			return source.Tally{}, err
		}
		if len(late.unknown) > max(tracesPerRequest, late.listed/tracesPerRequest) {
			return in.readPeriod(late.narrow(query))(ctx, yield)
		}
		var ids []string
		for _, trace := range late.unknown {
			ids = append(ids, trace.ID)
			in.seen.add(trace, false)
			// The answer before a turn is needed to mask it: a bare number may reply to "your OTP?".
			if previous, ok := late.before[trace.ID]; ok {
				ids = append(ids, previous)
			}
		}
		return in.langfuse.ByID(ctx, ids, yield)
	}
}

func (in *Intake) listLate(ctx context.Context, query source.Query) (lateTraces, error) {
	known, err := readSeen(ctx, in.parts.Store, *in.start)
	if err != nil {
		return lateTraces{}, err
	}
	readNow := in.seen.digests(time.Time{})
	late := lateTraces{before: map[string]string{}}
	following := map[string]string{}
	err = in.langfuse.List(ctx, query, func(trace langfuse.Listed) {
		late.listed++
		if known.has(trace.ID) || readNow.has(trace.ID) {
			in.seen.add(trace, false)
			if next, ok := following[trace.Session]; ok {
				late.before[next] = strings.Clone(trace.ID)
				delete(following, trace.Session)
			}
			return
		}
		// Cloned, so that the page which they are cut from can be freed.
		trace.ID = strings.Clone(trace.ID)
		trace.Session = strings.Clone(trace.Session)
		late.unknown = append(late.unknown, trace)
		if trace.Session != "" {
			following[trace.Session] = trace.ID
		}
	})
	return late, err
}

// narrow returns the part of the query that holds the unknown traces, and the hour before them for their context.
func (l lateTraces) narrow(query source.Query) source.Query {
	oldest := slices.MinFunc(l.unknown, func(a, b langfuse.Listed) int { return a.Time.Compare(b.Time) })
	newest := slices.MaxFunc(l.unknown, func(a, b langfuse.Listed) int { return a.Time.Compare(b.Time) })
	query.From = later(query.From, oldest.Time.Add(-time.Hour))
	query.Until = newest.Time
	return query
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Package langfuse decides which of Langfuse's traces are turns, and reads them from its API ([Reader])
// or from the rows of its exports ([Export]).
package langfuse

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// maxFarmersByUser is the most farmers for whom asking by user takes fewer requests than reading all turns.
	maxFarmersByUser = 50
	// explainedTraces is how many of the latest traces are looked at to say why there is no turn.
	explainedTraces = 1000
)

// phonePrefixes are what a sign-in token may have before the ten digits. The server matches whole ids.
var phonePrefixes = []string{"", "+91", "91", "0", "0091", "091", "+910", "910", "+"}

// Reader reads the turns of one Langfuse project: through its traces routes while the server has
// them, and else through v2 observations. It is safe for concurrent use.
type Reader struct {
	client     *client
	rules      *rules
	tracesGone atomic.Bool
}

// New makes no request. Its errors are [fault.ErrInput].
func New(cfg config.Source) (*Reader, error) {
	if !cfg.IsSet() {
		return nil, fault.Input("there is nothing to read: give --turns-file, " +
			"or set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY")
	}
	rules, err := newRules(cfg)
	if err != nil {
		return nil, err
	}
	return &Reader{client: newClient(cfg), rules: rules}, nil
}

// Route names the API that the last read went through.
func (l *Reader) Route() string {
	if l.tracesGone.Load() {
		return "/api/public/v2/observations"
	}
	return "/api/public/traces"
}

// Read implements [source.Source], and repeats no turn. Traces that the server filters out are not in the
// tally, unless there is no turn at all: then the latest of them are, to say why.
func (l *Reader) Read(ctx context.Context, q source.Query, yield func(schema.Turn) error) (source.Tally, error) {
	return l.ReadNoting(ctx, q, func(Listed, source.Verdict) {}, yield)
}

// ReadNoting is [Reader.Read] that also tells note of each trace that it judges, turn or not.
func (l *Reader) ReadNoting(
	ctx context.Context, q source.Query, note func(Listed, source.Verdict), yield func(schema.Turn) error,
) (source.Tally, error) {
	out := source.NewSink(q, yield)
	period := periodOf(q)
	seen := idSet{}
	for _, sel := range l.selections(period, out.Farmers()) {
		err := l.judgeEach(ctx, sel, func(trace Listed, v source.Verdict) error {
			if !seen.add(trace.ID) {
				return nil
			}
			if out.InPeriod(trace.Time) {
				note(trace, v)
			}
			return out.Take(v)
		})
		if err != nil {
			return out.Tally(), err
		}
	}
	if out.Tally().Turns > 0 || len(q.Farmers) > 0 {
		return out.Tally(), nil
	}
	period.namesOnly = true
	err := l.judgeLatest(ctx, period, explainedTraces, func(trace Listed, v source.Verdict) error {
		if seen.has(trace.ID) || (v.Skip != source.SkipOtherName && v.Skip != source.SkipOtherEnvironment) {
			return nil
		}
		return out.Take(v)
	})
	return out.Tally(), err
}

// selections cover every turn of the farmers, since the server takes one name or one user at a time.
func (l *Reader) selections(sel selection, farmers []string) (all []selection) {
	sel.environments = l.rules.environments
	if len(farmers) == 0 || len(farmers) > maxFarmersByUser || !l.rules.userIsUserID {
		for _, name := range l.rules.names() {
			sel.name = name
			all = append(all, sel)
		}
		return all
	}
	for _, farmer := range farmers {
		prefixes := phonePrefixes
		if !source.IsPhone(farmer) {
			prefixes = []string{""}
		}
		for _, prefix := range prefixes {
			sel.user = prefix + farmer
			all = append(all, sel)
		}
	}
	return all
}

// Latest accounts for the newest n traces, whatever their names.
func (l *Reader) Latest(ctx context.Context, n int) (source.Tally, error) {
	out := source.NewSink(source.Query{}, func(schema.Turn) error { return nil })
	err := l.judgeLatest(ctx, selection{}, n, func(_ Listed, v source.Verdict) error { return out.Take(v) })
	return out.Tally(), err
}

// ByID yields the turns that have the given ids, at a request or two each. An id that Langfuse no
// longer has is counted as [source.SkipNotFound].
func (l *Reader) ByID(ctx context.Context, ids []string, yield func(schema.Turn) error) (source.Tally, error) {
	out := source.NewSink(source.Query{}, yield)
	seen := idSet{}
	for _, id := range ids {
		if !seen.add(id) {
			continue
		}
		whole, err := l.fetch(ctx, id)
		if err != nil {
			return out.Tally(), err
		}
		if err := out.Take(whole.verdict); err != nil {
			return out.Tally(), err
		}
	}
	return out.Tally(), nil
}

// Judge returns the verdict on one trace, which is [source.SkipNotFound] if Langfuse does not have it.
func (l *Reader) Judge(ctx context.Context, id string) (source.Verdict, error) {
	whole, err := l.fetch(ctx, id)
	return whole.verdict, err
}

func (l *Reader) judgeLatest(ctx context.Context, sel selection, n int, visit visitor) error {
	if n <= 0 {
		return nil
	}
	seen := idSet{}
	err := l.judgeEach(ctx, sel, func(trace Listed, v source.Verdict) error {
		if !seen.add(trace.ID) {
			return nil
		}
		if err := visit(trace, v); err != nil {
			return err
		}
		if len(seen) == n {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// wholeTrace is one trace with its observations. Only the traces routes have a row for the trace itself.
type wholeTrace struct {
	verdict      source.Verdict
	trace        *fields.Row
	observations []fields.Row
}

func (l *Reader) fetch(ctx context.Context, id string) (whole wholeTrace, err error) {
	whole.verdict = source.Verdict{Skip: source.SkipNotFound}
	if id == "" {
		return whole, nil
	}
	err = l.eitherAPI(func() (err error) {
		whole.trace, whole.observations, err = l.client.getTrace(ctx, id)
		if errors.Is(err, errNotFound) {
			// The same status stands for a trace that is gone and for a route that is.
			return l.client.checkTracesRoute(ctx)
		}
		if err != nil {
			return err
		}
		whole.verdict = l.rules.judge(whole.trace)
		return nil
	}, func() (err error) {
		whole.observations, err = l.observationsOf(ctx, id, time.Time{})
		whole.verdict = l.rules.judgeObservations(whole.observations)
		return err
	})
	return whole, err
}

// eitherAPI calls withTraces, or withObservations if the server has no traces routes.
func (l *Reader) eitherAPI(withTraces, withObservations func() error) error {
	if !l.tracesGone.Load() {
		if err := withTraces(); !errors.Is(err, errNotFound) {
			return err
		}
	}
	err := withObservations()
	neither := errors.Is(err, errNotFound)
	l.tracesGone.Store(!neither)
	if neither {
		return fault.Input("the server has neither /api/public/traces nor /api/public/v2/observations; " +
			"check that LANGFUSE_BASE_URL is Langfuse's address, without the path of a page")
	}
	return err
}

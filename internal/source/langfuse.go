package source

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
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

// Langfuse reads the turns of one Langfuse project: through its traces routes while the server has
// them, and else through v2 observations. It is safe for concurrent use.
type Langfuse struct {
	client     *client
	rules      *rules
	tracesGone atomic.Bool
}

// NewLangfuse makes no request. Its errors are [fault.ErrInput].
func NewLangfuse(cfg config.Source) (*Langfuse, error) {
	if !cfg.IsSet() {
		return nil, fault.Input("no source of turns: " +
			"set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, or give --turns-file")
	}
	rules, err := newRules(cfg)
	if err != nil {
		return nil, err
	}
	return &Langfuse{client: newClient(cfg), rules: rules}, nil
}

// Route names the API that the last read went through.
func (l *Langfuse) Route() string {
	if l.tracesGone.Load() {
		return "/api/public/v2/observations"
	}
	return "/api/public/traces"
}

// Read implements [Source], and repeats no turn. Traces that the server filters out are not in the
// tally, unless there is no turn at all: then the latest of them are, to say why.
func (l *Langfuse) Read(ctx context.Context, q Query, yield func(schema.Turn) error) (Tally, error) {
	out := newSink(q, yield)
	period := selection{from: q.From}
	if !q.Until.IsZero() {
		period.before = justAfter(q.Until)
	}
	seen := idSet{}
	for _, sel := range l.selections(period, out.farmers) {
		err := l.judgeEach(ctx, sel, func(id string, v verdict) error {
			if !seen.add(id) {
				return nil
			}
			return out.take(v)
		})
		if err != nil {
			return out.tally, err
		}
	}
	if out.tally.Turns > 0 || len(q.Farmers) > 0 {
		return out.tally, nil
	}
	period.namesOnly = true
	err := l.judgeLatest(ctx, period, explainedTraces, func(id string, v verdict) error {
		if seen.has(id) || (v.skip != SkipOtherName && v.skip != SkipOtherEnvironment) {
			return nil
		}
		return out.take(v)
	})
	return out.tally, err
}

// selections cover every turn of the farmers, since the server takes one name or one user at a time.
func (l *Langfuse) selections(sel selection, farmers map[string]bool) (all []selection) {
	sel.environments = l.rules.environments
	if len(farmers) == 0 || len(farmers) > maxFarmersByUser || !l.rules.userIsUserID {
		for _, name := range l.rules.names() {
			sel.name = name
			all = append(all, sel)
		}
		return all
	}
	for _, farmer := range slices.Sorted(maps.Keys(farmers)) {
		prefixes := phonePrefixes
		if !isPhone(farmer) {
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
func (l *Langfuse) Latest(ctx context.Context, n int) (Tally, error) {
	out := newSink(Query{}, func(schema.Turn) error { return nil })
	err := l.judgeLatest(ctx, selection{}, n, func(_ string, v verdict) error { return out.take(v) })
	return out.tally, err
}

// ByID yields the turns that have the given ids, at a request or two each. An id that Langfuse no
// longer has is counted as [SkipNotFound].
func (l *Langfuse) ByID(ctx context.Context, ids []string, yield func(schema.Turn) error) (Tally, error) {
	out := newSink(Query{}, yield)
	seen := idSet{}
	for _, id := range ids {
		if !seen.add(id) {
			continue
		}
		whole, err := l.fetch(ctx, id)
		if err != nil {
			return out.tally, err
		}
		if err := out.take(whole.verdict); err != nil {
			return out.tally, err
		}
	}
	return out.tally, nil
}

func (l *Langfuse) judgeLatest(ctx context.Context, sel selection, n int, visit func(id string, v verdict) error) error {
	if n <= 0 {
		return nil
	}
	seen := idSet{}
	err := l.judgeEach(ctx, sel, func(id string, v verdict) error {
		if !seen.add(id) {
			return nil
		}
		if err := visit(id, v); err != nil {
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

// judgeEach visits the traces of a selection, newest first where the server allows; some perhaps twice.
func (l *Langfuse) judgeEach(ctx context.Context, sel selection, visit func(id string, v verdict) error) error {
	return l.eitherAPI(func() error {
		return l.client.listTraces(ctx, sel, func(trace *row) error { return visit(trace.label(colID), l.rules.judge(trace)) })
	}, func() error {
		return l.judgeRoots(ctx, sel, visit)
	})
}

// wholeTrace is one trace with its observations. Only the traces routes have a row for the trace itself.
type wholeTrace struct {
	verdict      verdict
	trace        *row
	observations []row
}

func (l *Langfuse) fetch(ctx context.Context, id string) (whole wholeTrace, err error) {
	whole.verdict = verdict{skip: SkipNotFound}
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
func (l *Langfuse) eitherAPI(withTraces, withObservations func() error) error {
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

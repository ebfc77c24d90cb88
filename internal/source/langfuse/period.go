package langfuse

import (
	"context"
	"errors"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// shortestPeriod is where halving stops: a server that cannot answer for so little is down.
const shortestPeriod = time.Minute

// Listed is what a listing says of a trace, even one without text.
type Listed struct {
	ID      string
	Session string
	Time    time.Time
}

func listedOf(trace *fields.Row) Listed {
	at, _ := source.ParseTime(trace.Label(fields.Time), time.UTC)
	return Listed{ID: trace.Label(fields.ID), Session: trace.Label(fields.Session), Time: at}
}

type visitor func(trace Listed, v source.Verdict) error

// judgeEach visits the traces of a selection, newest first where the server allows; some perhaps twice.
// A period that is too much for the server is read in halves.
func (l *Reader) judgeEach(ctx context.Context, sel selection, visit visitor) error {
	withTraces := func() error {
		return l.client.listTraces(ctx, sel, func(trace *fields.Row) error {
			return visit(listedOf(trace), l.rules.judge(trace))
		})
	}
	err := l.eitherAPI(withTraces, func() error { return l.judgeRoots(ctx, sel, visit) })
	if !errors.Is(err, errTimedOut) {
		return err
	}
	newer, older, ok := sel.halves()
	if !ok {
		return err
	}
	if err := l.judgeEach(ctx, newer, visit); err != nil {
		return err
	}
	return l.judgeEach(ctx, older, visit)
}

func (s selection) halves() (newer, older selection, ok bool) {
	from := s.from
	if from.IsZero() {
		from = time.Unix(0, 0)
	}
	before := s.before
	if before.IsZero() {
		before = time.Now()
	}
	middle := from.Add(before.Sub(from) / 2).Truncate(time.Millisecond)
	newer = s
	newer.from = middle
	older = s
	older.before = middle
	return newer, older, before.Sub(from) > shortestPeriod
}

func periodOf(q source.Query) selection {
	period := selection{from: q.From}
	if !q.Until.IsZero() {
		period.before = justAfter(q.Until)
	}
	return period
}

// List visits, once each and without downloading their text, the traces that [Reader.Read] would judge.
func (l *Reader) List(ctx context.Context, q source.Query, visit func(Listed)) error {
	period := periodOf(q)
	period.namesOnly = true
	chosen := source.NewSink(q, nil)
	seen := idSet{}
	for _, sel := range l.selections(period, chosen.Farmers()) {
		err := l.judgeEach(ctx, sel, func(trace Listed, v source.Verdict) error {
			inScope := v.Skip != source.SkipOtherName && v.Skip != source.SkipOtherEnvironment
			if inScope && chosen.InPeriod(trace.Time) && seen.add(trace.ID) {
				visit(trace)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

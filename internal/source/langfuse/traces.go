package langfuse

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

const tracesPerPage = 100

// traceListing reads one selection of GET /api/public/traces, newest first.
//
// That route has only page numbers, which slip when traces arrive or expire and are slow when high.
// So each request asks for the first page of what is older than the last one. Pages are numbered only
// where that cannot work, and then in the order of ids, which has no ties.
type traceListing struct {
	client *client
	visit  func(*fields.Row) error
	size   pageSize
	seen   idSet
	// enough, if set, ends the listing at that many traces.
	enough int
}

func (c *client) listTraces(ctx context.Context, sel selection, visit func(*fields.Row) error) error {
	l := &traceListing{client: c, visit: visit, size: tracesPerPage, seen: idSet{}}
	first, err := l.newest(ctx, sel)
	if err != nil || first.isLast {
		return err
	}
	if err := l.walk(ctx, sel, first); err != nil {
		return err
	}
	// Traces that arrived meanwhile may belong in the part already read, mostly at its start.
	again, err := l.newest(ctx, sel)
	if err != nil || again.total <= max(first.total, len(l.seen)) {
		return err
	}
	l.enough = again.total
	return l.walk(ctx, sel, again)
}

const (
	byTime = "timestamp.desc"
	byID   = "id.asc"
)

// tracePage is what paging needs to know of a page whose traces have been visited.
type tracePage struct {
	times  []time.Time
	total  int
	isLast bool
}

// walk goes on from the first page of sel.
func (l *traceListing) walk(ctx context.Context, sel selection, current tracePage) error {
	for !current.isLast && (l.enough == 0 || len(l.seen) < l.enough) {
		if !current.isNewestFirst(sel) {
			_, err := l.numbered(ctx, sel)
			return err
		}
		// The oldest instant of the page may have more traces on the next, so it is read again.
		oldest := current.times[len(current.times)-1].Truncate(time.Millisecond)
		older := sel
		older.before = justAfter(oldest)
		remaining := current.total - current.countFrom(older.before)
		if remaining == current.total {
			instant := older
			instant.from = oldest
			older.before = oldest
			tied, err := l.numbered(ctx, instant)
			if err != nil {
				return err
			}
			remaining -= tied
		}
		next, err := l.newest(ctx, older)
		if err != nil {
			return err
		}
		// Fewer than should remain: traces have expired, or the server's order is not by time after all.
		if next.total < remaining || next.countFrom(older.before) > 0 {
			_, err := l.numbered(ctx, sel)
			return err
		}
		sel = older
		current = next
	}
	return nil
}

func (p tracePage) isNewestFirst(sel selection) bool {
	for i, t := range p.times {
		if t.IsZero() || (i > 0 && t.After(p.times[i-1])) {
			return false
		}
	}
	return p.total >= len(p.times) && (sel.before.IsZero() || p.countFrom(sel.before) == 0)
}

func (p tracePage) countFrom(bound time.Time) (count int) {
	for _, t := range p.times {
		if !t.Before(bound) {
			count++
		}
	}
	return count
}

// numbered reads all of sel page by page, and returns its total. An arrival can only repeat a trace
// here, not hide one.
func (l *traceListing) numbered(ctx context.Context, sel selection) (int, error) {
	const sparePages = 100
	for number := 1; ; number++ {
		p, err := l.request(ctx, sel, byID, number)
		switch {
		case l.size.shrinkAfter(err):
			number = 0
		case err != nil || p.isLast:
			return p.total, err
		case number > len(l.seen)+sparePages:
			return 0, errStuck
		}
	}
}

func (l *traceListing) newest(ctx context.Context, sel selection) (tracePage, error) {
	for {
		p, err := l.request(ctx, sel, byTime, 1)
		if !l.size.shrinkAfter(err) {
			return p, err
		}
	}
}

// request visits the new traces of one page.
func (l *traceListing) request(ctx context.Context, sel selection, order string, number int) (tracePage, error) {
	query := sel.values("fromTimestamp", "toTimestamp")
	query.Set("orderBy", order)
	query.Set("fields", "core,io")
	if sel.namesOnly {
		query.Set("fields", "core")
	}
	if sel.name != "" {
		query.Set("name", sel.name)
	}
	query.Set("page", strconv.Itoa(number))
	got, err := l.wholePage(ctx, query, number)
	if err != nil {
		return tracePage{}, err
	}
	pages := got.meta.Get("totalPages")
	p := tracePage{
		total:  int(got.meta.Get("totalItems").Int()),
		isLast: len(got.rows) == 0 || (pages.Exists() && number >= int(pages.Int())),
	}
	if limit := int(got.meta.Get("limit").Int()); limit > 0 && number*limit < p.total && len(got.rows) > 0 {
		p.isLast = false
	}
	for i := range got.rows {
		trace := &got.rows[i]
		t, _ := source.ParseTime(trace.Label(fields.Time), time.UTC)
		p.times = append(p.times, t)
		if l.seen.add(trace.Label(fields.ID)) {
			if err := l.visit(trace); err != nil {
				return p, err
			}
		}
	}
	return p, nil
}

// wholePage asks again for a page that has fewer traces than its own count promises. The two come
// from separate queries, so an arrival between them is enough to cause that.
func (l *traceListing) wholePage(ctx context.Context, query url.Values, number int) (page, error) {
	got, err := retry.Do(ctx, l.client.again(4), func(ctx context.Context) (page, error) {
		got, err := l.client.list(ctx, "traces", query, int(l.size))
		if err != nil {
			return got, err
		}
		if served := got.meta.Get("page"); served.Exists() && int(served.Int()) != number {
			return got, errStuck
		}
		limit := cmp.Or(int(got.meta.Get("limit").Int()), int(l.size))
		promised := min(limit, int(got.meta.Get("totalItems").Int())-(number-1)*limit)
		if len(got.rows) < promised && !l.client.cfg.IgnoreCounts {
			return got, retry.Transient(errShortPage, 0)
		}
		return got, nil
	})
	if errors.Is(err, errShortPage) {
		return got, errShortPage
	}
	return got, err
}

// checkTracesRoute returns errNotFound if the server has dropped the route.
func (c *client) checkTracesRoute(ctx context.Context) error {
	query := selection{from: time.Now().Add(-time.Hour)}.values("fromTimestamp", "toTimestamp")
	query.Set("fields", "core")
	query.Set("page", "1")
	_, err := c.list(ctx, "traces", query, 1)
	return err
}

// getTrace returns one trace and its observations, or errNotFound.
func (c *client) getTrace(ctx context.Context, id string) (*fields.Row, []fields.Row, error) {
	reply, err := c.get(ctx, "traces/"+url.PathEscape(id), nil)
	if err != nil {
		return nil, nil, err
	}
	var trace fields.Row
	if trace.Fill(reply) != nil || trace.Label(fields.ID) != id {
		return nil, nil, errNotLangfuse
	}
	if !reply.Get("observations.0").IsObject() {
		return &trace, nil, nil
	}
	observations, err := rowsOf(reply.Get("observations"))
	return &trace, observations, err
}

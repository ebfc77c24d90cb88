package langfuse

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

const (
	rootsPerPage = 1000
	// stepsPerPage is lower, since a step may hold a whole prompt.
	stepsPerPage = 100
	// maxSteps and maxStepsSize bound the observations read of one trace.
	maxSteps     = 1000
	maxStepsSize = 64 << 20
)

// listObservations visits each page of GET /api/public/v2/observations: the roots of a selection, or
// all observations of its one trace. The route's cursor is a position, which arrivals do not move.
func (c *client) listObservations(ctx context.Context, sel selection, expand []string, visit func([]fields.Row) error) error {
	query := sel.values("fromStartTime", "toStartTime")
	size := pageSize(rootsPerPage)
	query.Set("fields", "core,basic,trace_context")
	if !sel.namesOnly {
		query.Set("fields", "core,basic,trace_context,io,metadata")
		query.Set("expandMetadata", strings.Join(expand, ","))
	}
	if sel.traceID != "" {
		query.Set("traceId", sel.traceID)
		size = stepsPerPage
	} else {
		query.Set("isRootObservation", "true")
	}
	if sel.name != "" {
		byName := map[string]string{"type": "string", "column": "traceName", "operator": "=", "value": sel.name}
		filter, err := json.Marshal([]map[string]string{byName})
		if err != nil {
			return err
		}
		query.Set("filter", string(filter))
	}
	cursors := idSet{}
	for {
		got, err := c.list(ctx, "v2/observations", query, int(size))
		if size.shrinkAfter(err) {
			continue
		}
		if err != nil {
			return err
		}
		if slices.ContainsFunc(got.rows, func(o fields.Row) bool { return o.Kind() != fields.ObservationRow }) {
			return errNotLangfuse
		}
		if err := visit(got.rows); err != nil {
			return err
		}
		cursor := got.meta.Get("cursor").Str
		if cursor == "" {
			return nil
		}
		if !cursors.add(cursor) {
			return errStuck
		}
		query.Set("cursor", cursor)
	}
}

// observationsOf returns the observations of one trace, which began at about start if that is known.
func (l *Reader) observationsOf(ctx context.Context, traceID string, start time.Time) (observations []fields.Row, err error) {
	// The bound spares the server its older partitions.
	sel := selection{traceID: traceID, from: start.Add(-24 * time.Hour)}
	size := 0
	err = l.client.listObservations(ctx, sel, l.rules.metadataKeys(), func(rows []fields.Row) error {
		for i := range rows {
			if rows[i].Label(fields.TraceID) == traceID {
				observations = append(observations, rows[i])
				size += len(rows[i][fields.Input].Raw) + len(rows[i][fields.Output].Raw) + len(rows[i][fields.Metadata].Raw)
			}
		}
		if len(observations) >= maxSteps || size >= maxStepsSize {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return observations, err
}

// rootListing judges the traces of one selection by their roots, and visits them in the server's order.
type rootListing struct {
	*Reader
	visit  visitor
	traces *assembly
	pages  int
	// queue holds the traces not yet visited, and verdicts those of them that are settled.
	queue    []Listed
	verdicts map[string]source.Verdict
}

func (l *Reader) judgeRoots(ctx context.Context, sel selection, visit visitor) error {
	r := &rootListing{Reader: l, visit: visit, traces: newAssembly(l.rules), verdicts: map[string]source.Verdict{}}
	if err := r.read(ctx, sel, false); err != nil || r.pages == 1 {
		return err
	}
	// Traces that arrived meanwhile may belong in the part already read, mostly at its start.
	return r.read(ctx, sel, true)
}

var errNothingNew = errors.New("nothing new")

func (r *rootListing) read(ctx context.Context, sel selection, whileNew bool) error {
	err := r.client.listObservations(ctx, sel, r.rules.metadataKeys(), func(rows []fields.Row) error {
		r.pages++
		queued := len(r.queue)
		for i := range rows {
			id := rows[i].Label(fields.TraceID)
			if !r.traces.knows(id) {
				r.queue = append(r.queue, listedOf(asTrace(&rows[i])))
			}
			if v, settled := r.traces.add(&rows[i], r.pages); settled {
				r.verdicts[id] = v
			}
		}
		if whileNew && len(r.queue) == queued {
			return errNothingNew
		}
		// An open trace of this page waits for the next, which may begin with its other root.
		return r.flush(ctx, sel, r.pages-1)
	})
	if err != nil && !errors.Is(err, errNothingNew) {
		return err
	}
	return r.flush(ctx, sel, r.pages)
}

// flush visits the queue as far as an open trace that was met after the given page.
func (r *rootListing) flush(ctx context.Context, sel selection, page int) error {
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		id := r.queue[0].ID
		v, settled := r.verdicts[id]
		delete(r.verdicts, id)
		if !settled {
			open := r.traces.waiting[id]
			if open.position > page {
				break
			}
			v = open.verdict()
			if open.needsSteps() && !sel.namesOnly {
				observations, err := r.observationsOf(ctx, id, open.root.Turn.Time)
				if err != nil {
					return err
				}
				v = r.rules.judgeObservations(observations)
			}
			r.traces.settle(id, v)
		}
		if err := r.visit(r.queue[0], v); err != nil {
			return err
		}
	}
	return nil
}

// metadataKeys are those that shapes read, whose values v4 cuts at 200 characters unless it is asked
// not to. A key may hold dots, so each beginning of a path may be one.
func (r *rules) metadataKeys() (keys []string) {
	for _, s := range r.shapes {
		for _, path := range s.paths() {
			first, rest, _ := strings.Cut(path, ".")
			if c, _ := fields.ColumnOf(first); c != fields.Metadata {
				continue
			}
			for parts := strings.Split(rest, "."); len(parts) > 0; parts = parts[:len(parts)-1] {
				keys = append(keys, strings.Join(parts, "."))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

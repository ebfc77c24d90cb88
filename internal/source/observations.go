package source

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	rootsPerPage = 1000
	// stepsPerPage is lower, since a step may hold a whole prompt.
	stepsPerPage = 100
	// maxSteps bounds the observations kept of one trace.
	maxSteps = 1000
)

// listObservations visits each page of GET /api/public/v2/observations: the roots of a selection, or
// all observations of its one trace. The route's cursor is a position, which arrivals do not move.
func (c *client) listObservations(ctx context.Context, sel selection, expand []string, visit func([]row) error) error {
	query, size := sel.values("fromStartTime", "toStartTime"), pageSize(rootsPerPage)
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
		filter, err := json.Marshal([]map[string]string{{"type": "string", "column": "traceName", "operator": "=", "value": sel.name}})
		if err != nil {
			return err
		}
		query.Set("filter", string(filter))
	}
	var cursors idSet
	for {
		got, err := c.list(ctx, "v2/observations", query, int(size))
		if size.shrinkAfter(err) {
			continue
		}
		if err != nil {
			return err
		}
		if slices.ContainsFunc(got.rows, func(o row) bool { return !o[colStart].Exists() }) {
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
func (l *Langfuse) observationsOf(ctx context.Context, traceID string, start time.Time) (observations []row, err error) {
	// The bound spares the server its older partitions.
	sel := selection{traceID: traceID, from: start.Add(-24 * time.Hour)}
	err = l.client.listObservations(ctx, sel, l.rules.metadataKeys(), func(rows []row) error {
		for i := range rows {
			if rows[i].label(colTraceID) == traceID {
				observations = append(observations, rows[i])
			}
		}
		if len(observations) >= maxSteps {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return observations, err
}

// rootListing judges the traces of one selection by their roots.
type rootListing struct {
	*Langfuse
	traces *assembly
	visit  func(id string, v verdict) error
	pages  int
}

func (l *Langfuse) judgeRoots(ctx context.Context, sel selection, visit func(id string, v verdict) error) error {
	r := &rootListing{Langfuse: l, traces: newAssembly(l.rules), visit: visit}
	if sel.namesOnly {
		return r.names(ctx, sel)
	}
	if err := r.read(ctx, sel, false); err != nil || r.pages == 1 {
		return err
	}
	// Traces that arrived meanwhile may belong in the part already read, mostly at its start.
	return r.read(ctx, sel, true)
}

func (r *rootListing) names(ctx context.Context, sel selection) error {
	return r.client.listObservations(ctx, sel, nil, func(rows []row) error {
		for i := range rows {
			if isRoot(&rows[i]) {
				if err := r.visit(rows[i].label(colTraceID), r.rules.judge(asTrace(&rows[i]))); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

var errNothingNew = errors.New("nothing new")

func (r *rootListing) read(ctx context.Context, sel selection, whileNew bool) error {
	met := func() int { return r.traces.settled.len() + len(r.traces.waiting) }
	err := r.client.listObservations(ctx, sel, r.rules.metadataKeys(), func(rows []row) error {
		r.pages++
		before := met()
		for i := range rows {
			if v, settled := r.traces.add(&rows[i], r.pages); settled {
				if err := r.visit(rows[i].label(colTraceID), v); err != nil {
					return err
				}
			}
		}
		if whileNew && met() == before {
			return errNothingNew
		}
		// A trace of this page waits for the next, which may begin with its other root.
		return r.settleBefore(ctx, r.pages)
	})
	if err != nil && !errors.Is(err, errNothingNew) {
		return err
	}
	return r.settleBefore(ctx, r.pages+1)
}

// settleBefore judges the open traces of earlier pages, at a request each if their steps are needed.
func (r *rootListing) settleBefore(ctx context.Context, page int) error {
	for _, open := range r.traces.unsettled() {
		if open.position >= page {
			break
		}
		v := open.verdict()
		if open.needsSteps() {
			observations, err := r.observationsOf(ctx, open.id, open.root.turn.Time)
			if err != nil {
				return err
			}
			v = r.rules.judgeObservations(observations)
		}
		if err := r.visit(open.id, r.traces.settle(open.id, v)); err != nil {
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
			if c, _ := columnOf(first); c != colMetadata {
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

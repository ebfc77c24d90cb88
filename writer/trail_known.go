package writer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/runs"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// KnownAt returns what a reader needs to see a farmer as the store held him at a time. The zero time gives nil.
func (w *Writer) KnownAt(ctx context.Context, farmer string, at time.Time) (*memory.Moment, error) {
	if at.IsZero() {
		return nil, nil
	}
	t, err := w.Trail(ctx, farmer)
	if err != nil {
		return nil, err
	}
	past, err := runs.List(ctx, w.parts.Store)
	if err != nil {
		return nil, err
	}
	moment := &memory.Moment{At: at, RunStarts: map[string]time.Time{}, Profile: cloneProfile(schema.Profile{})}
	for _, run := range past {
		moment.RunStarts[run.ID] = run.Started
	}
	for _, field := range slices.Concat(slices.Collect(maps.Keys(t.profile.Values)), slices.Collect(maps.Keys(t.state.Record.Replaced))) {
		if then := t.valueAt(field, moment); then.Value != "" {
			moment.Profile.Values[field] = then.Value
			moment.Profile.Evidence[field] = then.Evidence
		}
	}
	moment.Gaps = t.gapsSince(at, past)
	return moment, nil
}

// gapsSince says what the store may have held at that time, and has no more.
func (t *Trail) gapsSince(at time.Time, past []runs.Run) []string {
	var gaps []string
	removedSince := slices.ContainsFunc(t.removals, func(r journal.Removal) bool { return r.At.After(at) })
	if removedSince || slices.ContainsFunc(t.state.Erasure.Decided, at.Before) {
		gaps = append(gaps, "Something of this farmer has since been forgotten or erased, and is not shown.")
	}
	if len(t.pruned.Versions) > 0 { // when they were stored is not kept
		gaps = append(gaps, "This may lack memories: retain has removed some of this farmer's versions.")
	}
	for _, field := range slices.Sorted(maps.Keys(t.profile.StaffSet)) {
		if t.profile.StaffSet[field].After(at) {
			gaps = append(gaps, "Staff have since set or cleared "+field+" in the standing record, and what it held is not stored.")
		}
	}
	for _, run := range past {
		if !run.Started.After(at) && run.Reverted.After(at) {
			gaps = append(gaps, "Run "+run.ID+" has since been reverted, and what it wrote is not stored.")
		}
	}
	return gaps
}

// valueAt goes back through a field's history to the value that was written by then.
func (t *Trail) valueAt(field string, moment *memory.Moment) journal.ReplacedValue {
	value := journal.ReplacedValue{Value: t.profile.Values[field], Evidence: t.profile.Evidence[field]}
	for _, before := range t.state.Record.Replaced[field].History() {
		written := moment.Written(before.RunID, before.At)
		if written.IsZero() {
			break
		}
		if !written.After(moment.At) {
			return value
		}
		value = before
	}
	// Nothing says when this one was written, but it was not before staff's edit, nor before its quotes were first read.
	if t.profile.StaffSet[field].After(moment.At) {
		return journal.ReplacedValue{}
	}
	for _, quote := range value.Evidence {
		mark := t.marks[quote.Turn]
		for mark.Earlier != nil {
			mark = *mark.Earlier
		}
		if later(quote.Time, moment.Written(mark.RunID, mark.RecordedAt)).After(moment.At) {
			return journal.ReplacedValue{}
		}
	}
	return value
}

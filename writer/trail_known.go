package writer

import (
	"context"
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
	for field := range t.profile.Values {
		if then := t.valueAt(field, moment); then.Value != "" {
			moment.Profile.Values[field] = then.Value
			moment.Profile.Evidence[field] = then.Evidence
		}
	}
	return moment, nil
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
	// Nothing says when this one was written, but it was not before its quotes were read.
	for _, quote := range value.Evidence {
		mark := t.marks[quote.Turn]
		if later(quote.Time, moment.Written(mark.RunID, mark.RecordedAt)).After(moment.At) {
			return journal.ReplacedValue{}
		}
	}
	return value
}

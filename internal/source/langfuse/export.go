package langfuse

import (
	"fmt"
	"iter"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

// Export judges the rows of a file that Langfuse exported, by the rules that its API's rows pass.
type Export struct {
	rules  *rules
	traces *assembly
}

// NewExport needs no server. Its errors are [fault.ErrInput].
func NewExport(cfg config.Source) (*Export, error) {
	rules, err := newRules(cfg)
	if err != nil {
		return nil, err
	}
	return &Export{rules: rules, traces: newAssembly(rules)}, nil
}

// Add takes the trace or observation at a line, and returns its trace's verdict if this row settles it.
func (e *Export) Add(r *fields.Row, line int) (v source.Verdict, settled bool, err error) {
	if r.Kind() == fields.TraceRow {
		if err := checkExported(r, fields.Time, "timestamp"); err != nil {
			return v, false, err
		}
		return e.rules.judge(r), true, nil
	}
	if err := checkExported(r, fields.Start, "startTime"); err != nil {
		return v, false, err
	}
	v, settled = e.traces.add(r, line)
	return v, settled, e.traces.checkSize()
}

// Rest yields the first line and the verdict of each trace that no row has settled.
func (e *Export) Rest() iter.Seq2[int, source.Verdict] {
	return func(yield func(int, source.Verdict) bool) {
		for _, trace := range e.traces.unsettled() {
			if !yield(trace.position, trace.verdict()) {
				return
			}
		}
	}
}

// checkExported finds the damage that a spreadsheet does to an export of Langfuse.
func checkExported(r *fields.Row, timeColumn fields.Column, timeName string) error {
	if _, err := source.ParseTime(r.Label(timeColumn), time.UTC); err != nil {
		return fmt.Errorf("field %q %w", timeName, err)
	}
	if _, err := source.ExactNumber(r.Label(fields.UserID)); err != nil {
		return fmt.Errorf(`field "userId" %w`, err)
	}
	return nil
}

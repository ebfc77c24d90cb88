package source

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
)

// Langfuse reads the turns of one Langfuse project. It is safe for concurrent use.
type Langfuse struct {
	client *client
	rules  *rules
}

// NewLangfuse makes no request. Its errors are [fault.ErrInput].
func NewLangfuse(cfg config.Source) (*Langfuse, error) {
	if !cfg.IsSet() {
		return nil, fault.Input("no source of turns: set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, or give --turns-file")
	}
	rules, err := newRules(cfg)
	if err != nil {
		return nil, err
	}
	return &Langfuse{client: newClient(cfg), rules: rules}, nil
}

// Read implements [Source].
func (l *Langfuse) Read(ctx context.Context, q Query, yield func(schema.Turn) error) (Tally, error) {
	out := newSink(q, yield)
	var seen idSet
	for _, name := range l.rules.names() {
		sel := selection{name: name, environments: l.rules.environments, from: q.From}
		if !q.Until.IsZero() {
			sel.before = justAfter(q.Until)
		}
		err := l.client.listTraces(ctx, sel, func(trace *row) error {
			if !seen.add(trace.label(colID)) {
				return nil
			}
			return out.take(l.rules.judge(trace))
		})
		if err != nil {
			return out.tally, err
		}
	}
	return out.tally, nil
}

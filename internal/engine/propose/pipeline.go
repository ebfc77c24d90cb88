package propose

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// pipeline is the baseline: it sees the agent's first message, and can neither read more nor mend.
type pipeline struct{ briefer }

func (p pipeline) Propose(ctx context.Context, draft *writer.Draft) error {
	return p.eachBrief(ctx, draft, func(shown brief) error {
		proposals, err := llm.Ask[schema.Proposals](ctx, p.Model, shown.messages, proposeTool, p.answerTokens, nil)
		if err != nil {
			return err
		}
		if refusals := draft.Check(shown.refs.expand(proposals)); len(refusals) > 0 {
			draft.Mend(schema.Proposals{}) // it has no second answer
		}
		return nil
	})
}

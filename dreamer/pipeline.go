package dreamer

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// pipeline is the baseline: it sees the agent's first message, and can neither read more nor mend.
type pipeline struct{ briefer }

func (p pipeline) propose(ctx context.Context, draft *writer.Draft) error {
	messages, err := p.brief(ctx, draft, p.recall.Over(draft.View(), lastTime(draft)))
	if err != nil {
		return err
	}
	proposals, err := p.askForProposals(ctx, messages, proposeTool, p.answerTokens)
	if err == nil {
		draft.Check(proposals)
	}
	return err
}

// askForProposals makes one structured call, and another only if the answer cannot be read.
func (d *Dreamer) askForProposals(ctx context.Context, messages []llm.Message, shape llm.Tool, maxTokens int) (proposals schema.Proposals, err error) {
	for range 2 {
		answer, failed := d.services.Model.Structured(ctx, messages, shape, maxTokens)
		if err = failed; err == nil {
			proposals, err = readProposals(answer)
		}
		if !errors.Is(err, llm.ErrMalformed) {
			break
		}
		messages = withReminder(messages, "Answer with the JSON object alone, and keep it short.")
	}
	return proposals, err
}

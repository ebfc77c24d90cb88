package propose

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/lang/extract"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

// extractive proposes turn by turn, so that each statement has its own date and a follow-up finds
// a matter that began in the same batch.
type extractive struct{ limits schema.Limits }

func (e extractive) Propose(_ context.Context, draft *writer.Draft) error {
	for at := range draft.Turns() {
		var current []*schema.Memory
		for _, entry := range draft.View().Current() {
			current = append(current, &entry.Memory)
		}
		draft.Check(extract.Propose(draft.Turns(), at, current, draft.View().Profile().Values, e.limits))
	}
	return nil
}

func (extractive) Fitting(turns []schema.Turn) int { return len(turns) }

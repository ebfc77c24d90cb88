package console

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
)

// farmerVersion is how all of a farmer stands, in one sentence for each memory.
func (c *console) farmerVersion(ctx context.Context, farmer string) (version, error) {
	view, err := memory.Load(ctx, c.services.Store, farmer, false)
	if err != nil {
		return nil, err
	}
	settings, err := c.writer.Settings(ctx, farmer)
	if err != nil {
		return nil, err
	}
	held, err := c.writer.Held(ctx, farmer)
	if err != nil {
		return nil, err
	}
	facts := append(replyUseVersion(settings.ReplyUse), learningFact(settings.Learning), "Now held: "+count(len(held), "proposal")+".")
	if !settings.ErasedUntil.IsZero() {
		facts = append(facts, "The farmer was erased, up to "+c.written(settings.ErasedUntil, timeLayout)+".")
	}
	if !settings.MovedAwayAt.IsZero() {
		facts = append(facts, "The farmer moved to another number on "+c.written(settings.MovedAwayAt, timeLayout)+".")
	}
	values := view.Profile().Values
	for _, field := range slices.Sorted(maps.Keys(values)) {
		facts = append(facts, fieldFact(field, values[field]))
	}
	for _, entry := range view.Current() {
		size := count(len(statementsOf(&entry.Memory)), "statement")
		facts = append(facts, fmt.Sprintf("A memory now reads: %s (%s, %s)", entry.Headline, statusWords(entry.Status), size))
	}
	return facts, nil
}

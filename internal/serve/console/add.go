package console

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func (c *console) add(v *visit, about subject) (change, error) {
	addition := writer.Addition{
		Text:     typed(v, "fact"),
		Headline: typed(v, "headline"),
		Status:   schema.Status(typed(v, "status")),
		Deadline: typed(v, "deadline"),
	}
	if addition.Text == "" {
		return change{}, fault.Input("nothing was written; type the fact")
	}
	details, err := detailOf(v)
	addition.Metadata = details
	look := func(ctx context.Context) (preview, error) {
		trial := addition
		trial.DryRun = true
		result, err := c.writer.Add(ctx, about.farmer, trial)
		return preview{
			Question: "Add this memory for farmer " + c.label(about.farmer) + "?",
			Note:     "It is marked as from staff.",
			Button:   "Add it",
			Memories: []previewMemory{{"The new memory", result.After}},
		}, err
	}
	do := func(ctx context.Context) (outcome, error) {
		result, err := c.writer.Add(ctx, about.farmer, addition)
		notice := "This is now remembered of farmer " + c.label(about.farmer) + ": " + quoted(result.Headline)
		return outcome{event: "added", notice: notice, next: "/memories/" + result.Ref}, err
	}
	return change{preview: look, do: do}, err
}

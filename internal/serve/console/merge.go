package console

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

type mergePage struct {
	*store.Entry
	// Others are the farmer's other matters, the newest first.
	Others  []*store.Entry
	Version version
}

// mergeSubject is all the farmer's memories, since any of them may be the second.
func (c *console) mergeSubject(v *visit) (subject, error) {
	farmer, err := c.ownerOf(v.Context(), v.PathValue("id"))
	return subject{farmer: farmer, version: func(ctx context.Context) (version, error) { return c.farmerVersion(ctx, farmer) }}, err
}

func (c *console) mergeForm(v *visit) (answer, error) {
	about, err := c.mergeSubject(v)
	if err != nil {
		return nil, err
	}
	shown, err := about.version(v.Context())
	if err != nil {
		return nil, err
	}
	entry, current, err := c.inUse(v.Context(), about.farmer, v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	page := mergePage{Entry: entry, Version: shown}
	for _, other := range slices.Backward(current) {
		if other.ID != entry.ID && !memory.IsClosedPart(other) {
			page.Others = append(page.Others, other)
		}
	}
	return c.page(v, "merge.html", page), nil
}

// merge leaves the second memory to the writer, which looks for it only among this farmer's.
func (c *console) merge(v *visit, about subject) (change, error) {
	id := v.PathValue("id")
	other := typed(v, "other")
	merging := writer.Merging{Headline: typed(v, "headline"), Status: schema.Status(typed(v, "status"))}
	if other == "" || merging.Headline == "" {
		return change{}, fault.Input("nothing was written; choose the other memory, and type a summary for the two together")
	}
	look := func(ctx context.Context) (preview, error) {
		trial := merging
		trial.DryRun = true
		result, err := c.writer.Merge(ctx, about.farmer, id, other, trial)
		return preview{
			Question: "Join these two memories of farmer " + c.label(about.farmer) + "?",
			Note:     "No statement is lost, and you can split them again.",
			Button:   "Join them",
			Memories: []previewMemory{{"The joined memory", result.After}},
		}, err
	}
	do := func(ctx context.Context) (outcome, error) {
		result, err := c.writer.Merge(ctx, about.farmer, id, other, merging)
		notice := "Two memories of farmer " + c.label(about.farmer) + " are now one: " + quoted(result.Headline)
		return outcome{event: "merged", notice: notice, next: "/memories/" + result.Ref}, err
	}
	return change{preview: look, do: do}, nil
}

package console

import (
	"context"
	"fmt"
	"net/url"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/writer"
)

func (c *console) forget(v *visit, about subject) (change, error) {
	id := v.PathValue("id")
	newest, err := c.newestOf(v.Context(), about.farmer, id)
	if err != nil {
		return change{}, err
	}
	notice := fmt.Sprintf("The memory of farmer %s that was last added to on %s is forgotten for good.",
		c.label(about.farmer), c.written(newest[0].LastChanged(), dayLayout))
	do := func(ctx context.Context) (outcome, error) {
		_, err := c.writer.Forget(ctx, about.farmer, id)
		return outcome{event: "forgotten", notice: notice, next: c.farmerURL(about.farmer)}, err
	}
	return change{preview: c.forgetting(about.farmer, id, ""), do: do}, nil
}

func (c *console) forgetWords(v *visit, about subject) (change, error) {
	id := v.PathValue("id")
	words := typed(v, "words")
	if words == "" {
		return change{}, fault.Input("nothing was removed; type the words that must go")
	}
	do := func(ctx context.Context) (outcome, error) {
		gone, err := c.writer.Remove(ctx, about.farmer, id, writer.Forgetting{Words: words})
		notice := fmt.Sprintf("Removed from every version of this memory of farmer %s: %s and %s.",
			c.label(about.farmer), count(len(gone.Sentences), "sentence"), count(len(gone.Quotes), "quote"))
		return outcome{event: "removed", notice: notice, next: "/memories/" + url.PathEscape(id)}, err
	}
	return change{preview: c.forgetting(about.farmer, id, words), do: do}, nil
}

// forgetting previews the removal of a memory or, with words, of its sentences that hold them.
func (c *console) forgetting(farmer, id, words string) func(context.Context) (preview, error) {
	return func(ctx context.Context) (preview, error) {
		gone, err := c.writer.Remove(ctx, farmer, id, writer.Forgetting{Words: words, DryRun: true})
		going := preview{Removes: true, Heading: "What goes", Lists: listsOf(gone)}
		going.Question = "Forget this memory of farmer " + c.label(farmer) + "?"
		going.Button = "Forget it for good"
		if words != "" {
			going.Question = "Remove these sentences from a memory of farmer " + c.label(farmer) + "?"
			going.Button = "Remove them for good"
		}
		return going, err
	}
}

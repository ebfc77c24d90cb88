package console

import (
	"context"
	"fmt"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func (c *console) correct(v *visit, about subject) (change, error) {
	id := v.PathValue("id")
	newest, err := c.newestOf(v.Context(), about.farmer, id)
	if err != nil {
		return change{}, err
	}
	correction, err := correctionOf(v, newest[0].Headline)
	do := func(ctx context.Context) (outcome, error) {
		result, err := c.writer.Correct(ctx, about.farmer, id, correction)
		// The writer words this refusal for a model, by the name of a field that staff never see.
		if err != nil && result.Code == schema.CodeQuote && len(correction.Corrects) > 0 {
			return outcome{}, fault.Input("nothing was written; copy the wrong words exactly from the story, " +
				"enough of them to tell which place you mean, or leave that box empty")
		}
		notice := fmt.Sprintf("The correction is saved for farmer %s: %s", c.label(about.farmer), quoted(correction.Text))
		return outcome{event: "corrected", notice: notice, next: "/memories/" + result.Ref}, err
	}
	return change{do: do}, err
}

func correctionOf(v *visit, summary string) (writer.Correction, error) {
	keep := v.Typed.Has("keep")
	wrong := typed(v, "wrong")
	correction := writer.Correction{Text: typed(v, "text"), Headline: typed(v, "headline"), Status: schema.Status(typed(v, "status"))}
	switch {
	case correction.Text == "":
		return correction, fault.Input("nothing was written; type what is right")
	case keep && correction.Headline != "":
		return correction, fault.Input("nothing was written; either keep the summary or type a new one")
	case keep && wrong != "" && len(text.FindAll(summary, wrong)) > 0:
		return correction, fault.Input("nothing was written, because the summary holds the wrong words too; " +
			"type a new summary instead of keeping it")
	case keep:
		correction.Headline = summary
	}
	if wrong != "" {
		correction.Corrects = []string{wrong}
	}
	return correction, nil
}

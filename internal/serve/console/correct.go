package console

import (
	"cmp"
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
		result, err := c.writeCorrection(ctx, about.farmer, id, correction)
		saved := quoted(cmp.Or(correction.Text, result.Headline))
		notice := fmt.Sprintf("The correction is saved for farmer %s: %s", c.label(about.farmer), saved)
		return outcome{event: "corrected", notice: notice, next: "/memories/" + result.Ref}, err
	}
	if !v.Typed.Has("look") {
		return change{do: do}, err
	}
	look := func(ctx context.Context) (preview, error) {
		trial := correction
		trial.DryRun = true
		result, err := c.writeCorrection(ctx, about.farmer, id, trial)
		return preview{
			Question: "Correct this memory of farmer " + c.label(about.farmer) + "?",
			Button:   "Save the correction",
			Memories: []previewMemory{{"As it will read", result.After}},
		}, err
	}
	return change{preview: look, do: do}, err
}

func (c *console) writeCorrection(ctx context.Context, farmer, id string, correction writer.Correction) (schema.Result, error) {
	result, err := c.writer.Correct(ctx, farmer, id, correction)
	// The writer words this refusal for a model, by the name of a field that staff never see.
	if err != nil && result.Code == schema.CodeQuote && len(correction.Corrects) > 0 {
		return result, fault.Input("nothing was written; copy the wrong words exactly from the story, " +
			"enough of them to tell which place you mean, or leave that box empty")
	}
	return result, err
}

func correctionOf(v *visit, summary string) (writer.Correction, error) {
	keep := v.Typed.Has("keep")
	wrong := typed(v, "wrong")
	correction := writer.Correction{Text: typed(v, "text"), Headline: typed(v, "headline"), Status: schema.Status(typed(v, "status"))}
	var err error
	correction.Deadline, err = deadlineOf(v)
	if err != nil {
		return correction, err
	}
	correction.Metadata, err = detailOf(v)
	if err != nil {
		return correction, err
	}
	setsFields := correction.Deadline != "" || len(correction.Metadata) > 0
	switch {
	case correction.Text == "" && setsFields && correction.Headline == "" && wrong == "": // the summary stays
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

package console

import (
	"cmp"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func (c *console) correct(v *visit) (outcome, error) {
	id := v.PathValue("id")
	farmer, err := c.ownerOf(v.Context(), id)
	if err != nil {
		return outcome{}, err
	}
	correction, err := correctionOf(v)
	if err != nil {
		return outcome{}, err
	}
	result, err := c.writer.Correct(v.Context(), farmer, id, correction)
	// The writer words this refusal for a model, by the name of a field that staff never see.
	if err != nil && result.Code == schema.CodeQuote && len(correction.Corrects) > 0 {
		return outcome{}, fault.Input("nothing was written; copy the wrong words exactly from the story, " +
			"enough of them to tell which place you mean, or leave that box empty")
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{farmer: farmer, notice: "corrected", next: "/memories/" + result.Ref}, nil
}

func correctionOf(v *visit) (writer.Correction, error) {
	headline := typed(v, "headline")
	kept := typed(v, "keep")
	wrong := typed(v, "wrong")
	correction := writer.Correction{
		Text:     typed(v, "text"),
		Headline: cmp.Or(headline, kept),
		Status:   schema.Status(typed(v, "status")),
	}
	if wrong != "" {
		correction.Corrects = []string{wrong}
	}
	switch {
	case correction.Text == "":
		return correction, fault.Input("nothing was written; type what is right")
	case kept != "" && headline != "":
		return correction, fault.Input("nothing was written; either keep the summary or type a new one")
	case wrong != "" && len(text.FindAll(kept, wrong)) > 0:
		return correction, fault.Input("nothing was written, because the summary holds the wrong words too; " +
			"type a new summary instead of keeping it")
	}
	return correction, nil
}

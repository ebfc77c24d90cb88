package console

import (
	"errors"
	"net/url"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
)

func (c *console) forget(v *visit) (outcome, error) {
	ctx := v.Context()
	id := v.PathValue("id")
	farmer, err := c.ownerOf(ctx, id)
	if err != nil {
		return outcome{}, err
	}
	if v.PostFormValue("sure") == "" {
		return outcome{}, fault.Input("nothing was removed; tick the box to say that you are sure")
	}
	forgotten := outcome{farmer: farmer, notice: "forgotten", next: c.farmerURL(farmer)}
	if v.PostFormValue("what") == "all" {
		_, err := c.writer.Forget(ctx, farmer, id)
		return forgotten, err
	}
	words := typed(v, "words")
	if words == "" {
		return outcome{}, fault.Input("nothing was removed; type the words that must go")
	}
	if _, err := c.writer.ForgetText(ctx, farmer, id, words); err != nil {
		return outcome{}, err
	}
	// Those words may have been all that the memory held.
	if _, err := c.ownerOf(ctx, id); errors.Is(err, store.ErrNotFound) {
		return forgotten, nil
	}
	return outcome{farmer: farmer, notice: "removed", next: "/memories/" + url.PathEscape(id)}, nil
}

package console

import (
	"context"
	"net/http"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/writer"
)

const heldPerPage = 20

type heldPage struct {
	Rows  []writer.Held
	Pager pager
	// Farmer is set if the list is of one farmer.
	Farmer string
}

func (c *console) held(v *visit) (answer, error) {
	var page heldPage
	if handle := v.FormValue("farmer"); handle != "" {
		farmer, err := c.farmerOf(v.Context(), handle)
		if err != nil {
			return nil, err
		}
		page.Farmer = farmer
	}
	held, err := c.waiting(v.Context(), page.Farmer)
	if err != nil {
		return nil, err
	}
	page.Rows, page.Pager = paged(v, held, heldPerPage)
	return c.page(v, "held.html", page), nil
}

func (c *console) decideHeld(v *visit) (outcome, error) {
	// The form is on the Held page, though it is sent to the farmer's address.
	v.Section = "held"
	v.Here = "/held"
	farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	if err != nil {
		return outcome{}, err
	}
	held, err := c.waiting(v.Context(), farmer)
	if err != nil {
		return outcome{}, err
	}
	i := slices.IndexFunc(held, func(h writer.Held) bool { return h.Ref == v.PathValue("ref") })
	if i < 0 {
		return outcome{}, refuse(http.StatusConflict, "that no longer waits; someone has decided it already")
	}
	notice, err := c.decide(v.Context(), farmer, held[i], v.PostFormValue("decision"))
	if err != nil {
		return outcome{}, err
	}
	next := "/held"
	// Otherwise another farmer's buttons would come up under the pointer.
	if v.PostFormValue("farmer") != "" {
		next += "?farmer=" + c.handleOf(farmer)
	}
	return outcome{farmer: farmer, notice: notice, next: next}, nil
}

func (c *console) decide(ctx context.Context, farmer string, held writer.Held, decision string) (notice string, err error) {
	switch decision {
	case "approve":
		_, err := c.writer.Approve(ctx, farmer, held.Ref)
		if held.Forget {
			return "forgotten", err
		}
		return "approved", err
	case "reject":
		err := c.writer.Reject(ctx, farmer, held.Ref)
		if held.Forget {
			return "kept", err
		}
		return "rejected", err
	}
	return "", fault.Input("choose approve or reject")
}

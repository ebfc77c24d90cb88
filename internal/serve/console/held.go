package console

import (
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

func (c *console) held(v *visit) (_ answer, err error) {
	var page heldPage
	if handle := v.FormValue("farmer"); handle != "" {
		if page.Farmer, err = c.farmerOf(v.Context(), handle); err != nil {
			return nil, err
		}
	}
	held, err := c.writer.Held(v.Context(), page.Farmer)
	if err != nil {
		return nil, err
	}
	page.Rows, page.Pager = paged(v, held, heldPerPage)
	return c.page(v, "held.html", page), nil
}

func (c *console) decideHeld(v *visit) (answer, error) {
	v.Section, v.Here = "held", "/held"
	farmer, outcome, err := c.decide(v)
	if err != nil {
		page, _ := c.held(v) // without it, the cause gets a page of its own
		return page, err
	}
	// Otherwise another farmer's buttons would come up under the pointer.
	if v.PostFormValue("farmer") != "" {
		return c.changed(v, farmer, outcome, "/held?farmer="+c.handleOf(farmer))
	}
	return c.changed(v, farmer, outcome, "/held")
}

func (c *console) decide(v *visit) (farmer, outcome string, err error) {
	ctx, ref := v.Context(), v.PathValue("ref")
	if farmer, err = c.farmerOf(ctx, v.PathValue("handle")); err != nil {
		return "", "", err
	}
	held, err := c.writer.Held(ctx, farmer)
	if err != nil {
		return "", "", err
	}
	i := slices.IndexFunc(held, func(h writer.Held) bool { return h.Ref == ref })
	if i < 0 {
		return "", "", refuse(http.StatusConflict, "that no longer waits; someone has decided it already")
	}
	approved, rejected := "approved", "rejected"
	if held[i].Forget {
		approved, rejected = "forgotten", "kept"
	}
	switch v.PostFormValue("decision") {
	case "approve":
		_, err = c.writer.Approve(ctx, farmer, ref)
		return farmer, approved, err
	case "reject":
		return farmer, rejected, c.writer.Reject(ctx, farmer, ref)
	}
	return "", "", fault.Input("choose approve or reject")
}

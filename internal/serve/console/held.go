package console

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/writer"
)

const heldPerPage = 20

type heldPage struct {
	Rows  []heldRow
	Pager pager
	// Farmer is set if the list is of one farmer.
	Farmer string
}

type heldRow struct{ writer.Held }

// Version can change, because a removal also takes words from what is held.
func (h heldRow) Version() version {
	facts := version{"It now reads: " + headlineOf(h.Result), "Its story is now: " + h.Statement}
	for _, evidence := range h.Evidence {
		facts = append(facts, "It now quotes: "+evidence.Quote)
	}
	return facts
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
	held, page.Pager = paged(v, held, heldPerPage)
	for _, item := range held {
		page.Rows = append(page.Rows, heldRow{item})
	}
	return c.page(v, "held.html", page), nil
}

func (c *console) heldItem(ctx context.Context, farmer, ref string) (heldRow, error) {
	held, err := c.waiting(ctx, farmer)
	if err != nil {
		return heldRow{}, err
	}
	i := slices.IndexFunc(held, func(h writer.Held) bool { return h.Ref == ref })
	if i < 0 {
		return heldRow{}, refuse(http.StatusConflict, "nothing was done, because that no longer waits; someone has decided it already")
	}
	return heldRow{held[i]}, nil
}

func (c *console) heldSubject(v *visit) (subject, error) {
	ref := v.PathValue("ref")
	farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	read := func(ctx context.Context) (version, error) {
		item, err := c.heldItem(ctx, farmer, ref)
		return item.Version(), err
	}
	return subject{farmer: farmer, version: read}, err
}

func (c *console) decideHeld(v *visit, about subject) (change, error) {
	item, err := c.heldItem(v.Context(), about.farmer, v.PathValue("ref"))
	if err != nil {
		return change{}, err
	}
	decision := typed(v, "decision")
	if decision != "approve" && decision != "reject" {
		return change{}, fault.Input("choose approve or reject")
	}
	approve := decision == "approve"
	done := c.decided(item, approve)
	done.next = address("/held", v.query)
	asked := change{do: func(ctx context.Context) (outcome, error) {
		if !approve {
			return done, c.writer.Reject(ctx, item.Farmer, item.Ref)
		}
		_, err := c.writer.Approve(ctx, item.Farmer, item.Ref)
		return done, err
	}}
	if approve && item.Forget && len(item.Replaces) > 0 {
		asked.preview = c.forgetting(item.Farmer, item.Replaces[0], "")
	}
	return asked, nil
}

func (c *console) decided(item heldRow, approved bool) outcome {
	farmer := c.label(item.Farmer)
	words := quoted(headlineOf(item.Result))
	switch {
	case item.Forget && approved:
		const notice = "Approved the wish of farmer %s, which had waited since %s. That memory is forgotten for good."
		return outcome{event: "forgotten", notice: fmt.Sprintf(notice, farmer, c.written(item.Since, dayLayout))}
	case item.Forget:
		return outcome{event: "kept", notice: fmt.Sprintf("Rejected the wish of farmer %s. This memory is in use again: %s", farmer, words)}
	case approved:
		return outcome{event: "approved", notice: fmt.Sprintf("Approved for farmer %s, and now remembered: %s", farmer, words)}
	}
	return outcome{event: "rejected", notice: fmt.Sprintf("Rejected for farmer %s, and not remembered: %s", farmer, words)}
}

package console

import (
	"context"
	"net/http"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
	"github.com/amulmemory/amul-memory/schema"
)

const rowsPerPage = 50

// farmersNamed takes a whole id, or just the end that lists show.
// A longer end would let a reader find a number digit by digit.
func (c *console) farmersNamed(ctx context.Context, typed string) ([]*matters.Farmer, error) {
	id := schema.FarmerID(typed)
	if id == "" {
		return nil, fault.Input("type the farmer's phone number, or its last four digits")
	}
	stored := false
	err := c.services.Store.Scan(ctx, store.Filter{Farmer: id, Limit: 1}, func(store.Point) error {
		stored = web.CallerOf(ctx).Covers(id)
		return nil
	})
	if err != nil || stored {
		return []*matters.Farmer{{ID: id}}, err
	}
	lists, err := c.lists(ctx)
	if err != nil {
		return nil, err
	}
	label := "…" + strings.TrimLeft(text.ASCIIDigits(id), "…. ")
	var found []*matters.Farmer
	for _, farmer := range lists.Farmers {
		if matters.Label(farmer.ID) == label {
			found = append(found, farmer)
		}
	}
	if len(found) == 0 {
		return nil, refuse(http.StatusNotFound,
			"nothing is remembered of such a farmer; type the whole phone number, or just its last four digits")
	}
	return found, nil
}

type farmersPage struct {
	Rows  []*matters.Farmer
	Pager pager
	Lists *listing
	// Found is set for the matches of a search, and Missed if it had none.
	Found  bool
	Missed bool
}

func (c *console) farmers(v *visit) (answer, error) {
	lists, err := c.lists(v.Context())
	if err != nil {
		return nil, err
	}
	page := farmersPage{Lists: lists}
	page.Rows, page.Pager = paged(v, lists.Farmers, rowsPerPage)
	return c.page(v, "farmers.html", page), nil
}

// findFarmer is a POST, which keeps the number out of the address and so out of histories and logs.
func (c *console) findFarmer(v *visit) (answer, error) {
	found, err := c.farmersNamed(v.Context(), v.PostFormValue("farmer"))
	switch {
	case err != nil:
		return c.page(v, "farmers.html", farmersPage{Missed: true}), err
	case len(found) == 1:
		return redirect(v, c.farmerURL(found[0].ID)), nil
	}
	return c.page(v, "farmers.html", farmersPage{Rows: found, Found: true}), nil
}

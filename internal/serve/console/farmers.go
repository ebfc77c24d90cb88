package console

import (
	"errors"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

const rowsPerPage = 50

type farmersPage struct {
	Rows  []*matters.Farmer
	Pager pager
	Lists *listing
	// Searched is set after a search. Found counts its matches.
	Searched bool
	Found    int
	Loose    bool
	// Names says what the farmers of Rows are called.
	Names map[string]string
	// Unknown is the farmer who was asked for, if nothing is remembered of him and staff may still open his page.
	Unknown string
}

func (c *console) farmers(v *visit) (answer, error) {
	lists, err := c.lists(v.Context())
	if err != nil {
		return nil, err
	}
	page := farmersPage{Lists: lists}
	page.Rows, page.Pager = paged(v, lists.Farmers, rowsPerPage)
	page.Names, err = c.namesOf(v.Context(), page.Rows)
	return c.page(v, "farmers.html", page), err
}

// unknownFarmer lets staff reach a whole number, or an id that has settings: a farmer may ask before he is remembered, or after.
func (c *console) unknownFarmer(v *visit, cause error) string {
	id := schema.FarmerID(typed(v, "farmer"))
	if !errors.Is(cause, errNoMatch) || !v.Staff || !v.Caller.Covers(id) {
		return ""
	}
	if source.IsPhone(id) {
		return id
	}
	settings, err := c.writer.Settings(v.Context(), id)
	if err != nil || settings.Learning && settings.ErasedUntil.IsZero() {
		return ""
	}
	return id
}

// findFarmer is a POST, which keeps the number out of the address and so out of histories and logs.
func (c *console) findFarmer(v *visit) (answer, error) {
	page := farmersPage{Searched: true}
	found, err := c.farmersNamed(v.Context(), typed(v, "farmer"))
	if err != nil {
		page.Unknown = c.unknownFarmer(v, err)
		return c.page(v, "farmers.html", page), err
	}
	if len(found.farmers) == 1 && !found.loose {
		return redirect(v, c.farmerURL(found.farmers[0].ID)), nil
	}
	page.Found = len(found.farmers)
	page.Loose = found.loose
	page.Rows = found.farmers[:min(page.Found, rowsPerPage)]
	page.Names, err = c.namesOf(v.Context(), page.Rows)
	return c.page(v, "farmers.html", page), err
}

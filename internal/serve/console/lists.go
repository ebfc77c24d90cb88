package console

import (
	"context"
	"net/http"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/recall/matters"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const rowsPerPage = 50

func (c *console) handleOf(farmer string) string {
	handle := c.services.Settings.Pseudonym(farmer)
	c.handles.Store(handle, farmer)
	return handle
}

func (c *console) farmerURL(farmer string) string { return "/farmers/" + c.handleOf(farmer) }

func (c *console) farmerOf(ctx context.Context, handle string) (string, error) {
	if farmer, known := c.handles.Load(handle); known {
		return farmer.(string), nil
	}
	// With MEMORY_PSEUDONYM_KEY, a link from before the server started still holds.
	lists, err := c.index.get(ctx)
	if err != nil {
		return "", err
	}
	for _, farmer := range lists.Farmers {
		if c.services.Settings.Pseudonym(farmer.ID) == handle {
			return farmer.ID, nil
		}
	}
	return "", refuse(http.StatusNotFound, "this link to a farmer no longer works; find the farmer again under Farmers")
}

// farmersNamed takes a whole id, or just the end that lists show. A longer end would let a reader find a number digit by digit.
func (c *console) farmersNamed(ctx context.Context, typed string) ([]*matters.Farmer, error) {
	id := schema.FarmerID(typed)
	if id == "" {
		return nil, fault.Input("type the farmer's phone number, or its last four digits")
	}
	stored := false
	err := c.services.Store.Scan(ctx, store.Filter{Farmer: id, Limit: 1}, func(store.Point) error { stored = true; return nil })
	if err != nil || stored {
		return []*matters.Farmer{{ID: id}}, err
	}
	lists, err := c.index.get(ctx)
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
		return nil, refuse(http.StatusNotFound, "nothing is remembered of such a farmer; type the whole phone number, or just its last four digits")
	}
	return found, nil
}

type farmersPage struct {
	Rows  []*matters.Farmer
	Pager pager
	Lists *listing
	// Found is set for the matches of a search, and Missed if it had none.
	Found, Missed bool
}

func (c *console) farmers(v *visit) (answer, error) {
	lists, err := c.index.get(v.Context())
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

type mattersPage struct {
	Rows        []matters.Matter
	Pager       pager
	Lists       *listing
	OnlyOverdue bool
}

func (c *console) matters(v *visit) (answer, error) {
	lists, err := c.index.get(v.Context())
	if err != nil {
		return nil, err
	}
	page, open := mattersPage{Lists: lists, OnlyOverdue: v.FormValue("show") == "overdue"}, lists.Open
	if page.OnlyOverdue {
		open = open[:lists.Overdue]
	}
	page.Rows, page.Pager = paged(v, open, rowsPerPage)
	return c.page(v, "matters.html", page), nil
}

// mattersCSV is for admins, because it holds whole phone numbers. It is read afresh, because a
// file that leaves the server must not hold a farmer who was erased a minute ago.
func (c *console) mattersCSV(v *visit) (answer, error) {
	farmers, err := matters.Survey(v.Context(), c.services.Store, "")
	if err != nil {
		return nil, err
	}
	now, zone := c.services.Now(), c.services.Settings.Zone
	open := matters.Rank(farmers, now, zone)
	c.log.Info("console download", "matters", len(open))
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="open-matters-`+c.written(now, "2006-01-02")+`.csv"`)
		return matters.WriteCSV(w, open, zone)
	}, nil
}

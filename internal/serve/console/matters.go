package console

import (
	"net/http"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
)

type mattersPage struct {
	Rows        []matters.Matter
	Pager       pager
	Lists       *listing
	OnlyOverdue bool
}

func (c *console) matters(v *visit) (answer, error) {
	lists, err := c.lists(v.Context())
	if err != nil {
		return nil, err
	}
	page := mattersPage{Lists: lists, OnlyOverdue: v.FormValue("show") == "overdue"}
	open := lists.Open
	if page.OnlyOverdue {
		open = open[:lists.Overdue]
	}
	page.Rows, page.Pager = paged(v, open, rowsPerPage)
	return c.page(v, "matters.html", page), nil
}

// mattersCSV is for staff, because it holds whole phone numbers. It is read afresh, because a
// file that leaves the server must not hold a farmer who was erased a minute ago.
func (c *console) mattersCSV(v *visit) (answer, error) {
	farmers, err := c.survey(v.Context())
	if err != nil {
		return nil, err
	}
	now := c.services.Now()
	zone := c.services.Settings.Zone
	open, _ := matters.List(farmers, matters.Options{Now: now, Zone: zone, Policy: c.services.Settings.Policy})
	c.log.Info("console download", "matters", len(open))
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="open-matters-`+c.written(now, "2006-01-02")+`.csv"`)
		return matters.WriteCSV(w, open, zone)
	}, nil
}

package console

import (
	"net/http"

	"github.com/amulmemory/amul-memory/internal/recall/matters"
)

type mattersPage struct {
	Rows  []matters.Matter
	Pager pager
	Lists *listing
	// Show is "overdue", "dormant", or empty for all that are not dormant.
	Show string
}

func (s Services) openMatters(farmers map[string]*matters.Farmer) (open, dormant []matters.Matter) {
	all, quiet := matters.List(farmers, matters.Options{Now: s.Now(), Zone: s.Settings.Zone, Policy: s.Settings.Policy, ShowDormant: true})
	return all[:len(all)-quiet], all[len(all)-quiet:]
}

func (c *console) matters(v *visit) (answer, error) {
	lists, err := c.lists(v.Context())
	if err != nil {
		return nil, err
	}
	page := mattersPage{Lists: lists, Show: v.FormValue("show")}
	open := lists.Open
	switch page.Show {
	case "overdue":
		open = open[:lists.Overdue]
	case "dormant":
		open = lists.Dormant
	default:
		page.Show = ""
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
	open, dormant := c.services.openMatters(farmers)
	name := "open"
	if v.FormValue("show") == "dormant" {
		open = dormant
		name = "dormant"
	}
	c.log.Info("console download", "matters", len(open))
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="`+name+`-matters-`+c.written(now, "2006-01-02")+`.csv"`)
		return matters.WriteCSV(w, open, zone)
	}, nil
}

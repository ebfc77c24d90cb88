package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store/audit"
)

const entriesOnFarmer = 5

// actionWords follow the actor's name. An action that is not here is shown by its own name.
var actionWords = map[string]string{
	"approve":          "approved a held proposal",
	"reject":           "rejected a held proposal",
	"correct":          "corrected a memory",
	"forget":           "removed a memory for good",
	"forget text":      "removed sentences from a memory",
	"reply-use on":     "switched use in replies on",
	"reply-use off":    "switched use in replies off",
	"erase":            "erased everything of the farmer",
	"apply":            "applied a plan",
	"relearn":          "had earlier messages read again",
	"revert":           "undid a run",
	"import":           "imported memories from a file",
	"repair":           "ran a repair of the store",
	"reindex":          "rebuilt the search index",
	"retain":           "applied the rules of retention",
	"reindex --to":     "made this store as a copy of another",
	"consolidate":      "had fragments of a matter merged",
	"split":            "split a memory in two",
	"merge":            "joined two memories",
	"add":              "added a memory",
	"profile set":      "set a field of the standing record",
	"profile clear":    "emptied a field of the standing record",
	"farmer move":      "moved the farmer away from this number",
	"learning on":      "switched learning on",
	"learning off":     "switched learning off",
	"export readable":  "took a readable copy of what is held on the farmer",
	"key add":          "made the key",
	"key revoke":       "revoked the key",
	"download matters": "downloaded the open matters, with phone numbers",
}

type auditRow struct {
	audit.Entry
	Did string
	// FarmerID is empty for a farmer who is in no list any more.
	FarmerID string
}

type auditPage struct {
	Rows  []auditRow
	Pager pager
	// Farmer and Actor are set if the trail is of one.
	Farmer string
	Actor  string
}

// trail returns the entries that the visitor may see, newest first.
func (c *console) trail(v *visit, filter audit.Filter) ([]auditRow, error) {
	entries, err := audit.List(v.Context(), c.services.State, filter)
	if err != nil {
		return nil, err
	}
	var rows []auditRow
	for _, entry := range slices.Backward(entries) {
		if v.Caller.Limited() && !v.Caller.Farmers[entry.Farmer] {
			continue
		}
		did := cmp.Or(actionWords[entry.Action], entry.Action)
		switch {
		case strings.HasPrefix(entry.Action, "key "):
			did += " " + entry.Ref
		case entry.Action == "farmer move" && entry.Ref == "new number":
			did = "moved a farmer to this number"
		}
		rows = append(rows, auditRow{Entry: entry, Did: did, FarmerID: filter.Farmer})
	}
	return rows, nil
}

func (c *console) audit(v *visit) (answer, error) {
	page := auditPage{Actor: v.FormValue("actor")}
	if handle := v.FormValue("farmer"); handle != "" {
		farmer, err := c.farmerOf(v.Context(), handle)
		if err != nil {
			return nil, err
		}
		page.Farmer = farmer
	}
	rows, err := c.trail(v, audit.Filter{Farmer: page.Farmer, Actor: page.Actor})
	if err != nil {
		return nil, err
	}
	lists, err := c.lists(v.Context())
	if err != nil {
		return nil, err
	}
	known := map[string]string{}
	for _, farmer := range lists.Farmers {
		known[text.Digest(farmer.ID)] = farmer.ID
	}
	page.Rows, page.Pager = paged(v, rows, rowsPerPage)
	for i, row := range page.Rows {
		page.Rows[i].FarmerID = cmp.Or(row.FarmerID, known[row.Farmer])
	}
	return c.page(v, "audit.html", page), nil
}

// recordDownload names the farmer if the route's path does.
func (c *console) recordDownload(v *visit, action string) (err error) {
	farmer := ""
	if handle := v.PathValue("handle"); handle != "" {
		farmer, err = c.farmerOf(v.Context(), handle)
		if err != nil {
			return err
		}
	}
	if err := c.writer.EnsureStore(v.Context()); err != nil {
		return err
	}
	return audit.Write(v.Context(), c.services.State, c.services.Now(), action, farmer, "")
}

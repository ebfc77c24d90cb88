package console

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/internal/timestamp"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	mattersPerPage = 20
	searchHits     = 8
)

var statuses = []schema.Status{schema.StatusOpen, schema.StatusPending, schema.StatusResolved, schema.StatusNone}

type farmerPage struct {
	ID     string
	Handle string
	writer.FarmerSettings
	// ReplyUseVersion is for its form.
	ReplyUseVersion version
	Held            int
	Record          []recordRow
	// Trail has the latest entries of the audit trail, for an admin.
	Trail []auditRow
	// AsOf, Query, Status and ByAnimal are as they were asked for.
	AsOf     string
	Query    string
	Status   string
	ByAnimal bool
	AsOfDay  time.Time
	// Pruned is set if retain has removed something that was current on AsOfDay.
	Pruned  bool
	Hits    []recall.Hit
	Total   int
	Tabs    []statusTab
	Matters []matterRow
	Pager   pager
	// From and To are the ends of the timeline.
	From, To time.Time
}

type recordRow struct {
	Field, Value string
	Evidence     []schema.Evidence
	FromStaff    bool
}

type statusTab struct {
	Status string
	Count  int
}

// endOfDay reads a date, and is zero for none.
func (c *console) endOfDay(typed string) (time.Time, error) {
	if typed == "" {
		return time.Time{}, nil
	}
	day, dayOnly, err := timestamp.ParseISO(typed, c.services.Settings.Zone)
	if err != nil || !dayOnly {
		return time.Time{}, fault.Input("that is not a date; write it as year-month-day, such as 2026-09-30")
	}
	return day.AddDate(0, 0, 1).Add(-time.Nanosecond), nil
}

func (c *console) farmer(v *visit) (answer, error) {
	ctx := v.Context()
	id, err := c.farmerOf(ctx, v.PathValue("handle"))
	if err != nil {
		return nil, err
	}
	page := &farmerPage{
		ID:       id,
		Handle:   c.handleOf(id),
		AsOf:     v.FormValue("asof"),
		Query:    strings.TrimSpace(v.FormValue("q")),
		Status:   v.FormValue("status"),
		ByAnimal: v.FormValue("by") == "animal",
	}
	page.AsOfDay, err = c.endOfDay(page.AsOf)
	if err != nil {
		return nil, err
	}
	options := recall.Options{AsOf: page.AsOfDay, Now: cmp.Or(page.AsOfDay, c.services.Now()), NoVectors: page.Query == ""}
	own, err := c.engine.ForOperator(ctx, c.services.Store, id, options)
	if err != nil {
		return nil, err
	}
	if !page.AsOfDay.IsZero() {
		pruned, err := c.writer.Pruned(ctx, id)
		if err != nil {
			return nil, err
		}
		page.Pruned = page.AsOfDay.Before(pruned.Until())
	}
	page.FarmerSettings, err = c.writer.Settings(ctx, id)
	if err != nil {
		return nil, err
	}
	page.ReplyUseVersion = replyUseVersion(page.ReplyUse)
	held, err := c.writer.Held(ctx, id)
	if err != nil {
		return nil, err
	}
	page.Held = len(held)
	if v.Admin {
		trail, err := c.trail(v, audit.Filter{Farmer: id})
		if err != nil {
			return nil, err
		}
		page.Trail = trail[:min(len(trail), entriesOnFarmer)]
	}
	profile := own.Profile()
	for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
		_, fromStaff := profile.FromStaff(field)
		page.Record = append(page.Record, recordRow{
			Field:     field,
			Value:     profile.Values[field],
			Evidence:  profile.Evidence[field],
			FromStaff: fromStaff,
		})
	}
	page.Matters, page.Pager = paged(v, page.rowsOf(own.Current()), mattersPerPage)
	if err := page.drawTimeline(ctx, own); err != nil {
		return nil, err
	}
	if page.Query != "" {
		page.Hits, err = c.search(ctx, own, page.Query)
	}
	return c.page(v, "farmer.html", page), err
}

func (c *console) search(ctx context.Context, own *recall.Recall, query string) ([]recall.Hit, error) {
	if err := c.services.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	return own.SearchPassages(ctx, recall.Query{Text: query, Limit: searchHits})
}

func (p *farmerPage) rowsOf(current []*store.Entry) (rows []matterRow) {
	chosen := p.byStatus(current)
	if p.ByAnimal {
		return byAnimal(chosen)
	}
	for _, entry := range chosen {
		rows = append(rows, matterRow{Entry: entry})
	}
	return rows
}

// byStatus counts the memories for the tabs, and returns those of the chosen tab: open ones first, then the newest.
func (p *farmerPage) byStatus(current []*store.Entry) []*store.Entry {
	groups := map[schema.Status][]*store.Entry{}
	for _, entry := range slices.Backward(current) {
		status := entry.Status
		if !status.Valid() {
			status = schema.StatusNone
		}
		groups[status] = append(groups[status], entry)
	}
	p.Total = len(current)
	var chosen []*store.Entry
	for _, status := range statuses {
		if len(groups[status]) > 0 {
			p.Tabs = append(p.Tabs, statusTab{string(status), len(groups[status])})
		}
		if p.Status == "" || p.Status == string(status) {
			chosen = append(chosen, groups[status]...)
		}
	}
	return chosen
}

package console

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	mattersPerPage = 20
	searchHits     = 8
)

var statuses = []schema.Status{schema.StatusOpen, schema.StatusPending, schema.StatusResolved, schema.StatusNone}

type farmerPage struct {
	ID, Handle string
	ReplyUse   bool
	Held       int
	Record     []recordRow
	// AsOf, Query and Status are as they were asked for.
	AsOf, Query, Status string
	AsOfDay             time.Time
	Hits                []recall.Hit
	Total               int
	Tabs                []statusTab
	Matters             []matterRow
	Pager               pager
	// From and To are the ends of the timeline.
	From, To time.Time
}

type recordRow struct {
	Field, Value string
	Evidence     []schema.Evidence
}

type statusTab struct {
	Status string
	Count  int
}

type matterRow struct {
	*store.Entry
	Overdue  bool
	Versions []versionRow
	Links    []recall.Link
}

// versionRow is a version in a history. X is its place on the timeline.
type versionRow struct {
	*store.Entry
	Kind, X string
}

// asOf reads the date of a request as the end of that day.
func (c *console) asOf(v *visit) (time.Time, error) {
	typed := v.FormValue("asof")
	if typed == "" {
		return time.Time{}, nil
	}
	day, err := time.ParseInLocation(time.DateOnly, typed, c.services.Settings.Zone)
	if err != nil {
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
	page := &farmerPage{ID: id, Handle: c.handleOf(id), AsOf: v.FormValue("asof"), Query: strings.TrimSpace(v.FormValue("q")), Status: v.FormValue("status")}
	if page.AsOfDay, err = c.asOf(v); err != nil {
		return nil, err
	}
	options := recall.Options{AsOf: page.AsOfDay, Now: cmp.Or(page.AsOfDay, c.services.Now()), NoVectors: page.Query == ""}
	own, err := c.engine.ForOperator(ctx, c.services.Store, id, options)
	if err != nil {
		return nil, err
	}
	if page.ReplyUse, err = store.ReplyUse(ctx, c.services.Store, id); err != nil {
		return nil, err
	}
	held, err := c.writer.Held(ctx, id)
	if err != nil {
		return nil, err
	}
	page.Held = len(held)
	profile := own.Profile()
	for _, field := range slices.Sorted(maps.Keys(profile.Values)) {
		page.Record = append(page.Record, recordRow{field, profile.Values[field], profile.Evidence[field]})
	}
	var shown []*store.Entry
	shown, page.Pager = paged(v, page.byStatus(own.Current()), mattersPerPage)
	if err := page.drawTimeline(ctx, own, shown); err != nil {
		return nil, err
	}
	if page.Query != "" {
		if err = c.services.Fit().CheckEmbedder(ctx); err == nil {
			page.Hits, err = own.SearchPassages(ctx, recall.Query{Text: page.Query, Limit: searchHits})
		}
	}
	return c.page(v, "farmer.html", page), err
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

func (p *farmerPage) drawTimeline(ctx context.Context, own *recall.Recall, shown []*store.Entry) error {
	var times []time.Time
	for _, entry := range shown {
		versions, err := versionsOf(ctx, own, entry.ID)
		if err != nil {
			return err
		}
		for _, version := range versions {
			if !version.LastSaid.IsZero() {
				times = append(times, version.LastSaid)
			}
		}
		p.Matters = append(p.Matters, matterRow{entry, own.Overdue(entry), versions, own.Links(entry)})
	}
	if len(times) > 0 {
		p.From, p.To = slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	}
	for _, matter := range p.Matters {
		for i, version := range matter.Versions {
			share := 1.0
			if p.To.After(p.From) {
				share = max(0, float64(version.LastSaid.Sub(p.From))/float64(p.To.Sub(p.From)))
			}
			matter.Versions[i].X = fmt.Sprintf("%.1f%%", 100*share)
		}
	}
	return nil
}

// versionsOf returns a memory's history, oldest first.
func versionsOf(ctx context.Context, own *recall.Recall, ref string) ([]versionRow, error) {
	history, _, err := own.History(ctx, ref, 0)
	rows := make([]versionRow, len(history))
	for i, entry := range history {
		rows[i] = versionRow{Entry: entry, Kind: "first noted"}
		switch {
		case len(entry.MergedFrom) > 0:
			rows[i].Kind = "merged"
		case entry.PreviousVersion != "":
			rows[i].Kind = "updated"
		case entry.Continues != "":
			rows[i].Kind = "continued"
		}
	}
	return rows, err
}

// First and Last are the ends of the matter's line.
func (m matterRow) First() versionRow { return m.Versions[0] }
func (m matterRow) Last() versionRow  { return m.Versions[len(m.Versions)-1] }

func (c *console) setReplyUse(v *visit) (answer, error) {
	farmer, err := c.farmerOf(v.Context(), v.PathValue("handle"))
	if err != nil {
		return nil, err
	}
	choice := v.PostFormValue("use")
	if choice != "on" && choice != "off" {
		return nil, fault.Input("choose on or off")
	}
	if err := c.writer.SetReplyUse(v.Context(), farmer, choice == "on"); err != nil {
		return nil, err
	}
	return c.changed(v, farmer, "reply-"+choice, c.farmerURL(farmer))
}

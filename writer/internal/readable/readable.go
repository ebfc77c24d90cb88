// Package readable lays out what is remembered of a farmer as one page that can be printed and handed to him.
package readable

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

//go:embed page.html
var pageHTML string

var pageTemplate = template.Must(template.New("page").Parse(pageHTML))

// Farmer is what the page tells.
type Farmer struct {
	ID        string
	Assistant string
	// Current are his current versions, oldest first.
	Current []*store.Entry
	Profile schema.Profile
	Fields  schema.ProfileFields
	// Wishes counts the memories that he asked to have forgotten, and Held the proposals that wait for staff.
	Wishes   int
	Held     int
	ReplyUse bool
	Learning bool
	Now      time.Time
	Zone     *time.Location
}

type page struct {
	Farmer
	Day string
	// PhoneEnd tells two pages apart, without putting a whole number on paper.
	PhoneEnd string
	Facts    []fact
	Matters  []matter
}

type fact struct {
	Label string
	// StaffDay is set if staff gave the value.
	StaffDay string
	Value    string
	Quotes   []quote
}

type matter struct {
	Headline   string
	Status     schema.Status
	Deadline   string
	Statements []statement
}

type statement struct {
	Day       string
	Text      string
	FromStaff bool
	Quotes    []quote
}

type quote struct {
	Words       string
	ByAssistant bool
	// Day is left out under a statement of the same day.
	Day string
}

// Write writes the page. It loads nothing from elsewhere, and runs no script.
func Write(out io.Writer, f Farmer) error {
	p := page{Farmer: f, Day: f.day(f.Now), Facts: f.facts(), Matters: f.matters()}
	if len(f.ID) == len("9000000001") && strings.Trim(f.ID, "0123456789") == "" {
		p.PhoneEnd = f.ID[len(f.ID)-4:]
	}
	return pageTemplate.Execute(out, p)
}

func (f Farmer) facts() (facts []fact) {
	for _, field := range slices.Sorted(maps.Keys(f.Profile.Values)) {
		next := fact{Label: f.label(field), Value: f.Profile.Values[field], Quotes: f.quotes(f.Profile.Evidence[field], "")}
		if len(next.Quotes) == 0 {
			next.StaffDay = f.day(f.Profile.StaffSet[field])
		}
		facts = append(facts, next)
	}
	return facts
}

// label takes the first clause of a field's description, since the rest instructs the model.
func (f Farmer) label(field string) string {
	label := f.Fields.Fields[field].Description
	if end := strings.IndexAny(label, ",;:.("); end >= 0 {
		label = label[:end]
	}
	return cmp.Or(strings.TrimSpace(label), strings.ReplaceAll(field, "_", " "))
}

// matters puts the latest first, and tells the parts of a long account as one.
func (f Farmer) matters() (matters []matter) {
	current, _ := memory.NewLineage(f.Current).Newest()
	told := map[string]bool{}
	for _, entry := range slices.Backward(current) {
		if told[entry.ID] {
			continue
		}
		var story account.Account
		for _, part := range memory.Parts(current, entry) {
			told[part.ID] = true
			story = story.Joined(account.Of(&part.Memory))
		}
		open := memory.OpenPart(current, entry)
		m := matter{Headline: open.Headline, Status: open.Status, Deadline: f.day(open.ExpiresAt)}
		for _, part := range story {
			body, _ := part.Body()
			day := f.day(part.Time)
			m.Statements = append(m.Statements,
				statement{Day: day, Text: body, FromStaff: part.Origin.FromStaff, Quotes: f.quotes(part.Evidence, day)})
		}
		matters = append(matters, m)
	}
	return matters
}

func (f Farmer) quotes(evidence []schema.Evidence, shownDay string) (quotes []quote) {
	for _, e := range evidence {
		q := quote{Words: e.Quote, ByAssistant: e.ByAssistant, Day: f.day(e.Time)}
		if q.Day == shownDay {
			q.Day = ""
		}
		if !slices.Contains(quotes, q) {
			quotes = append(quotes, q)
		}
	}
	return quotes
}

func (f Farmer) day(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(f.Zone).Format("2 January 2006")
}

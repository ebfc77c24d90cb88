// Package matters finds what is still open across all farmers, for staff to follow up. It reads the
// store once, keeps one short row for each open matter, and never writes.
package matters

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
)

// Matter is a current memory whose status is open or pending.
type Matter struct {
	Farmer string `json:"farmer"`
	Ref    string `json:"ref"`
	// MatterID is the same in every version. For one that was stored without it, only [Identify] sets it.
	MatterID string        `json:"matter_id"`
	Headline string        `json:"headline"`
	Status   schema.Status `json:"status"`
	Deadline time.Time     `json:"expires_at,omitzero"`
	// Overdue is set by [Rank], from the day after the deadline.
	Overdue     bool      `json:"overdue"`
	TimesRaised int       `json:"times_raised"`
	FirstSaid   time.Time `json:"first_source_ts,omitzero"`
	LastSaid    time.Time `json:"source_ts,omitzero"`
	// Dormant is set by [List].
	Dormant bool `json:"dormant,omitempty"`

	lastRaised time.Time
}

// Farmer sums up the current memories of one farmer.
type Farmer struct {
	ID       string
	Memories int
	LastSaid time.Time
	Open     []Matter
}

// Survey reads one farmer, or with "" all of them. A matter counts once, even in the middle of a
// write or if its account has several parts.
func Survey(ctx context.Context, reader store.Reader, farmer string) (map[string]*Farmer, error) {
	type version struct{ farmer, id string }
	var rows []Matter
	farmers := map[string]*Farmer{}
	outdated := map[version]bool{}
	filter := store.Filter{Farmer: farmer, CurrentOnly: true, NotTypes: store.InternalTypes()}
	err := reader.Scan(ctx, filter, func(point store.Point) error {
		m, err := store.DecodeMemory(point)
		if err != nil || m.Farmer == "" {
			return err
		}
		if farmers[m.Farmer] == nil {
			farmers[m.Farmer] = &Farmer{ID: m.Farmer}
		}
		entry := &store.Entry{Memory: m}
		for _, earlier := range memory.BuildsOn(entry) {
			if earlier != m.ID {
				outdated[version{m.Farmer, earlier}] = true
			}
		}
		if !memory.IsClosedPart(entry) {
			rows = append(rows, matterOf(&m))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read memories: %w", err)
	}
	for _, row := range rows {
		if outdated[version{row.Farmer, row.Ref}] {
			continue
		}
		own := farmers[row.Farmer]
		own.Memories++
		if row.LastSaid.After(own.LastSaid) {
			own.LastSaid = row.LastSaid
		}
		if row.Status.Unsettled() {
			own.Open = append(own.Open, row)
		}
	}
	return farmers, nil
}

func matterOf(m *schema.Memory) Matter {
	return Matter{
		Farmer:      m.Farmer,
		Ref:         m.ID,
		MatterID:    m.MatterID,
		Headline:    m.Headline,
		Status:      m.Status,
		Deadline:    m.ExpiresAt,
		TimesRaised: m.TimesRaised,
		FirstSaid:   m.FirstSaid,
		LastSaid:    m.LastSaid,
		lastRaised:  policy.LastRaised(m),
	}
}

// Rank lists the open matters: the overdue first, then the most often raised, then those that have waited longest.
func Rank(farmers map[string]*Farmer, now time.Time, zone *time.Location) []Matter {
	year, month, day := now.In(zone).Date()
	today := time.Date(year, month, day, 0, 0, 0, 0, zone)
	var ranked []Matter
	for _, farmer := range farmers {
		for _, matter := range farmer.Open {
			matter.Overdue = !matter.Deadline.IsZero() && matter.Deadline.Before(today)
			ranked = append(ranked, matter)
		}
	}
	slices.SortFunc(ranked, func(a, b Matter) int {
		switch {
		case a.Overdue && !b.Overdue:
			return -1
		case b.Overdue && !a.Overdue:
			return 1
		}
		return cmp.Or(b.TimesRaised-a.TimesRaised, a.FirstSaid.Compare(b.FirstSaid), strings.Compare(a.Ref, b.Ref))
	})
	return ranked
}

// Label is how a list names a farmer: by the last four characters of whatever could reach him, such as a phone number.
func Label(farmer string) string {
	const shown = 4
	digits := 0
	for _, r := range farmer {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	letters := []rune(farmer)
	couldReachHim := digits > shown || strings.Contains(farmer, "@")
	if len(letters) > shown && couldReachHim {
		return "…" + string(letters[len(letters)-shown:])
	}
	return farmer
}

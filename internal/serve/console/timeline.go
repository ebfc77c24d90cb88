package console

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
)

type matterRow struct {
	*store.Entry
	// Animal is the heading that it stands under, if the page is by animal.
	Animal   string
	Overdue  bool
	Versions []versionRow
	Links    []recall.Link
	// NextPart is where the account goes on, or nil.
	NextPart *store.Entry
}

// First and Last are the ends of the matter's line. After a split, its newest version need not be the last that was raised.
func (m matterRow) First() versionRow { return slices.MinFunc(m.Versions, byTimeSaid) }

func (m matterRow) Last() versionRow { return slices.MaxFunc(m.Versions, byTimeSaid) }

func byTimeSaid(a, b versionRow) int { return a.At().Compare(b.At()) }

// versionRow is a version in a history. X is its position on the timeline.
type versionRow struct {
	*store.Entry
	Kind string
	X    string
}

// At is its place in time.
func (row versionRow) At() time.Time { return row.LastMentioned() }

func (p *farmerPage) drawTimeline(ctx context.Context, own *recall.Recall) error {
	var times []time.Time
	for i, row := range p.Matters {
		entry := row.Entry
		versions, err := versionsOf(ctx, own, entry.ID)
		if err != nil {
			return err
		}
		for _, version := range versions {
			if !version.At().IsZero() {
				times = append(times, version.At())
			}
		}
		p.Matters[i] = matterRow{
			Animal:   row.Animal,
			Entry:    entry,
			Overdue:  own.Overdue(entry),
			Versions: versions,
			Links:    own.Links(entry),
			NextPart: memory.NextPart(own.Current(), entry),
		}
	}
	if len(times) > 0 {
		p.From = slices.MinFunc(times, time.Time.Compare)
		p.To = slices.MaxFunc(times, time.Time.Compare)
	}
	for _, matter := range p.Matters {
		for i, version := range matter.Versions {
			share := 1.0
			if p.To.After(p.From) {
				share = max(0, float64(version.At().Sub(p.From))/float64(p.To.Sub(p.From)))
			}
			matter.Versions[i].X = fmt.Sprintf("%.1f%%", 100*share)
		}
	}
	return nil
}

// versionsOf returns a memory's history, oldest first.
func versionsOf(ctx context.Context, own *recall.Recall, ref string) ([]versionRow, error) {
	history, _, err := own.History(ctx, ref, 0)
	if err != nil {
		return nil, err
	}
	lineage := memory.NewLineage(history)
	rows := make([]versionRow, len(history))
	for i, entry := range history {
		rows[i] = versionRow{Entry: entry, Kind: kindOf(lineage, entry)}
	}
	return rows, nil
}

// kindOf says how a version came about. It also counts the versions that it names and that are not stored.
func kindOf(lineage *memory.Lineage, entry *store.Entry) string {
	replaced := max(len(lineage.Predecessors(entry.ID)), len(entry.Predecessors()))
	switch {
	case memory.IsHalf(entry):
		return "split"
	case replaced > 1:
		return "merged"
	case replaced == 1:
		return "updated"
	case memory.IsContinuation(entry):
		return "continued"
	}
	return "first noted"
}

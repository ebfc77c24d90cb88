package writer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// StuckTurn is a turn that was read, but not wholly learned.
type StuckTurn struct {
	Farmer string    `json:"farmer"`
	Turn   string    `json:"turn"`
	Time   time.Time `json:"time"`
	// State is "pending", which the next run reads again, or "rejected" or "parked", which wait for a retry.
	State  string `json:"state"`
	Reason string `json:"reason"`
	RunID  string `json:"run_id"`
}

// Backlog lists the stuck turns, oldest first: of one farmer, or with "" of all.
func (w *Writer) Backlog(ctx context.Context, farmer string) ([]StuckTurn, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	var stuck []StuckTurn
	states := []string{string(journal.TurnPending), string(journal.TurnRejected), string(journal.TurnParked)}
	err := w.scanMarks(ctx, schema.FarmerID(farmer), store.MarkFilter{States: states}, func(r store.Record) error {
		mark, err := store.Decode[journal.TurnMark](r)
		if mark.State != journal.TurnDone && mark.State != journal.TurnForgotten {
			stuck = append(stuck, StuckTurn{
				Farmer: r.Farmer,
				Turn:   r.Name,
				Time:   mark.Time,
				State:  string(mark.State),
				Reason: mark.Reason,
				RunID:  mark.RunID,
			})
		}
		return err
	})
	slices.SortFunc(stuck, func(a, b StuckTurn) int { return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Turn, b.Turn)) })
	return stuck, err
}

// scanMarks visits all the marks of one farmer, or with "" everyone's that pass the filter.
func (w *Writer) scanMarks(ctx context.Context, farmer string, filter store.MarkFilter, visit func(store.Record) error) error {
	if farmer == "" {
		return w.parts.Store.ScanMarks(ctx, filter, visit)
	}
	return w.parts.Store.ScanRecords(ctx, journal.KindTurn, farmer, visit)
}

package writer

import (
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// FarmerWork is what the store still has of one run's work on one farmer.
type FarmerWork struct {
	Farmer string `json:"farmer"`
	// Turns holds the ids of the turns that this run was the last to read, by the state of their marks.
	Turns map[string][]string `json:"turns"`
	// Versions are the refs that it wrote, retired ones included.
	Versions []string `json:"versions"`
}

// WorkOf finds a run's versions and turn marks by index, and returns them in the order of the farmers.
func (w *Writer) WorkOf(ctx context.Context, runID string) ([]FarmerWork, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	all := []FarmerWork{}
	if runID == "" {
		return all, nil // which would name all that people wrote
	}
	byFarmer := map[string]*FarmerWork{}
	workOn := func(farmer string) *FarmerWork {
		if byFarmer[farmer] == nil {
			byFarmer[farmer] = &FarmerWork{Farmer: farmer, Turns: map[string][]string{}, Versions: []string{}}
		}
		return byFarmer[farmer]
	}
	err := w.parts.Store.Scan(ctx, store.Filter{RunID: runID, NotTypes: store.InternalTypes()}, func(p store.Point) error {
		version, err := store.DecodeMemory(p)
		work := workOn(version.Farmer)
		work.Versions = append(work.Versions, p.ID)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.parts.Store.ScanMarks(ctx, store.MarkFilter{RunID: runID}, func(r store.Record) error {
		mark, err := store.Decode[journal.TurnMark](r)
		turns := workOn(r.Farmer).Turns
		turns[string(mark.State)] = append(turns[string(mark.State)], r.Name)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, farmer := range slices.Sorted(maps.Keys(byFarmer)) {
		work := byFarmer[farmer]
		slices.Sort(work.Versions)
		for _, turns := range work.Turns {
			slices.Sort(turns)
		}
		all = append(all, *work)
	}
	return all, nil
}

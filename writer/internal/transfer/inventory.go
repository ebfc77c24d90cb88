package transfer

import (
	"context"
	"maps"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Inventory is who is in a store, with the few points and records that belong to no farmer.
type Inventory struct {
	Farmers []string
	Points  []store.Point
	Records []store.Record
}

// TakeInventory lists the whole store, or with a farmer named, what belongs with him.
func TakeInventory(ctx context.Context, db store.Store, farmer string) (Inventory, error) {
	if farmer != "" {
		return inventoryOf(ctx, db, farmer)
	}
	var found Inventory
	farmers := map[string]bool{}
	err := db.Scan(ctx, store.Filter{}, func(p store.Point) error {
		header, _ := store.DecodeHeader(p) // a point that cannot be read is still carried
		farmers[header.Farmer] = true
		if header.Farmer == "" {
			found.Points = append(found.Points, store.Point{ID: p.ID, Payload: p.Payload})
		}
		return nil
	})
	if err != nil {
		return found, err
	}
	err = db.ScanRecords(ctx, "", "", func(r store.Record) error {
		farmers[r.Farmer] = true
		if r.Farmer == "" && r.Kind != journal.KindLease {
			found.Records = append(found.Records, r)
		}
		return nil
	})
	delete(farmers, "")
	found.Farmers = slices.Sorted(maps.Keys(farmers))
	return found, err
}

// inventoryOf gives a farmer the docs of his metadata keys, his erasure mark, his ledger and his moves.
func inventoryOf(ctx context.Context, db store.Store, farmer string) (Inventory, error) {
	keyDocs := map[string]bool{}
	err := db.Scan(ctx, store.Filter{Farmer: farmer, NotTypes: store.InternalTypes()}, func(p store.Point) error {
		memory, _ := store.DecodeMemory(p) // one that cannot be read has no keys
		for key := range memory.Metadata {
			keyDocs[store.KeyDocID(key)] = true
		}
		return nil
	})
	if err != nil {
		return Inventory{}, err
	}
	points, err := db.Get(ctx, slices.Collect(maps.Keys(keyDocs)), false)
	if err != nil {
		return Inventory{}, err
	}
	records, err := db.Records(ctx, []store.Key{journal.ErasureKey(farmer), journal.LedgerKey(farmer)})
	if err != nil {
		return Inventory{}, err
	}
	moved, err := movesOf(ctx, db, farmer)
	return Inventory{Farmers: []string{farmer}, Points: points, Records: append(records, moved...)}, err
}

func (i Inventory) isEmpty() bool { return len(i.Farmers)+len(i.Points)+len(i.Records) == 0 }

func readPoints(ctx context.Context, db store.Store, filter store.Filter) (points []store.Point, err error) {
	err = db.Scan(ctx, filter, func(p store.Point) error {
		points = append(points, p)
		return nil
	})
	return points, err
}

func readRecords(ctx context.Context, db store.Store, farmer string) (records []store.Record, err error) {
	err = db.ScanRecords(ctx, "", farmer, func(r store.Record) error {
		records = append(records, r)
		return nil
	})
	return records, err
}

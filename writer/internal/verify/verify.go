// Package verify finds the broken invariants of a store, and mends those whose right state can be derived.
package verify

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/transfer"
)

// Problem is a broken invariant.
type Problem struct {
	Farmer string `json:"farmer"`
	// Ref is the id of the point or turn at fault.
	Ref  string `json:"ref"`
	What string `json:"problem"`
	// Mendable is set if the right state can be derived, and Mended once it has been written.
	Mendable bool `json:"mendable"`
	Mended   bool `json:"mended"`
}

// Verifier checks one store.
type Verifier struct {
	Journal *journal.Journal
	Limits  schema.Limits
	Profile schema.ProfileFields
	// Merge returns the change that joins each set of versions into one.
	Merge func(ctx context.Context, farmer *journal.Farmer, forks [][]string) (*journal.Change, error)
}

// Verify reports each problem of one farmer, or with "" of all, and returns the number of farmers seen.
func (v *Verifier) Verify(ctx context.Context, farmer string, repair bool, report func(Problem)) (farmers int, err error) {
	inventory, err := transfer.TakeInventory(ctx, v.Journal.Store, farmer)
	if err != nil {
		return 0, err
	}
	for _, point := range inventory.Points {
		if header, err := store.DecodeHeader(point); err != nil || header.IsMemory() || header.Type == store.TypeChunk {
			report(Problem{Ref: point.ID, What: "it has no farmer_id, so no farmer can find it"})
		}
	}
	var inUse error
	for _, farmer := range inventory.Farmers {
		found, err := v.examine(ctx, farmer)
		if err != nil {
			return farmers, err
		}
		problems := found.problems
		if repair && found.mendable() {
			problems, err = v.repair(ctx, farmer, problems)
			if errors.Is(err, journal.ErrInUse) {
				inUse = err
			} else if err != nil {
				return farmers, err
			}
		}
		for _, problem := range problems {
			report(problem)
		}
		farmers++
	}
	return farmers, inUse
}

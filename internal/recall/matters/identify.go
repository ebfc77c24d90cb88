package matters

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
)

// Identify derives the matter ids that an earlier release or another program did not store. It reads each such farmer again.
func Identify(ctx context.Context, reader store.Reader, open []Matter) error {
	lacking := map[string][]*Matter{}
	for i, matter := range open {
		if matter.MatterID == "" {
			lacking[matter.Farmer] = append(lacking[matter.Farmer], &open[i])
		}
	}
	for farmer, own := range lacking {
		lineage, err := memory.LoadLineage(ctx, reader, farmer)
		if err != nil {
			return err
		}
		for _, matter := range own {
			if entry := lineage.Find(matter.Ref); entry != nil {
				matter.MatterID = entry.MatterID
			}
		}
	}
	return nil
}

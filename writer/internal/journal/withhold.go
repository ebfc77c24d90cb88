package journal

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
)

// movesAWish reports whether c may hide a memory on a farmer's wish, or bring one back.
func (c *Change) movesAWish() bool {
	return c.Withhold || len(c.Restore) > 0 ||
		slices.ContainsFunc(c.Retire, func(link Relink) bool { return link.HiddenBy != "" }) ||
		slices.ContainsFunc(c.entries, func(entry *store.Entry) bool { return entry.HiddenBy != "" })
}

// withhold keeps every version of the farmer's hidden memories from the bot, and no other.
func (j *Journal) withhold(ctx context.Context, farmer string) error {
	points, err := j.WronglyShown(ctx, farmer)
	if err != nil {
		return err
	}
	return ifAny(ctx, j.Store.Mutator().Put, points)
}

// WronglyShown returns, as they should be, the versions that the bot can read though they are hidden, or the reverse.
func (j *Journal) WronglyShown(ctx context.Context, farmer string) ([]store.Point, error) {
	held, err := store.Load(ctx, j.Store, store.Filter{Farmer: farmer, NotTypes: store.InternalTypes()})
	if err != nil {
		return nil, err
	}
	hidden := memory.NewLineage(held.Entries).Hidden()
	var points []store.Point
	for _, entry := range held.Entries {
		if entry.Current() || entry.Withheld == hidden[entry.ID] {
			continue
		}
		mend := store.Withhold
		if entry.Withheld {
			mend = store.Disclose
		}
		point, err := mend(store.Point{ID: entry.ID, Payload: entry.Payload})
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	return points, nil
}

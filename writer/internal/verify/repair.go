package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// repair mends a farmer, and returns the problems that he had and has, marking those that are gone.
func (v *Verifier) repair(ctx context.Context, id string, had []Problem) ([]Problem, error) {
	farmer, err := v.Journal.Open(ctx, id)
	if err != nil {
		return had, err
	}
	left, err := v.mendAll(ctx, farmer)
	if err := errors.Join(err, farmer.Close()); err != nil {
		return had, err
	}
	had = slices.DeleteFunc(had, func(p Problem) bool { return slices.Contains(left, p) })
	for i := range had {
		had[i].Mended = true
	}
	return append(had, left...), nil
}

// mendAll returns the problems that are left.
func (v *Verifier) mendAll(ctx context.Context, farmer *journal.Farmer) ([]Problem, error) {
	const rounds = 5 // mending links can bring a fork to light, and so on
	for round := 0; ; round++ {
		found, err := v.examine(ctx, farmer.ID)
		if err != nil {
			return nil, err
		}
		if !found.mendable() || round == rounds {
			return found.problems, nil
		}
		if err := v.mend(ctx, farmer, found); err != nil {
			return nil, err
		}
	}
}

// mend writes the first sort of repair that is due: removals, links, layouts, then forks. Key docs go with any.
func (v *Verifier) mend(ctx context.Context, farmer *journal.Farmer, found *examination) (err error) {
	var c *journal.Change
	switch {
	case found.removal != nil: // no record of a decision, which would name an erased farmer
		return farmer.Write(ctx, found.removal)
	case len(found.retire)+len(found.restore)+len(found.orphans) > 0:
		c = &journal.Change{Retire: found.retire, Restore: found.restore, DeleteChunks: found.orphans}
	case len(found.badLayouts) > 0:
		c, err = v.layOutAgain(ctx, found.badLayouts)
	case len(found.forks) > 0:
		c, err = v.Merge(ctx, farmer, found.forks)
	default:
		return farmer.Write(ctx, &journal.Change{Keys: found.undocumented})
	}
	if err != nil {
		return err
	}
	c.Keys = found.undocumented
	return farmer.Decide(ctx, "repair", "", c)
}

// layOutAgain derives afresh the chunks, contents ranges, session count and vectors of entries. No text changes.
func (v *Verifier) layOutAgain(ctx context.Context, entries []*store.Entry) (*journal.Change, error) {
	if err := v.Journal.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	c := new(journal.Change)
	var sound []*store.Entry
	for _, entry := range entries {
		next := &store.Entry{Memory: entry.Memory, Payload: entry.Payload}
		if len(entry.Chunks) == 0 || layoutFault(entry) != "" {
			account.LayOut(&next.Memory, v.Limits, nil)
		} else if chunkPointFault(entry) == "" {
			sound = append(sound, entry)
		}
		next.EmbedModel = v.Journal.Embedder.Name()
		next.TimesRaised = max(next.TimesRaised, len(next.Sessions), 1)
		c.Rewrite(entry, next)
	}
	if err := v.Journal.Embed(ctx, c.Entries(), sound); err != nil {
		return nil, fmt.Errorf("lay out again: %w", err)
	}
	return c, nil
}

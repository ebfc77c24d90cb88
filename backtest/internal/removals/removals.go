// Package removals keeps out of an experiment what production must not use: erased and opted-out
// farmers, and forgotten turns. It reads the production store, and never creates or writes it.
package removals

import (
	"context"
	"fmt"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/wire"
	"github.com/amulmemory/amul-memory/schema"
)

// Production is the open production store.
type Production struct{ services *wire.Services }

// Open fails if the store cannot be read. One that was never made holds no removals.
func Open(ctx context.Context, settings *config.Settings) (*Production, error) {
	services, err := wire.Open(ctx, settings)
	if err != nil {
		return nil, unreadable(err)
	}
	return &Production{services}, nil
}

func unreadable(err error) error {
	return fmt.Errorf("read erasures and opt-outs from the production store: %w", err)
}

// Close releases the store.
func (p *Production) Close() { _ = p.services.Close() } // nothing was written

// Gone returns the ids of those of a farmer's turns that must not be used. A turn that lost only some
// words goes whole, since the assistant's answer and the bot's recording may repeat them.
func (p *Production) Gone(ctx context.Context, farmer string, turns []schema.Turn) (map[string]bool, error) {
	usable, err := p.services.Writer().Usable(ctx, farmer, turns)
	if err != nil {
		return nil, unreadable(err)
	}
	kept := map[string]schema.Turn{}
	for _, turn := range usable {
		kept[turn.ID] = turn
	}
	gone := map[string]bool{}
	for _, turn := range turns {
		left, found := kept[turn.ID]
		if !found || left.User != turn.User || left.Assistant != turn.Assistant {
			gone[turn.ID] = true
		}
	}
	return gone, nil
}

// Find returns, by a farmer's label, the turns of a cohort that are gone. It lacks those who lost none.
func Find(ctx context.Context, settings *config.Settings, farmers []cohort.Farmer) (map[string]map[string]bool, error) {
	if len(farmers) == 0 {
		return nil, nil
	}
	production, err := Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer production.Close()
	found := map[string]map[string]bool{}
	for _, farmer := range farmers {
		gone, err := production.Gone(ctx, farmer.ID, farmer.Turns())
		if err != nil {
			return nil, err
		}
		if len(gone) > 0 {
			found[farmer.Label] = gone
		}
	}
	return found, nil
}

// Apply brings a folder's cohort up to date. While its turns are unused, a farmer loses only those that
// are gone. Afterwards he is left out whole, because memories, scenes and answers were made from them.
func Apply(ctx context.Context, settings *config.Settings, d *frozen.Dir, unused bool) error {
	farmers, err := cohort.Load(d)
	if err != nil {
		return err
	}
	present, err := cohort.Present(d, farmers)
	if err != nil {
		return err
	}
	found, err := Find(ctx, settings, present)
	if err != nil || len(found) == 0 {
		return err
	}
	for i, farmer := range farmers {
		gone, lost := found[farmer.Label]
		if !lost {
			continue
		}
		trimmed, eligible := farmer.Without(gone)
		if unused && eligible {
			farmers[i] = trimmed
			continue
		}
		if err := d.Save(pairs.LeftOutFile(farmer.Label), pairs.Removed); err != nil {
			return err
		}
	}
	if !unused {
		return nil
	}
	return d.Save(cohort.TrimmedFile, farmers)
}

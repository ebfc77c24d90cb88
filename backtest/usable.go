package backtest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/amulmemory/amul-memory/backtest/internal/cohort"
	"github.com/amulmemory/amul-memory/backtest/internal/removals"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/schema"
)

// candidates is the source's turns, less those that production has removed.
type candidates struct {
	farmers []string
	turns   *source.Turns
	gone    func(farmer string, turns []schema.Turn) (map[string]bool, error)
	trimmed map[string]bool
}

func (c candidates) Farmers() []string { return c.farmers }

func (c candidates) Of(farmer string) ([]schema.Turn, error) {
	turns, err := c.turns.Of(farmer)
	if err != nil {
		return nil, err
	}
	gone, err := c.gone(farmer, turns)
	if err != nil {
		return nil, err
	}
	c.trimmed[farmer] = len(gone) > 0
	return slices.DeleteFunc(turns, func(turn schema.Turn) bool { return gone[turn.ID] }), nil
}

// draw chooses the cohort from the turns that may be used.
func (e *experiment) draw(ctx context.Context, turns *source.Turns, s selection) ([]cohort.Farmer, error) {
	production, err := removals.Open(ctx, e.settings)
	if err != nil {
		return nil, err
	}
	defer production.Close()
	from := candidates{farmers: turns.Farmers(), turns: turns, trimmed: map[string]bool{}}
	from.gone = func(farmer string, own []schema.Turn) (map[string]bool, error) {
		return production.Gone(ctx, farmer, own)
	}
	if len(s.Named) > 0 {
		if err := from.check(s.Named); err != nil {
			return nil, err
		}
		from.farmers = s.Named
	}
	farmers, err := cohort.Choose(from, s.Farmers, s.Seed)
	for i := range farmers {
		farmers[i].Trimmed = from.trimmed[farmers[i].ID]
	}
	return farmers, err
}

// check names each of the named farmers who cannot take part.
func (c candidates) check(named []string) error {
	var faults []error
	for _, farmer := range named {
		if !slices.Contains(c.farmers, farmer) {
			faults = append(faults, fault.Input("--farmer %q has no turn; check the id, or read more days", farmer))
			continue
		}
		own, err := c.Of(farmer)
		if err != nil {
			return err
		}
		switch {
		case len(own) == 0:
			faults = append(faults, fault.Input("--farmer %q is erased or has opted out; leave that farmer out", farmer))
		case !cohort.Eligible(own):
			faults = append(faults, fault.Input("--farmer %q has no question in a second session; leave that farmer out", farmer))
		}
	}
	return errors.Join(faults...)
}

// recheck comes before every step that shows chats to a model, since a farmer may be erased at any time.
func (e *experiment) recheck(ctx context.Context) error {
	_, err := os.Stat(e.dir.Path(scenesFolder))
	unused := e.config.Ways == nil && errors.Is(err, fs.ErrNotExist)
	if err := removals.Apply(ctx, e.settings, e.dir, unused); err != nil {
		return err
	}
	if err := e.loadCohort(); err != nil {
		return err
	}
	if len(e.present) == 0 {
		return fault.Input("every farmer of the cohort has opted out or had turns removed; begin again in a new folder")
	}
	return nil
}

// usableTraining returns the training turns that may be used, and writes nothing.
func (e *experiment) usableTraining(ctx context.Context) ([]schema.Turn, error) {
	found, err := removals.Find(ctx, e.settings, e.present)
	if err != nil {
		return nil, err
	}
	var farmers []cohort.Farmer
	for _, farmer := range e.present {
		trimmed, _ := farmer.Without(found[farmer.Label])
		farmers = append(farmers, trimmed)
	}
	turns, err := cohort.Training(farmers)
	if err == nil && len(turns) == 0 {
		return nil, fault.Input("every training turn has been removed; begin again in a new folder")
	}
	return turns, err
}

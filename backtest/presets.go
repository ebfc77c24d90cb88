package backtest

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/backtest/eval"
	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/config"
)

// RunPreset is [eval.RunPreset] on the training turns of the experiment in work, under its frozen settings.
// If work holds no experiment, the preset reads invented turns.
func RunPreset(ctx context.Context, settings map[string]string, preset, work string) (eval.PresetReport, error) {
	options := eval.PresetOptions{Work: work}
	e, err := openExperiment(work)
	if errors.Is(err, frozen.ErrNoExperiment) {
		return eval.RunPreset(ctx, settings, preset, options)
	}
	if err != nil {
		return eval.PresetReport{}, err
	}
	parsed, err := config.From(settings)
	if err != nil {
		return eval.PresetReport{}, err
	}
	parsed = e.config.withFrozenDefaults(parsed)
	if err := e.config.sameSettings(parsed); err != nil {
		return eval.PresetReport{}, err
	}
	options.Profile = &parsed.Profile
	e.settings = parsed
	options.Turns, err = e.usableTraining(ctx)
	if err != nil {
		return eval.PresetReport{}, err
	}
	return eval.RunPreset(ctx, settings, preset, options)
}

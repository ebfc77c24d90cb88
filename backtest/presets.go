package backtest

import (
	"context"
	"errors"
	"time"

	"github.com/amulmemory/amul-memory/internal/cohort"
	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/wire"
)

// RunPreset has the agent and the writer plan over an empty scratch store, and opens no other. It is for
// this module alone, which can build settings.
//
// The presets "gate" and "batch-sizes" read the training turns of the experiment in work, or without one
// invented turns; "policy" always reads its own. Each part is saved in work, masked, and is reused while
// the program, the model and the turns stay the same. A failed example is a result; the error is
// [dreamer.ErrPartial] if the model left a part unfinished.
func RunPreset(ctx context.Context, settings *config.Settings, preset, work string) (DryRunReport, error) {
	o := dryRunOptions{Work: work}
	e, err := openExperiment(work)
	if err == nil {
		settings = e.config.withFrozenDefaults(settings)
		if err = e.config.sameSettings(settings); err == nil {
			o.Turns, err = cohort.Training(e.farmers)
		}
	}
	if err != nil && !errors.Is(err, frozen.ErrNoExperiment) {
		return DryRunReport{}, err
	}
	services := &wire.Services{Settings: settings, Embedder: embed.New(settings.Embedder), Now: time.Now}
	if settings.Model.IsSet() {
		services.Model = llm.New(settings.Model)
	}
	return dryRun(ctx, services, preset, o)
}

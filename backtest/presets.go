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

// RunPreset is [DryRun] on the training turns of the experiment in work, with its frozen settings.
// Without one, a preset reads its invented turns. No store but a scratch one is opened.
func RunPreset(ctx context.Context, settings *config.Settings, preset, work string) (DryRunReport, error) {
	o := DryRunOptions{Work: work}
	e, err := openExperiment(work)
	if err == nil {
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
	return DryRun(ctx, services, preset, o)
}

package backtest

import (
	"context"
	"errors"
	"fmt"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/refusals"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
)

// try answers a pair, or counts its refusal. An outage is no refusal.
func (r *replying) try(ctx context.Context, number int) error {
	failure := r.answer(ctx, number)
	_, byModel := errors.AsType[bot.ModelError](failure)
	if !byModel || ctx.Err() != nil || !refusals.AnswersOthers(ctx, r.bot.Model) {
		return failure
	}
	tries, err := refusals.Count(r.dir, fmt.Sprintf("tries/%04d.json", number))
	if err != nil {
		return err
	}
	if tries >= refusals.MaxTries {
		r.options.Log.Warn("set aside", "pair", number, "reason", failure)
		return r.dir.Freeze(pairs.AsideFile(number), pairs.Refused)
	}
	// The cause is not wrapped, so that it cannot pass for an outage and stop the other pairs.
	return fmt.Errorf("pair %d was refused on try %d of %d, after which it is set aside: %s",
		number, tries, refusals.MaxTries, failure.Error())
}

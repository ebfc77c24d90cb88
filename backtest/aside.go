package backtest

import (
	"context"
	"errors"
	"fmt"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
)

const (
	// maxTries is how many runs the server may refuse a pair in before it is set aside.
	maxTries   = 3
	probeWords = "Say OK."
)

// answersAtAll tells a server that refuses one request from one that refuses them all.
func answersAtAll(ctx context.Context, client *llm.Client) bool {
	_, err := client.Chat(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Content: probeWords}}, MaxTokens: 16})
	return err == nil || errors.Is(err, llm.ErrMalformed)
}

// try answers a pair, or counts its refusal. An outage is no refusal.
func (r *replying) try(ctx context.Context, number int) error {
	failure := r.answer(ctx, number)
	_, byModel := errors.AsType[bot.ModelError](failure)
	if !byModel || errors.Is(failure, llm.ErrRefused) || ctx.Err() != nil || !answersAtAll(ctx, r.bot.Model) {
		return failure
	}
	file := fmt.Sprintf("tries/%04d.json", number)
	var tries int
	if _, err := r.dir.Read(file, &tries); err != nil {
		return err
	}
	tries++
	if tries >= maxTries {
		r.options.Log.Warn("set aside", "pair", number, "reason", failure)
		return r.dir.Freeze(pairs.AsideFile(number), pairs.Refused)
	}
	if err := r.dir.Save(file, tries); err != nil {
		return err
	}
	// The cause is not wrapped, so that it cannot pass for an outage and stop the other pairs.
	return fmt.Errorf("pair %d was refused on try %d of %d, after which it is set aside: %s",
		number, tries, maxTries, failure.Error())
}

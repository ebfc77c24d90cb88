package cli

import (
	"context"
	"fmt"

	"github.com/amulmemory/amul-memory/dreamer"
	"github.com/amulmemory/amul-memory/internal/lang/text"
)

func (a *app) estimate(ctx context.Context, d *dreamer.Dreamer, options dreamer.Options) error {
	options.Log = a.logger()
	e, err := d.Estimate(ctx, options)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a.stdout, struct {
			Kind string `json:"kind"`
			dreamer.Estimate
		}{"estimate", e})
	}
	a.say("%s, %s, %s: about %s and %s.", text.Count(e.Farmers, "farmer"), text.Count(e.Turns, "pending turn"),
		text.Count(e.Batches, "batch"), text.Count(e.Calls, "model call"),
		text.Count(e.PromptTokens+e.CompletionTokens, "token"))
	pace := "The hours are unknown, and the tokens leave out memories and answers, until one run like this is on record: " +
		"try --sample 200."
	if e.Hours != nil {
		pace = fmt.Sprintf("About %.2f hours, at the pace of %s.", *e.Hours, text.Count(e.PastRuns, "past run"))
	}
	a.say("%s", pace)
	overCalls := options.MaxCalls > 0 && e.Calls > options.MaxCalls
	overTime := options.MaxDuration > 0 && e.Hours != nil && *e.Hours > options.MaxDuration.Hours()
	if overCalls || overTime {
		a.say("The budget will not cover that, so farmers with an open matter would go first.")
	}
	return nil
}

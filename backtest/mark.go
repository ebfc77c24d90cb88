package backtest

import (
	"context"
	_ "embed"
	"slices"
	"sort"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/refusals"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
)

//go:embed mark.txt
var markInstructions string

const markTokens = 300

type markAnswer struct {
	Bears bool `json:"bears"`
}

var markShape = llm.ToolFor[markAnswer]("bearing", "Say whether the earlier turns bear on the question.")

// mark has the model say, of each pair that has no answer yet, whether the earlier turns bear on it.
// No failure of the model stops the experiment: the pair stays unmarked.
func (e *experiment) mark(ctx context.Context) error {
	if !e.settings.Model.IsSet() {
		return nil
	}
	todo, err := e.checkedPairs(ctx, func(p pairs.Pair) bool {
		return p.Aside == "" && p.Memory == nil && p.Baseline == nil && !e.dir.Has(pairs.BearingFile(p.Number))
	})
	if err != nil {
		return err
	}
	client := llm.New(e.settings.Model)
	group, marking := errgroup.WithContext(ctx)
	group.SetLimit(e.settings.Model.Concurrency)
	for _, pair := range todo {
		group.Go(func() error { return e.markPair(marking, client, pair) })
	}
	err = group.Wait()
	if refusals.ByServer(err) {
		e.options.Log.Warn("some pairs are left unmarked; this step tries them again until they are answered", "reason", err)
		return nil
	}
	return err
}

func (e *experiment) markPair(ctx context.Context, client *llm.Client, pair pairs.Pair) error {
	// A long history loses its oldest turns.
	skipped := sort.Search(len(pair.Earlier), func(skip int) bool {
		request := llm.Request{Messages: e.markMessages(pair, skip), Tools: []llm.Tool{markShape}}
		return llm.EstimateTokens(request)+markTokens <= e.settings.Model.ContextTokens
	})
	anyAnswer := func(markAnswer) error { return nil }
	answer, err := llm.Ask(ctx, client, e.markMessages(pair, skipped), markShape, markTokens, anyAnswer)
	bearing := pairs.Unmarked
	switch {
	case err == nil && answer.Bears:
		bearing = pairs.Related
	case err == nil && skipped == 0: // what the model did not see may bear on it
		bearing = pairs.Unrelated
	case ctx.Err() != nil:
		return ctx.Err()
	case refusals.ByServer(err) && !refusals.AnswersOthers(ctx, client):
		return err
	}
	return e.dir.Freeze(pairs.BearingFile(pair.Number), bearing)
}

func (e *experiment) markMessages(pair pairs.Pair, skip int) []llm.Message {
	day := func(t time.Time) string { return t.In(e.settings.Zone).Format(time.DateOnly) }
	var earlier []string
	for _, turn := range pair.Earlier[skip:] {
		earlier = append(earlier, day(turn.Time)+" "+prompt.Line(turn.User))
	}
	data := prompt.Fence("earlier_turns", strings.Join(earlier, "\n")) +
		"\n\nAsked on " + day(pair.Time) + ":\n" + prompt.Fence("question", pair.Question)
	instructions := strings.ReplaceAll(markInstructions, "{{description}}", e.settings.Policy.Assistant().Description)
	return []llm.Message{{Role: llm.System, Content: instructions}, {Role: llm.User, Content: data}}
}

// checkedPairs returns the wanted pairs. If there are any, it first looks for new removals.
func (e *experiment) checkedPairs(ctx context.Context, wanted func(pairs.Pair) bool) ([]pairs.Pair, error) {
	all, err := pairs.Read(e.dir)
	if err != nil || !slices.ContainsFunc(all, wanted) {
		return nil, err
	}
	if err := e.recheck(ctx); err != nil {
		return nil, err
	}
	all, err = pairs.Read(e.dir)
	return slices.DeleteFunc(all, func(p pairs.Pair) bool { return !wanted(p) }), err
}

package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/snapshot"
	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
)

func checkRecall(mode string) error {
	if !slices.Contains([]recall.Mode{"", recall.Dense, recall.Hybrid}, recall.Mode(mode)) {
		return fault.Input("--recall is %q; choose dense, as the live bot searches, or hybrid", mode)
	}
	return nil
}

func (e *experiment) sameRecall() error {
	if was, now := e.config.Experiment.Recall, e.options.Recall; was != "" && now != "" && was != now {
		return contradicts("--recall", was+" recall")
	}
	return nil
}

// replying is one call of the reply step.
type replying struct {
	*experiment
	bot bot.Bot
	// memories lacks an arm that has none.
	memories map[pairs.Side]*snapshot.Snapshot

	mu      sync.Mutex
	pending int
	// stopped is an error that every further pair would meet too.
	stopped error
	// failed is the last error of a single pair.
	failed error
}

func (e *experiment) reply(ctx context.Context) error {
	switch {
	case !e.dir.Has(pairs.SetFile(firstRound)):
		return tooEarly(Reply, Prepare)
	case e.lacks(snapshotFile):
		return tooEarly(Reply, Snapshot)
	}
	todo, err := e.checkedPairs(ctx, pairs.Pair.Pending)
	if err != nil || len(todo) == 0 {
		return err
	}
	r, err := e.newReplying()
	if err != nil {
		return err
	}
	r.pending = len(todo)
	var group errgroup.Group
	group.SetLimit(e.settings.Model.Concurrency)
	for _, pair := range todo {
		group.Go(func() error {
			if !r.halted(ctx) {
				r.note(ctx, pair.Number, r.try(ctx, pair.Number))
			}
			return nil
		})
	}
	_ = group.Wait() // note keeps the errors
	return r.outcome(ctx)
}

func (e *experiment) newReplying() (*replying, error) {
	s := e.settings
	labels := &e.config.Experiment
	if !s.Model.IsSet() {
		return nil, fault.Input("reply needs a model: set DREAMER_BASE_URL and DREAMER_MODEL, and run this again")
	}
	labels.Model = s.Model.Name
	if labels.Recall == "" {
		labels.Recall = cmp.Or(e.options.Recall, string(recall.Dense))
		e.config.AsBot = labels.Recall == string(recall.Dense)
	}
	if labels.Recall == string(recall.Dense) && !e.config.AsBot {
		e.options.Log.Warn("this experiment was frozen with the block of `context`, not the live bot's; " +
			"its remaining pairs get that block as this release builds it, " +
			"which may hold more than the earlier pairs got")
	}
	if err := e.pinPrompt("reply", bot.PromptHash()); err != nil {
		return nil, err
	}
	r := &replying{experiment: e, memories: map[pairs.Side]*snapshot.Snapshot{}}
	r.bot = bot.Bot{
		Model:  llm.New(s.Model),
		Window: s.Model.ContextTokens,
		Zone:   s.Zone,
		Recall: recall.New(embed.New(s.Embedder), s.Limits, s.Zone),
		Mode:   recall.Mode(labels.Recall),
		AsBot:  e.config.AsBot,
	}
	for _, side := range e.sidesWithMemory() {
		r.memories[side] = new(snapshot.Snapshot)
		if _, err := e.dir.Thaw(snapshotFile(side), r.memories[side]); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// answer freezes each missing arm of a pair as it finishes. They take turns to go first, because the
// second is served from the server's prefix cache.
func (r *replying) answer(ctx context.Context, number int) error {
	var s staged
	if _, err := r.dir.Thaw(sceneFile(number), &s); err != nil {
		return err
	}
	sides := []pairs.Side{pairs.Baseline, pairs.Memory}
	if number%2 == 0 {
		slices.Reverse(sides)
	}
	for _, side := range sides {
		if r.dir.Has(pairs.ArmFile(number, side)) {
			continue
		}
		arm, err := r.answerArm(ctx, s.Scene, number, side)
		if err != nil {
			return err
		}
		if err := r.dir.Freeze(pairs.ArmFile(number, side), arm); err != nil {
			return err
		}
	}
	return nil
}

func (r *replying) answerArm(ctx context.Context, scene bot.Scene, number int, side pairs.Side) (pairs.Arm, error) {
	cache, err := r.cacheOf(number, side)
	if err != nil {
		return pairs.Arm{}, err
	}
	var memories store.Reader
	if taken := r.memories[side]; taken != nil {
		memories = taken.Of(scene.Farmer)
	}
	answer, err := r.bot.Answer(llm.WithCache(ctx, cache), scene, memories)
	return pairs.Arm{
		Answer:           answer.Text,
		PromptTokens:     answer.PromptTokens,
		CompletionTokens: answer.CompletionTokens,
		ToolCalls:        answer.ToolCalls,
		Seconds:          answer.Seconds,
		Remembered:       &answer.Remembered,
	}, err
}

// cacheOf also finds an arm's calls where the first release kept them: all in one file.
func (r *replying) cacheOf(number int, side pairs.Side) (llm.Cache, error) {
	folder := fmt.Sprintf("calls/%04d-%s", number, side)
	var earlier map[string]llm.CachedAnswer
	_, err := r.dir.Read(folder+".json", &earlier)
	find := func(request llm.Request) (llm.CachedAnswer, bool) {
		answer, found := earlier[bot.RequestHash(request)]
		return answer, found
	}
	return llm.Cache{Files: r.dir, Folder: folder, Earlier: find}, err
}

func (r *replying) halted(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stopped != nil || ctx.Err() != nil
}

func (r *replying) note(ctx context.Context, number int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.pending--
		r.options.Log.Info("done", "pair", number, "pending", r.pending)
	case ctx.Err() != nil:
	case errors.Is(err, llm.ErrRefused), errors.Is(err, fault.ErrInput):
		r.stopped = fault.Input("%w", err)
	case errors.Is(err, retry.ErrUnavailable) && r.failed != nil: // the first may be one request that the server chokes on
		r.stopped = cmp.Or(r.stopped, err)
	default:
		r.failed = err
		r.options.Log.Warn("left pending", "pair", number, "reason", err)
	}
}

func (r *replying) outcome(ctx context.Context) error {
	switch {
	case errors.Is(r.stopped, fault.ErrInput):
		return r.stopped
	case r.pending > 0:
		return fault.Partial("pairs still pending: %d (%v); run again to go on",
			r.pending, cmp.Or(r.stopped, r.failed, ctx.Err()))
	}
	return nil
}

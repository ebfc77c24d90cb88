package review

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
)

// AutoSummary is what [Study.Auto] did.
type AutoSummary struct {
	Reviewer string `json:"reviewer"`
	Pairs    int    `json:"pairs"`
	// Reviewed counts this run's reviews, and Kept those of earlier runs.
	Reviewed   int `json:"reviewed"`
	Kept       int `json:"kept"`
	ModelCalls int `json:"model_calls"`
	// SetAside counts the pairs that the model has failed on in three runs. The report does without them.
	SetAside int `json:"set_aside,omitempty"`
}

// Auto has a model review, in both orders, each pair that it has not reviewed yet. It refuses the
// model that wrote the answers. A name, if given, replaces that of the settings. progress, if set, is called
// after each saved review, one call at a time.
func (s *Study) Auto(ctx context.Context, name string, progress func(AutoSummary)) (AutoSummary, error) {
	s, err := s.WithoutRemoved(ctx)
	if err != nil {
		return AutoSummary{}, err
	}
	model := s.settings.ReviewModel()
	model.Name = cmp.Or(name, model.Name)
	ready, waiting := s.blind(1, s.Last())
	summary := AutoSummary{Pairs: len(ready) + len(waiting)}
	switch {
	case !model.IsSet():
		return summary, fault.Input("there is no model to review with; set REVIEW_BASE_URL and REVIEW_MODEL")
	case modelIdentity(model.Name) == modelIdentity(s.experiment.Model):
		return summary, fault.Input("%s wrote these answers, and a model favours its own; "+
			"name a different one with REVIEW_BASE_URL and REVIEW_MODEL, or --model", s.experiment.Model)
	case !readName(&summary.Reviewer, model.Name):
		return summary, fault.Input("the model's name must be plain text of at most %d characters; serve it under a shorter one",
			maxNameChars)
	case len(ready) == 0:
		return summary, fault.Input("%s", unanswered(waiting))
	}
	j := judge{study: s, client: llm.New(model), name: summary.Reviewer, contextTokens: model.ContextTokens}
	done, err := s.reviewsBy(entry{Reviewer: j.name, ModelLabelled: true}.slot().rater)
	if err != nil {
		return summary, err
	}
	todo := slices.DeleteFunc(slices.Clone(ready), func(b Blind) bool {
		_, reviewed := done[b.Pair]
		return reviewed
	})
	summary.Kept = len(ready) - len(todo)

	var (
		meter  llm.Meter
		mu     sync.Mutex
		failed = map[int]error{}
	)
	group, ctx := errgroup.WithContext(llm.WithMeter(ctx, &meter))
	group.SetLimit(model.Concurrency)
	for _, pair := range todo {
		group.Go(func() error {
			err := j.try(ctx, pair)
			mu.Lock()
			defer mu.Unlock()
			if errors.Is(err, errSetAside) {
				summary.SetAside++
				return nil
			}
			if _, alone := errors.AsType[pairFailure](err); alone {
				failed[pair.Pair] = err
				return nil
			}
			if err != nil {
				return err
			}
			summary.Reviewed++
			if progress != nil {
				progress(summary)
			}
			return nil
		})
	}
	err = group.Wait()
	summary.ModelCalls = meter.Usage().Calls
	return summary, autoOutcome(err, failed, waiting, s.settings.Review.BaseURL != "")
}

// pairFailure concerns one pair, so the others go on.
type pairFailure struct{ error }

var dreamerVariable = regexp.MustCompile(`DREAMER_(BASE_URL|MODEL|API_KEY|CONTEXT_TOKENS|REASONING_EFFORT)`)

func autoOutcome(err error, failed map[int]error, waiting []int, ownSettings bool) error {
	// The client's advice names the dreamer's variables.
	advice := func(err error) string {
		if ownSettings {
			return dreamerVariable.ReplaceAllString(err.Error(), "REVIEW_$1")
		}
		return err.Error()
	}
	switch {
	case errors.Is(err, llm.ErrRefused):
		return fault.Input("%s", advice(err))
	case errors.Is(err, retry.ErrUnavailable):
		return fault.Partial("%s; run it again to go on", advice(err))
	case err != nil:
		return err
	case len(failed) > 0:
		numbers := slices.Sorted(maps.Keys(failed))
		return fault.Partial("the model did not review %s (pair %d: %v); run it again, or use another model",
			namePairs(numbers), numbers[0], advice(failed[numbers[0]]))
	case len(waiting) > 0:
		return fault.Partial("%s", unanswered(waiting))
	}
	return nil
}

// packaging matches what servers add to a model's name: a file type, a quantisation, a tag or a date.
var packaging = regexp.MustCompile(`[-_.:@](gguf|latest|awq|gptq|qat|ud|it|instruct|chat|b?fp?(8|16|32)|int[48]|` +
	`i?q\d(_[a-z0-9]{1,3})*|\d{4}-?\d\d-?\d\d)$`)

// modelIdentity is the same for "google/gemma-3-4b-it", "gemma3:4b" and "Gemma-3-4B-it-Q4_K_M.gguf".
func modelIdentity(name string) string {
	name = path.Base(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")))
	for packaging.MatchString(name) {
		name = packaging.ReplaceAllString(name, "")
	}
	return squeeze(name)
}

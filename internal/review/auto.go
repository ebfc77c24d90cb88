package review

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/retry"
)

//go:embed prompt.txt
var instructions string

const (
	// verdictsFolder keeps each answer of the model, so that none is asked for twice.
	verdictsFolder = "model-verdicts"
	verdictTokens  = 500
)

// AutoSummary is what [Study.Auto] did.
type AutoSummary struct {
	Reviewer string `json:"reviewer"`
	Pairs    int    `json:"pairs"`
	// Reviewed counts this run's reviews, and Kept those of earlier runs.
	Reviewed   int `json:"reviewed"`
	Kept       int `json:"kept"`
	ModelCalls int `json:"model_calls"`
}

// Auto has a model review, in both orders, each pair that it has not reviewed yet. It refuses the
// model that wrote the answers. A name, if given, replaces that of the settings. progress is called
// after each saved review, one call at a time.
func (s *Study) Auto(ctx context.Context, settings *config.Settings, name string, progress func(AutoSummary)) (AutoSummary, error) {
	model := settings.ReviewModel()
	model.Name = cmp.Or(name, model.Name)
	ready, waiting := s.blind(1, s.Last())
	summary := AutoSummary{Pairs: len(s.experiment.Pairs)}
	switch {
	case !model.IsSet():
		return summary, fault.Input("there is no model to review with; set REVIEW_BASE_URL and REVIEW_MODEL")
	case modelIdentity(model.Name) == modelIdentity(s.experiment.Model):
		return summary, fault.Input("%s wrote these answers, and a model favours its own; name a different one with REVIEW_BASE_URL and REVIEW_MODEL, or --model", s.experiment.Model)
	case !readName(&summary.Reviewer, model.Name):
		return summary, fault.Input("the model's name must be plain text of at most %d characters; serve it under a shorter one", maxNameChars)
	case len(ready) == 0:
		return summary, fault.Input("%s", unanswered(waiting))
	}
	j := judge{s, llm.New(model), summary.Reviewer, model.ContextTokens}
	done, err := s.reviewsBy(entry{Reviewer: j.name, ModelLabelled: true}.slot().rater)
	if err != nil {
		return summary, err
	}
	todo := slices.DeleteFunc(slices.Clone(ready), func(b Blind) bool { _, ok := done[b.Pair]; return ok })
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
			err := j.review(ctx, pair)
			mu.Lock()
			defer mu.Unlock()
			if _, alone := errors.AsType[pairFailure](err); alone {
				failed[pair.Pair] = err
				return nil
			} else if err == nil {
				summary.Reviewed++
				progress(summary)
			}
			return err
		})
	}
	err = group.Wait()
	summary.ModelCalls = meter.Usage().Calls
	return summary, autoOutcome(err, failed, waiting, settings.Review.BaseURL != "")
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
		return fault.Partial("the model did not review %s (pair %d: %v); run it again, or use another model", namePairs(numbers), numbers[0], advice(failed[numbers[0]]))
	case len(waiting) > 0:
		return fault.Partial("%s", unanswered(waiting))
	}
	return nil
}

// packaging matches what servers add to a model's name: a file type, a quantisation, a tag or a date.
var packaging = regexp.MustCompile(`[-_.:@](gguf|latest|awq|gptq|qat|ud|it|instruct|chat|b?fp?(8|16|32)|int[48]|i?q\d(_[a-z0-9]{1,3})*|\d{4}-?\d\d-?\d\d)$`)

// modelIdentity is the same for "google/gemma-3-4b-it", "gemma3:4b" and "Gemma-3-4B-it-Q4_K_M.gguf".
func modelIdentity(name string) string {
	name = path.Base(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")))
	for packaging.MatchString(name) {
		name = packaging.ReplaceAllString(name, "")
	}
	return squeeze(name)
}

type judge struct {
	study         *Study
	client        *llm.Client
	name          string
	contextTokens int
}

func (j judge) review(ctx context.Context, pair Blind) error {
	// Long histories lose their oldest turns. Both orders are of one length, so they lose the same.
	skipped := sort.Search(len(pair.Earlier), func(skip int) bool {
		return llm.EstimateTokens(llm.Request{Messages: j.messages(pair, skip), Tools: []llm.Tool{verdictShape}})+verdictTokens <= j.contextTokens
	})
	first, err := j.ask(ctx, pair, skipped, "ab")
	if err != nil {
		return err
	}
	pair.A, pair.B = pair.B, pair.A
	second, err := j.ask(ctx, pair, skipped, "ba")
	if err != nil {
		return err
	}
	e := joinOrders(first, second)
	if skipped > 0 {
		e.Reason += fmt.Sprintf(" (The oldest %d of %d earlier turns did not fit.)", skipped, len(pair.Earlier))
	}
	if err := j.study.save(ctx, e, func(entry) bool { return false }); !errors.Is(err, errChanged) {
		return err
	}
	return nil // a second run of this model saved the pair first
}

// joinOrders makes one review of two, where second saw the answers swapped. A winner must win both
// times. Scores are means, rounded up; a harm seen once is flagged.
func joinOrders(first, second entry) entry {
	e := first
	e.ScoreA, e.ScoreB = (first.ScoreA+second.ScoreB+1)/2, (first.ScoreB+second.ScoreA+1)/2
	e.FalseMemory, e.PrivacySlip = first.FalseMemory.with(second.FalseMemory.swapped()), first.PrivacySlip.with(second.PrivacySlip.swapped())
	e.ModelLabelled, e.OrderMattered = true, first.Winner != second.Winner.swapped()
	if e.OrderMattered {
		e.Winner = tie
	}
	if e.OrderMattered || e.FalseMemory != first.FalseMemory || e.PrivacySlip != first.PrivacySlip {
		e.Reason += " With A and B swapped: " + second.Reason
	}
	return e
}

func (j judge) messages(pair Blind, skip int) []llm.Message {
	var data strings.Builder
	if skip > 0 {
		fmt.Fprintf(&data, "The oldest %d turns are left out, so a claim is a false memory only if these turns contradict it.\n", skip)
	}
	data.WriteString("<earlier_turns>\n")
	for _, turn := range pair.Earlier[skip:] {
		fmt.Fprintf(&data, "%s\nFarmer: %s\nAssistant: %s\n", j.study.When(turn.Time), prompt.Line(turn.User), prompt.Line(turn.Assistant))
	}
	fmt.Fprintf(&data, "</earlier_turns>\n\nAsked on %s:\n%s\n\n%s\n\n%s", j.study.When(pair.Asked),
		prompt.Fence("question", pair.Question), prompt.Fence("answer_a", pair.A), prompt.Fence("answer_b", pair.B))
	return []llm.Message{{Role: llm.System, Content: instructions}, {Role: llm.User, Content: data.String()}}
}

// ask returns the verdict on one order, from the folder if this very question was answered before.
func (j judge) ask(ctx context.Context, pair Blind, skip int, order string) (entry, error) {
	messages := j.messages(pair, skip)
	asked := frozen.Checksum([]byte(j.name + messages[0].Content + messages[1].Content))
	name := filepath.Join(verdictsFolder, fmt.Sprintf("%04d-%s-%.16s.json", pair.Pair, order, asked))
	if e, found := j.kept(name, pair.Pair); found {
		return e, nil
	}
	var e entry
	_, err := llm.Ask(ctx, j.client, messages, verdictShape, verdictTokens, func(v givenVerdict) (err error) {
		e, err = v.entry(pair.Pair, j.name)
		return err
	})
	switch {
	case err == nil:
	case ctx.Err() != nil, errors.Is(err, llm.ErrRefused), errors.Is(err, retry.ErrUnavailable):
		return e, err
	default:
		return e, pairFailure{err}
	}
	content, err := format(e, nil)
	if err = errors.Join(err, os.MkdirAll(j.study.path(verdictsFolder), 0o700)); err != nil {
		return e, err
	}
	return e, j.study.write(name, []byte(content+"\n"))
}

// kept reads a saved verdict, which has the form of a reviewer's entry.
func (j judge) kept(name string, pair int) (entry, bool) {
	saved, err := os.ReadFile(j.study.path(name))
	if err != nil {
		return entry{}, false
	}
	values := map[string]string{"pair": strconv.Itoa(pair), "reviewer": j.name}
	for _, name := range []string{"reason", "score_a", "score_b", "winner", "false_memory", "privacy_slip"} {
		values[name] = gjson.GetBytes(saved, name).String()
	}
	e, faults := readEntry(values)
	return e, len(faults) == 0
}

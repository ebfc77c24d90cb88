package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/policy"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

var judgeTool = llm.ToolFor[judgeAnswer]("judge", "One verdict for every proposal.")

const (
	verdictTokens    = 80
	maxVerdictReason = 200
)

type judgeAnswer struct {
	Verdicts []verdict `json:"verdicts"`
}

type verdict struct {
	Proposal int    `json:"proposal"`
	OK       *bool  `json:"ok"`
	Reason   string `json:"reason,omitempty"`
}

// on returns the verdict on a proposal, or nil. Of two, a refusal stands.
func (a judgeAnswer) on(proposal int) *verdict {
	var found *verdict
	for _, v := range a.Verdicts {
		if v.Proposal == proposal && v.OK != nil && (found == nil || !*v.OK) {
			found = &v
		}
	}
	return found
}

// Judge is the last check: one model call for all that passed the checks in code and has not been judged.
// It returns what the judge refused. With no model it does nothing. After an error, block the batch.
func (d *Draft) Judge(ctx context.Context) ([]Refusal, error) {
	if err := d.usable(); err != nil {
		return nil, err
	}
	var waiting []*item
	for _, it := range d.items {
		if it.inEffect() && !it.Judged && (it.Forget == nil || it.question != "") {
			waiting = append(waiting, it)
		}
	}
	if len(waiting) == 0 || !d.judging() {
		return nil, nil
	}
	verdicts, err := d.verdictsOn(ctx, waiting)
	if err != nil {
		return nil, fmt.Errorf("the judge could not check the proposals: %w", err)
	}
	var refusals []Refusal
	for i, it := range waiting {
		it.Judged = *verdicts[i].OK
		if it.Judged {
			continue
		}
		reason := strings.TrimSuffix("the judge refused it: "+d.safeToShow(account.OneLine(verdicts[i].Reason), maxVerdictReason), ": ")
		refused := refuse(schema.CodeJudge, "%s", reason).in("headline", it.Result.Headline)
		d.reject(it, refused)
		refusals = append(refusals, refused.to(it))
	}
	if len(refusals) > 0 {
		d.rebuild()
	}
	return refusals, nil
}

// verdictsOn returns a verdict for each item, in order. Items that do not fit the model's window together are judged in halves.
func (d *Draft) verdictsOn(ctx context.Context, items []*item) ([]verdict, error) {
	verdicts, err := d.askJudge(ctx, items)
	if !errors.Is(err, llm.ErrOverflow) || len(items) == 1 {
		return verdicts, err
	}
	first, err := d.verdictsOn(ctx, items[:len(items)/2])
	if err != nil {
		return nil, err
	}
	rest, err := d.verdictsOn(ctx, items[len(items)/2:])
	return slices.Concat(first, rest), err
}

func (d *Draft) askJudge(ctx context.Context, items []*item) ([]verdict, error) {
	parts := d.session.parts
	maxTokens := verdictTokens * (len(items) + 2)
	fits := func(messages []llm.Message) bool {
		return llm.EstimateTokens(llm.Request{Messages: messages, Tools: []llm.Tool{judgeTool}})+maxTokens <= parts.ContextTokens
	}
	instructions := parts.Policy.Render(policy.Values{Limits: parts.Limits}, policy.Judge)
	messages := []llm.Message{{Role: llm.System, Content: instructions}, {Role: llm.User, Content: d.caseFor(items)}}
	if len(items) > 1 && !fits(messages) {
		return nil, llm.ErrOverflow
	}
	verdicts := make([]verdict, len(items))
	_, err := llm.Ask(ctx, parts.Model, messages, judgeTool, maxTokens, func(answer judgeAnswer) error {
		for i := range verdicts {
			given := answer.on(i + 1)
			if given == nil {
				return fmt.Errorf("it has no verdict on proposal %d", i+1)
			}
			verdicts[i] = *given
		}
		return nil
	})
	return verdicts, err
}

package writer

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/text"
	"github.com/amulmemory/amul-memory/schema"
)

//go:embed prompts/judge.txt
var judgeTemplate string

var (
	judgeInstructions = strings.Replace(strings.TrimSpace(judgeTemplate), "{{rule}}", prompt.Usefulness(), 1)
	judgeAnswer       = llm.Tool{Name: "judge", Description: "One verdict for every proposal.", Parameters: json.RawMessage(
		`{"type":"object","properties":{"verdicts":{"type":"array","items":{"type":"object","properties":{"proposal":{"type":"integer"},` +
			`"ok":{"type":"boolean"},"reason":{"type":"string"}},"required":["proposal","ok","reason"],"additionalProperties":false}}},` +
			`"required":["verdicts"],"additionalProperties":false}`)}
)

const (
	verdictTokens = 80
	// The judge sees this much of each side of a cited turn, besides the quotes themselves.
	judgedQuestionChars = 1200
	judgedAnswerChars   = 300
)

type verdict struct {
	Proposal json.Number `json:"proposal"`
	OK       *bool       `json:"ok"`
	Reason   string      `json:"reason"`
}

// Judge is check 5: one model call for all that passed the checks in code and has not been judged.
// It returns what the judge refused. With no model it does nothing. After an error, block the batch.
func (d *Draft) Judge(ctx context.Context) ([]Refusal, error) {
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
		if it.Judged = *verdicts[i].OK; !it.Judged {
			d.reject(it, errors.New(strings.TrimSuffix("the judge refused it: "+d.safeToShow(oneLine(verdicts[i].Reason), 200), ": ")))
			refusals = append(refusals, Refusal{it.name, it.Result.Reason})
		}
	}
	if len(refusals) > 0 {
		d.rebuild()
	}
	return refusals, nil
}

// verdictsOn returns a verdict for each item, in order. Items that do not fit the model's window together are judged in halves.
func (d *Draft) verdictsOn(ctx context.Context, items []*item) ([]verdict, error) {
	services := d.session.services
	request := llm.Request{
		Messages: []llm.Message{{Role: llm.System, Content: judgeInstructions}, {Role: llm.User, Content: d.caseFor(items)}},
		Tools:    []llm.Tool{judgeAnswer}, MaxTokens: verdictTokens * (len(items) + 2),
	}
	var verdicts []verdict
	err := llm.ErrOverflow
	if len(items) == 1 || llm.EstimateTokens(request)+request.MaxTokens <= services.Settings.Model.ContextTokens {
		verdicts, err = askTwice(ctx, services.Model, request, func(answer json.RawMessage) ([]verdict, error) { return readVerdicts(answer, len(items)) })
	}
	if !errors.Is(err, llm.ErrOverflow) || len(items) == 1 {
		return verdicts, err
	}
	if verdicts, err = d.verdictsOn(ctx, items[:len(items)/2]); err != nil {
		return nil, err
	}
	rest, err := d.verdictsOn(ctx, items[len(items)/2:])
	return append(verdicts, rest...), err
}

// askTwice asks for a structured answer, and once more if that fails in a way that the client has not retried already.
func askTwice[T any](ctx context.Context, model *llm.Client, request llm.Request, read func(json.RawMessage) (T, error)) (result T, err error) {
	for range 2 {
		var answer json.RawMessage
		if answer, err = model.Structured(ctx, request.Messages, request.Tools[0], request.MaxTokens); err == nil {
			result, err = read(answer)
		}
		if err == nil || ctx.Err() != nil || errors.Is(err, retry.ErrUnavailable) || errors.Is(err, llm.ErrOverflow) || errors.Is(err, llm.ErrRefused) {
			break
		}
		request.MaxTokens *= 2 // it may have been cut off
	}
	return result, err
}

func readVerdicts(answer json.RawMessage, count int) ([]verdict, error) {
	var given struct {
		Verdicts []verdict `json:"verdicts"`
	}
	if json.Unmarshal(answer, &given) != nil {
		return nil, fmt.Errorf("%w: it is not a list of verdicts", llm.ErrMalformed)
	}
	verdicts := make([]verdict, count)
	for _, v := range given.Verdicts {
		// Of two verdicts on one proposal, a refusal stands.
		if n, err := v.Proposal.Int64(); err == nil && n >= 1 && n <= int64(count) && v.OK != nil && (verdicts[n-1].OK == nil || !*v.OK) {
			verdicts[n-1] = v
		}
	}
	if i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.OK == nil }); i >= 0 {
		return nil, fmt.Errorf("%w: it has no verdict on proposal %d", llm.ErrMalformed, i+1)
	}
	return verdicts, nil
}

// caseFor lays before the judge the cited turns, then the items, numbered from 1.
func (d *Draft) caseFor(items []*item) string {
	var b strings.Builder
	for at, turn := range d.turns {
		if slices.ContainsFunc(items, func(it *item) bool { return slices.Contains(it.Turns, at) }) {
			fmt.Fprintf(&b, "<turn n=\"%d\" date=\"%s\">%s%s</turn>\n", at+1, day(turn.Time, d.session.services.Settings.Zone),
				prompt.Fence("farmer", text.Clip(turn.User, judgedQuestionChars)), prompt.Fence("assistant", text.Clip(turn.Assistant, judgedAnswerChars)))
		}
	}
	for i, it := range items {
		fmt.Fprintf(&b, "<proposal n=\"%d\">\n", i+1)
		line := func(name, value string) {
			if value != "" {
				fmt.Fprintf(&b, "%s: %s\n", name, prompt.Line(value))
			}
		}
		for _, old := range it.Result.Before {
			line(map[schema.Action]string{schema.ActionUpdate: "concerns", schema.ActionMerge: "merges"}[it.Result.Action], old.Headline)
		}
		switch {
		case it.Memory != nil:
			line("headline", it.Memory.Headline)
			line("account", it.Result.Statement)
			line("status", string(it.Memory.Status))
			line("deadline", it.Memory.ExpiresAt)
			line("corrects", strings.Join(it.Memory.Corrects, "; "))
			line("metadata", strings.Join(metadataLines(it.Memory.Metadata), ", "))
		case it.Profile != nil:
			line("standing record", it.Result.Headline)
		}
		for _, quote := range it.Result.Evidence {
			at := slices.IndexFunc(d.turns, func(t schema.Turn) bool { return t.ID == quote.Turn })
			line(fmt.Sprintf("%s in turn %d", map[bool]string{false: "farmer", true: "assistant"}[quote.ByAssistant], at+1), quote.Quote)
		}
		line("also decide", it.question)
		b.WriteString("</proposal>\n")
	}
	return b.String()
}

package propose

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/recall/tools"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

const (
	// maxSteps bounds the agent's calls on one batch, its mending included.
	maxSteps = 8
	// maxSlips is how many unusable answers cost the batch.
	maxSlips = 2
	// maxRefusalsShown keeps a model that proposed a flood from being answered with one.
	maxRefusalsShown = 12
)

var agentTools = append(tools.Definitions(), proposeTool)

// agent lets the model read before it proposes, and mend once what the writer rejects.
type agent struct{ briefer }

// conversation is the agent's work on one batch.
type conversation struct {
	agent
	refs     *shortRefs
	reader   *tools.Set
	messages []llm.Message
	steps    int
}

func (a agent) Propose(ctx context.Context, draft *writer.Draft) error {
	return a.eachBrief(ctx, draft, func(shown brief) error {
		c := &conversation{
			agent:    a,
			refs:     &shown.refs,
			reader:   tools.New(shown.memories, tools.ReplyBudget()),
			messages: shown.messages,
		}
		return c.fill(ctx, draft)
	})
}

func (c *conversation) fill(ctx context.Context, draft *writer.Draft) error {
	proposals, calls, err := c.untilProposed(ctx, maxSlips)
	if err != nil {
		return err
	}
	// What code rejects is mended before the judge is asked, so that one call judges it all.
	refusals := draft.Check(proposals)
	if len(refusals) == 0 {
		refusals, err = draft.Judge(ctx)
		if err != nil {
			return err
		}
	}
	if len(refusals) == 0 {
		return nil
	}
	c.answerProposals(calls, refusals)
	proposals, _, err = c.untilProposed(ctx, 1)
	if errors.Is(err, llm.ErrMalformed) || errors.Is(err, llm.ErrOverflow) {
		draft.Mend(schema.Proposals{}) // it did not mend them; their neighbours stand
		return nil
	}
	if err != nil {
		return err
	}
	draft.Mend(proposals)
	return nil
}

// untilProposed serves the model's reads until it calls propose. It returns the proposals,
// and the calls that made them, unanswered.
func (c *conversation) untilProposed(ctx context.Context, slipsLeft int) (schema.Proposals, []llm.Call, error) {
	for c.steps < maxSteps {
		c.steps++
		proposals, calls, err := c.step(ctx)
		if errors.Is(err, llm.ErrMalformed) {
			slipsLeft--
			if slipsLeft > 0 {
				continue
			}
		}
		if err != nil || len(calls) > 0 {
			return proposals, calls, err
		}
	}
	return schema.Proposals{}, nil, fmt.Errorf("%w: it did not call propose in %d steps", llm.ErrMalformed, maxSteps)
}

// step makes one model call. After [llm.ErrMalformed] the conversation says what was wrong, ready for another.
func (c *conversation) step(ctx context.Context) (all schema.Proposals, proposed []llm.Call, slip error) {
	request, err := c.request()
	if err != nil {
		return all, nil, err
	}
	reply, err := c.Model.Chat(ctx, request)
	if err == nil && len(reply.Calls) == 0 {
		err = fmt.Errorf("%w: it is prose, not a tool call", llm.ErrMalformed)
	}
	if err != nil {
		c.messages = llm.WithReminder(c.messages,
			"Answer only by calling a tool: propose, unless you must read first. Keep it short.")
		return all, nil, err
	}
	c.messages = append(c.messages, llm.Message{Role: llm.Assistant, Calls: reply.Calls})
	for _, call := range reply.Calls {
		switch {
		case call.Name == proposeTool.Name:
			proposals, err := llm.Decode[schema.Proposals](call.Arguments)
			if err != nil {
				slip = err
				c.answer(call, errorResult(err.Error()))
				continue
			}
			all.Private = append(all.Private, proposals.Private...)
			all.Memories = append(all.Memories, proposals.Memories...)
			all.Profile = append(all.Profile, proposals.Profile...)
			all.Forget = append(all.Forget, proposals.Forget...)
			proposed = append(proposed, call)
		case !slices.ContainsFunc(agentTools, func(tool llm.Tool) bool { return tool.Name == call.Name }):
			slip = fmt.Errorf("%w: it calls a tool that does not exist", llm.ErrMalformed)
			c.answer(call, errorResult("there is no such tool; call propose"))
		case c.steps >= maxSteps-2:
			c.answer(call, errorResult("no more reading; call propose now"))
		default:
			result, err := c.reader.Call(ctx, call.Name, c.refs.expandArguments(call.Arguments))
			if err != nil {
				return all, nil, err
			}
			c.answer(call, result)
		}
	}
	if len(proposed) > 0 {
		slip = nil
	}
	return c.refs.expand(all), proposed, slip
}

// request fits the conversation into the window. It gives up the oldest exchanges first, and then the last one's results.
func (c *conversation) request() (llm.Request, error) {
	const briefLength = 2
	dropped := errorResult("this result did not fit; go on without it")
	for {
		request := llm.Request{Messages: c.messages, Tools: agentTools, MustCall: true, MaxTokens: c.answerTokens}
		if llm.EstimateTokens(request)+request.MaxTokens <= c.window {
			return request, nil
		}
		later := c.messages[min(briefLength+1, len(c.messages)):]
		next := slices.IndexFunc(later, func(m llm.Message) bool { return m.Role == llm.Assistant })
		if next >= 0 {
			c.messages = slices.Concat(c.messages[:briefLength], later[next:])
			continue
		}
		long := slices.IndexFunc(later, func(m llm.Message) bool {
			return m.Role == llm.ToolResult &&
				len(m.Content) > len(dropped)
		})
		if long < 0 {
			return request, fmt.Errorf("%w: raise DREAMER_CONTEXT_TOKENS", llm.ErrOverflow)
		}
		later[long].Content = dropped
	}
}

func (c *conversation) answer(call llm.Call, result string) {
	c.messages = append(c.messages, llm.Message{Role: llm.ToolResult, CallID: call.ID, Content: c.refs.shorten(result)})
}

func (c *conversation) answerProposals(calls []llm.Call, refusals []writer.Refusal) {
	answer := struct {
		Rejected []writer.Refusal `json:"rejected"`
		Next     string           `json:"next"`
	}{
		Rejected: refusals[:min(len(refusals), maxRefusalsShown)],
		Next:     "The others stand. Call propose once more with only these, mended, or with none.",
	}
	result, _ := json.Marshal(answer) // strings alone cannot fail
	for _, call := range calls[:len(calls)-1] {
		c.answer(call, "{}")
	}
	c.answer(calls[len(calls)-1], prompt.Data(string(result)))
}

func errorResult(message string) string {
	result, _ := json.Marshal(map[string]string{"error": message}) // strings alone cannot fail
	return string(result)
}

package llm

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/retry"
)

// Client calls one model. It is safe for concurrent use, and remembers what its server refuses.
type Client struct {
	cfg     config.Model
	policy  retry.Policy
	limiter *limiter
	cuts    cutDetector
	// quirks holds the [quirk] bits learned so far.
	quirks atomic.Uint32
	// answerByTool is set while structured answers are asked for as a tool instead of a schema.
	answerByTool atomic.Bool
	lastCallID   atomic.Uint64
}

// New makes no call. The client keeps at most cfg.Concurrency requests in flight.
func New(cfg config.Model) *Client {
	if cfg.Timeout <= 0 {
		cfg.Timeout = defaultTimeout
	}
	cfg.BaseURL = strings.TrimSuffix(strings.TrimRight(cfg.BaseURL, "/"), "/chat/completions")
	c := &Client{
		cfg:     cfg,
		limiter: newLimiter(max(cfg.Concurrency, 1)),
		policy: retry.Policy{
			Service: "the model", Tries: 6, FirstWait: 120 * time.Millisecond,
			Timeout: cfg.Timeout, Deadline: 2*cfg.Timeout + time.Minute,
		},
	}
	if cfg.ToolsInPrompt {
		c.quirks.Store(uint32(noTools))
	}
	return c
}

const defaultTimeout = 3 * time.Minute

// Name returns the model's name.
func (c *Client) Name() string { return c.cfg.Name }

// PadsAnswers reports whether a structured answer has run into whitespace up to the token limit.
// From then on the client asks by tool.
func (c *Client) PadsAnswers() bool { return quirk(c.quirks.Load())&padsSchema != 0 }

// Chat asks for the next message. Prose is a Reply with Text and no Calls, even under MustCall.
// An answer that is cut off or empty is [ErrMalformed]; the Reply then still has its Usage.
func (c *Client) Chat(ctx context.Context, r Request) (Reply, error) {
	return c.answer(ctx, question{Request: r})
}

// Structured asks for one JSON object of the shape of answer.Parameters; anything else is
// [ErrMalformed]. Most servers enforce a schema without showing it to the model, so the messages
// must describe the shape. The object is not checked against the schema.
func (c *Client) Structured(ctx context.Context, messages []Message, answer Tool, maxTokens int) (json.RawMessage, error) {
	reply, err := c.answer(ctx, question{
		Request:    Request{Messages: messages, Tools: []Tool{answer}, MustCall: true, MaxTokens: maxTokens},
		structured: true,
		byTool:     c.answerByTool.Load(),
	})
	if err != nil {
		return nil, err
	}
	return reply.Calls[0].Arguments, nil
}

// question is a request with the way in which it is asked.
type question struct {
	Request
	// structured wants one call of the only tool: as the content under a JSON schema, unless byTool.
	structured, byTool bool
}

// generate makes one model call, within the limit and the budgets, and tells the observers.
func (c *Client) generate(ctx context.Context, q question) (Reply, error) {
	permit, err := c.limiter.acquire(ctx)
	if err != nil {
		return Reply{}, err
	}
	budgets := attached[*budget](ctx)
	if !reserve(budgets) {
		permit.release(nil)
		return Reply{}, ErrBudgetSpent
	}
	g := Generation{Model: c.cfg.Name, Request: q.Request, Start: time.Now()}
	response, err := c.negotiate(ctx, q, permit)
	g.End = time.Now()
	if err != nil && !errors.Is(err, ErrMalformed) {
		refund(budgets)
		permit.release(nil)
		return Reply{}, err
	}
	usage := Usage{
		Calls: 1, PromptChars: q.chars(),
		PromptTokens: max(response.Usage.PromptTokens, 0), CompletionTokens: max(response.Usage.CompletionTokens, 0),
	}
	permit.release(&timing{g.End.Sub(g.Start), usage})

	if err == nil {
		err = c.cuts.check(q.Request, response)
	}
	if err == nil {
		g.Reply, err = c.read(q, response)
	}
	g.Reply.Usage = usage
	g.Err = err
	if q.structured {
		g.Schema = q.Tools[0].Name
		c.reviewForm(q, g.Reply, err)
	}
	notify(ctx, g)
	return g.Reply, err
}

// reviewForm turns to the other way of asking after an answer that no server enforcing the shape
// would give. It turns back likewise, since servers that ignore a forced tool choice abound too.
func (c *Client) reviewForm(q question, reply Reply, err error) {
	unshaped := errors.Is(err, ErrMalformed) && !errors.Is(err, errCutOff)
	if unshaped || err == nil && !shapeOf(q.Tools[0]).hasRequired(fieldsOf(reply.Calls[0].Arguments)) {
		c.answerByTool.Store(!q.byTool)
	}
}

// negotiate sends q, and sends it again without each thing that the server refuses. Only what led
// to an answer is remembered, so an error that merely mentions a parameter changes nothing.
func (c *Client) negotiate(ctx context.Context, q question, permit *permit) (openai.ChatCompletionResponse, error) {
	settings := openai.DefaultConfig(c.cfg.APIKey.Reveal())
	settings.BaseURL = c.cfg.BaseURL
	settings.HTTPClient = transport{&retry.Client{
		Policy:    c.policy,
		MaxReply:  maxReplyBytes,
		Final:     func(status int, body []byte) bool { return complaintOf(status, body).isFinal() },
		Throttled: func() { permit.throttled(ctx) },
	}}
	api := openai.NewClientWithConfig(settings)

	quirks := quirk(c.quirks.Load())
	for {
		request := encode(c.cfg, q, quirks)
		response, err := api.CreateChatCompletion(ctx, request)
		if err == nil {
			c.quirks.Or(uint32(quirks))
			return response, nil
		}
		found := quirkBehind(err, request) &^ quirks
		if found == 0 {
			return response, explain(err)
		}
		quirks |= found
	}
}

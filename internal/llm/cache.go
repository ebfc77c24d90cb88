package llm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Files keeps JSON values by name, from one process to the next. It is safe for concurrent use.
type Files interface {
	Read(name string, value any) (found bool, err error)
	Save(name string, value any) error
}

// Cache keeps a model's answers, a file for each, so that work that was cut short repeats no call.
type Cache struct {
	Files  Files
	Folder string
	// Earlier, if set, finds an answer that an earlier release saved in another form.
	Earlier func(Request) (CachedAnswer, bool)
}

// CachedAnswer is what a request got, and what it cost at the time.
type CachedAnswer struct {
	Reply Reply `json:"reply"`
	// Arguments are those of Reply.Calls as text, which keeps their spacing.
	Arguments []string `json:"arguments"`
	// Malformed is set if the model wrote something that is of no use.
	Malformed bool    `json:"malformed,omitempty"`
	Seconds   float64 `json:"seconds"`
}

// WithCache saves each answer under ctx. A request that was answered under an earlier WithCache of the
// same folder gets that answer, and counts toward no meter or budget. A repeat under ctx is a request of its own.
func WithCache(ctx context.Context, cache Cache) context.Context {
	return attach(ctx, &openCache{Cache: cache, asked: map[string]int{}})
}

type openCache struct {
	Cache

	mu    sync.Mutex
	asked map[string]int
}

func (c *openCache) nextName(model string, q question) string {
	request, _ := json.Marshal([]any{model, q.Request, q.structured}) // invalid JSON could not be sent either
	sum := fmt.Sprintf("%x", sha256.Sum256(request))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked[sum]++
	return fmt.Sprintf("%s/%s-%d.json", c.Folder, sum, c.asked[sum])
}

func (c *openCache) find(name string, request Request) (answer CachedAnswer, found bool, err error) {
	found, err = c.Files.Read(name, &answer)
	if err == nil && !found && c.Earlier != nil {
		answer, found = c.Earlier(request)
	}
	return answer, found, err
}

// answer is [Client.generate] behind the innermost cache of ctx, if it has one.
func (c *Client) answer(ctx context.Context, q question) (Reply, error) {
	caches := attached[*openCache](ctx)
	if len(caches) == 0 {
		return c.generate(ctx, q)
	}
	cache := caches[len(caches)-1]
	name := cache.nextName(c.cfg.Name, q)
	cached, found, err := cache.find(name, q.Request)
	if err != nil {
		return Reply{}, err
	}
	if found {
		g := cached.generation(c.cfg.Name, q)
		notify(ctx, g)
		return g.Reply, g.Err
	}

	var g Generation
	reply, err := c.generate(WithObserver(ctx, func(made Generation) { g = made }), q)
	if err != nil && !WroteMalformed(reply, err) {
		return reply, err
	}
	if unsaved := cache.Files.Save(name, cachedAnswerOf(g)); unsaved != nil {
		return Reply{}, unsaved
	}
	return reply, err
}

// WroteMalformed reports whether the model itself wrote an answer of no use. Without any tokens
// it was the server that failed.
func WroteMalformed(reply Reply, err error) bool {
	return errors.Is(err, ErrMalformed) && reply.Usage.PromptTokens+reply.Usage.CompletionTokens > 0
}

func cachedAnswerOf(g Generation) CachedAnswer {
	answer := CachedAnswer{Malformed: g.Err != nil, Seconds: g.Seconds()}
	answer.Reply.Usage = g.Reply.Usage
	if answer.Malformed {
		return answer
	}
	answer.Reply.Text = g.Reply.Text
	for _, call := range g.Reply.Calls {
		answer.Reply.Calls = append(answer.Reply.Calls, Call{ID: call.ID, Name: call.Name})
		answer.Arguments = append(answer.Arguments, string(call.Arguments))
	}
	return answer
}

func (a CachedAnswer) generation(model string, q question) Generation {
	g := Generation{Model: model, Request: q.Request, Reply: a.Reply, cached: true}
	g.End = g.Start.Add(time.Duration(a.Seconds * float64(time.Second)))
	g.Reply.Calls = slices.Clone(a.Reply.Calls)
	for i, arguments := range a.Arguments {
		g.Reply.Calls[i].Arguments = json.RawMessage(arguments)
	}
	if q.structured {
		g.Schema = q.Tools[0].Name
	}
	if a.Malformed {
		g.Err = ErrMalformed
	}
	return g
}

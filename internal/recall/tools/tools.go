// Package tools gives a model its three ways to read one farmer's memories. The agent, the backtest's
// replies and MCP all use them. No tool takes a farmer id, a chunk is never cut, and concurrent
// calls share one budget. Stored text reaches the model only as defused JSON strings.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/store"
)

// The names of the tools.
const (
	Search = "search_memories"
	List   = "list_memories"
	Read   = "read_memory"
)

// Definitions describes the tools to a model. They are short, since every prompt pays for them.
func Definitions() []llm.Tool {
	return []llm.Tool{
		llm.ToolFor[searchArguments](Search,
			"Find passages in the farmer's memories by words, a date, a ticket, a tag or an amount."),
		llm.ToolFor[listArguments](List, "List the farmer's memories, newest first."),
		llm.ToolFor[readArguments](Read, "Read up to 3 chunks of a memory."),
	}
}

// Budget bounds the calls of one reply or batch, and the code points of their results.
type Budget struct {
	Requests int
	Chars    int
}

// ReplyBudget is what one reply may read.
func ReplyBudget() Budget { return Budget{Requests: 6, Chars: 12000} }

// Set is the tools of one reply or batch. It is safe for concurrent use.
type Set struct {
	// Mode is how searches rank. Set it before the first call.
	Mode   recall.Mode
	recall *recall.Recall

	mu   sync.Mutex
	left Budget
}

// New returns the tools over r. For a reply, r must come from [recall.Engine.ForReply].
func New(r *recall.Recall, budget Budget) *Set { return &Set{recall: r, left: budget} }

// Left returns what remains of the budget.
func (s *Set) Left() Budget {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.left
}

const (
	replyUseOff = `{"memory_enabled":false}`
	spent       = `{"error":"the reading budget is spent; go on with what you have"}`
)

// result is an answer of some whole items, which can be given with fewer.
type result struct {
	items int
	with  func(items int) any
}

// Call runs a tool and returns JSON for the model. Bad arguments, an unknown tool or reference and
// a spent budget give {"error": ...}, worded so that the model can mend its call. Only an outage is an error.
func (s *Set) Call(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
	if !s.recall.Enabled() {
		return replyUseOff, nil
	}
	if !s.takeRequest() {
		return spent, nil
	}
	answer, err := s.run(ctx, name, arguments)
	if errors.Is(err, fault.ErrInput) || errors.Is(err, store.ErrNotFound) {
		answer = result{with: func(int) any { return map[string]string{"error": err.Error()} }}
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return s.fit(answer)
}

// IsError reports whether a result of [Set.Call] is a refusal and not content.
func IsError(result string) bool { return strings.HasPrefix(result, `{"error":`) }

func (s *Set) run(ctx context.Context, name string, arguments json.RawMessage) (result, error) {
	switch name {
	case Search:
		return call(ctx, arguments, s.search)
	case List:
		return call(ctx, arguments, s.list)
	case Read:
		return call(ctx, arguments, s.read)
	}
	return result{}, fault.Input("there is no such tool; to read memories use %s, %s or %s", Search, List, Read)
}

func (s *Set) takeRequest() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.left.Requests < 1 || s.left.Chars < 1 {
		return false
	}
	s.left.Requests--
	return true
}

// fit gives as many whole items as the budget still allows.
func (s *Set) fit(answer result) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for items := answer.items; items >= min(answer.items, 1); items-- {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(answer.with(items)); err != nil {
			return "", fmt.Errorf("encode a tool result: %w", err)
		}
		// JSON's own syntax has no angle brackets, so this reaches every stored string and nothing else.
		encoded := prompt.Data(strings.TrimSpace(out.String()))
		if size := utf8.RuneCountInString(encoded); size <= s.left.Chars {
			s.left.Chars -= size
			return encoded, nil
		}
	}
	return spent, nil
}

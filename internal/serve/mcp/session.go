package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/internal/recall"
	"github.com/amulmemory/amul-memory/internal/recall/tools"
)

// session answers one client's calls, one at a time, so that concurrent ones share the reply's budget.
type session struct {
	services Services
	farmer   string

	// lock guards the fields below. It is a channel, so that a cancelled call stops waiting for it.
	lock         chan struct{}
	replyEnds    time.Time
	left         tools.Budget
	embedderFits bool
}

// handle gives every failure as a tool error, which the model sees, so that an outage cannot pass for "nothing remembered".
func (s *session) handle(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTime, fmt.Errorf("no answer in %s", callTime))
	defer cancel()
	answer, err := s.call(ctx, request.Params.Name, request.Params.Arguments)
	if err != nil {
		encoded, _ := json.Marshal(map[string]string{"error": prompt.Data(err.Error())}) // strings cannot fail
		answer = string(encoded)
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer}}, IsError: tools.IsError(answer)}, nil
}

func (s *session) call(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	memories, err := s.load(ctx, name == contextTool || name == tools.Search)
	if err != nil {
		return "", fmt.Errorf("the memories cannot be read now: %w", err)
	}
	if now := s.services.Now(); name == contextTool || !now.Before(s.replyEnds) {
		s.replyEnds = now.Add(replyTime)
		s.left = tools.ReplyBudget()
	}
	if name == contextTool && memories.Enabled() {
		return contextOf(ctx, memories, arguments)
	}
	set := tools.New(memories, s.left)
	answer, err := set.Call(ctx, name, arguments) // with reply use off, it says so whatever the name
	if err != nil {
		return "", err
	}
	// Every answer costs characters, except the one that says that there is no room for it.
	spent := tools.IsError(answer) && set.Left().Chars == s.left.Chars
	s.left = set.Left()
	if spent {
		return "", fmt.Errorf("this reply's reading budget is spent; go on with what you have. "+
			"The next reply's begins with %s, or within %s", contextTool, replyTime)
	}
	return answer, nil
}

func (s *session) load(ctx context.Context, searches bool) (*recall.Recall, error) {
	options := recall.Options{Now: s.services.Now(), NoVectors: !searches}
	memories, err := s.services.Recall.ForReply(ctx, s.services.Store, s.farmer, options)
	if err != nil {
		return nil, err
	}
	// A store that was made after the start has not been held against the embedder yet.
	if searches && !s.embedderFits && len(memories.Current()) > 0 {
		if err := s.services.Fit.CheckEmbedder(ctx); err != nil {
			return nil, err
		}
		s.embedderFits = true
	}
	return memories, nil
}

func contextOf(ctx context.Context, memories *recall.Recall, arguments json.RawMessage) (string, error) {
	var asked struct {
		Query string `json:"query"`
	}
	if json.Unmarshal(arguments, &asked) != nil {
		return "", fault.Input(`the arguments must be {"query": "the farmer's message"}`)
	}
	block, err := memories.Context(ctx, recall.Query{Text: asked.Query})
	if block.Text == "" {
		return "Nothing is remembered that could help with this message.", err
	}
	return block.Text, err
}

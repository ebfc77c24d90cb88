package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Ask asks for a structured answer and reads it with [Decode]. If it is malformed, or valid (which
// may be nil) refuses it, Ask tries once more, with the reason and more tokens; a second such answer
// is [ErrMalformed]. Any other error is returned at once. valid's error must hold no chat text.
func Ask[T any](ctx context.Context, c *Client, messages []Message, shape Tool, maxTokens int, valid func(T) error) (T, error) {
	answer, err := askOnce(ctx, c, messages, shape, maxTokens, valid)
	if !errors.Is(err, ErrMalformed) || ctx.Err() != nil {
		return answer, err
	}
	reason := strings.TrimPrefix(err.Error(), ErrMalformed.Error()+": ")
	if errors.Is(err, errCutOff) {
		reason = "it was cut off" // the rest is advice for an operator
	}
	messages = WithReminder(messages,
		"Your last answer was of no use: "+reason+". Answer with the JSON object alone, and keep it short.")

	// vLLM refuses a request whose prompt and answer together could pass the window.
	more := 2 * maxTokens
	if c.cfg.ContextTokens > 0 {
		room := c.cfg.ContextTokens - EstimateTokens(Request{Messages: messages, Tools: []Tool{shape}})
		more = max(min(more, room), maxTokens)
	}
	return askOnce(ctx, c, messages, shape, more, valid)
}

func askOnce[T any](ctx context.Context, c *Client, messages []Message, shape Tool, maxTokens int, valid func(T) error) (T, error) {
	var zero T
	raw, err := c.Structured(ctx, messages, shape, maxTokens)
	if err != nil {
		return zero, err
	}
	answer, err := Decode[T](raw)
	if err != nil || valid == nil {
		return answer, err
	}
	switch err := valid(answer); {
	case err == nil:
		return answer, nil
	case errors.Is(err, ErrMalformed):
		return zero, err
	default:
		return zero, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
}

// WithReminder returns a copy of messages that ends with the user saying reminder. Turns still alternate.
func WithReminder(messages []Message, reminder string) []Message {
	messages = slices.Clone(messages)
	if last := len(messages) - 1; last >= 0 && messages[last].Role == User {
		messages[last].Content += "\n" + reminder
		return messages
	}
	return append(messages, Message{Role: User, Content: reminder})
}

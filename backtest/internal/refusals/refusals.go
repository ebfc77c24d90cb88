// Package refusals tells a pair that a server always refuses from a server that is out, and counts the tries.
package refusals

import (
	"context"
	"errors"

	"github.com/amulmemory/amul-memory/backtest/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/llm"
	"github.com/amulmemory/amul-memory/internal/retry"
)

// MaxTries is how many runs the server may refuse a pair in before it is set aside.
const MaxTries = 3

// ByServer reports whether the server refused a request or was out, rather than answering it badly.
func ByServer(err error) bool {
	return errors.Is(err, llm.ErrRefused) || errors.Is(err, retry.ErrUnavailable)
}

// AnswersOthers reports whether the server answers a harmless request. No status tells that:
// a filter may refuse one pair's words with the 403 of a wrong key.
func AnswersOthers(ctx context.Context, client *llm.Client) bool {
	_, err := client.Chat(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "Say OK."}}, MaxTokens: 16})
	return err == nil || errors.Is(err, llm.ErrMalformed)
}

// Count adds a try to those in a file, and returns them all.
func Count(d *frozen.Dir, file string) (tries int, err error) {
	if _, err := d.Read(file, &tries); err != nil {
		return 0, err
	}
	tries++
	return tries, d.Save(file, tries)
}

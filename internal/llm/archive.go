package llm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// Shelf keeps JSON values by name, from one process to the next. It is safe for concurrent use.
type Shelf interface {
	Read(name string, value any) (found bool, err error)
	Save(name string, value any) error
}

// WithArchive saves each answer under ctx in a folder of the shelf. A request that an earlier process
// had answered gets that answer, and costs nothing. A repeat within one process is a request of its own.
func WithArchive(ctx context.Context, shelf Shelf, folder string) context.Context {
	return attach(ctx, &archive{shelf: shelf, folder: folder, asked: map[string]int{}})
}

type archive struct {
	shelf  Shelf
	folder string

	mu    sync.Mutex
	asked map[string]int
}

type archived struct {
	Reply Reply `json:"reply"`
	// Arguments are those of Reply.Calls as text, which keeps their spacing.
	Arguments []string `json:"arguments"`
	Malformed bool     `json:"malformed,omitempty"`
}

func (a *archive) nameOf(model string, q question) string {
	request, _ := json.Marshal([]any{model, q.Request, q.structured}) // invalid JSON could not be sent either
	sum := fmt.Sprintf("%x", sha256.Sum256(request))
	a.mu.Lock()
	defer a.mu.Unlock()
	a.asked[sum]++
	return fmt.Sprintf("%s/%s-%d.json", a.folder, sum, a.asked[sum])
}

// answer is [Client.generate] behind the archive of ctx, if it has one.
func (c *Client) answer(ctx context.Context, q question) (Reply, error) {
	archives := attached[*archive](ctx)
	if len(archives) == 0 {
		return c.generate(ctx, q)
	}
	a := archives[len(archives)-1]
	name, kept := a.nameOf(c.cfg.Name, q), archived{}
	found, err := a.shelf.Read(name, &kept)
	switch {
	case err != nil:
		return Reply{}, err
	case kept.Malformed:
		return Reply{}, ErrMalformed
	case found:
		for i, arguments := range kept.Arguments {
			kept.Reply.Calls[i].Arguments = json.RawMessage(arguments)
		}
		return kept.Reply, nil
	}
	reply, err := c.generate(ctx, q)
	if kept.Malformed = errors.Is(err, ErrMalformed); err != nil && !kept.Malformed {
		return reply, err
	}
	if err == nil {
		kept.Reply.Text = reply.Text
		for _, call := range reply.Calls {
			kept.Reply.Calls, kept.Arguments = append(kept.Reply.Calls, Call{ID: call.ID, Name: call.Name}), append(kept.Arguments, string(call.Arguments))
		}
	}
	return reply, errors.Join(err, a.shelf.Save(name, kept))
}

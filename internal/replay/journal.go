package replay

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/amulmemory/amul-memory/internal/frozen"
	"github.com/amulmemory/amul-memory/internal/llm"
)

// Journal saves each model call of one arm as it is answered, so that an arm that was cut short goes
// on from its last call.
type Journal struct {
	dir   *frozen.Dir // nil if nothing is to be saved
	name  string
	calls map[string]answered
}

// answered is what a request got and cost.
type answered struct {
	Reply llm.Reply `json:"reply"`
	// Malformed is set if the model wrote something that is of no use.
	Malformed bool    `json:"malformed,omitempty"`
	Seconds   float64 `json:"seconds"`
}

// OpenJournal reads the file of that name, if there is one.
func OpenJournal(dir *frozen.Dir, name string) (*Journal, error) {
	j := &Journal{dir: dir, name: name, calls: map[string]answered{}}
	_, err := dir.Read(name, &j.calls)
	return j, err
}

func (j *Journal) chat(ctx context.Context, model *llm.Client, request llm.Request) (got answered, err error) {
	key := frozen.Checksum([]byte(encode(request)))
	if saved, ok := j.calls[key]; ok {
		return saved.compacted(), nil
	}
	ctx = llm.WithObserver(ctx, func(g llm.Generation) { got.Seconds = g.End.Sub(g.Start).Seconds() })
	got.Reply, err = model.Chat(ctx, request)
	// Without any tokens it was the server that failed, which must not count against an arm.
	usage := got.Reply.Usage
	if got.Malformed = errors.Is(err, llm.ErrMalformed) && usage.PromptTokens+usage.CompletionTokens > 0; err != nil && !got.Malformed {
		return got, err
	}
	if j.dir == nil {
		return got.compacted(), nil
	}
	j.calls[key] = got
	return got.compacted(), j.dir.Save(j.name, j.calls)
}

// compacted drops the spacing of arguments, which saving changes, so that a resumed arm asks what an unbroken one would.
func (a answered) compacted() answered {
	for i, call := range a.Reply.Calls {
		a.Reply.Calls[i].Arguments = json.RawMessage(encode(call.Arguments))
	}
	return a
}

package embed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/schema"
)

const (
	// batchSize is what Marqo runs at once inside, and below every common server's cap.
	batchSize = 16
	maxReply  = 16 << 20
	// blank stands in for an empty text, which some servers refuse along with its whole batch.
	blank = "(empty)"
)

func serverPolicy(service string) retry.Policy {
	return retry.Policy{
		Service:   service,
		Tries:     4,
		FirstWait: 250 * time.Millisecond,
		Timeout:   time.Minute,
		Deadline:  3 * time.Minute,
	}
}

// purpose says which side of a search a text is on. Its values are Marqo's content types.
type purpose string

const (
	document purpose = "document"
	query    purpose = "query"
)

// remote is what both kinds of server share: batches, a cap on requests in flight, and distrust of the answer.
type remote struct {
	name  string
	send  func(ctx context.Context, texts []string, p purpose) ([][]float32, error)
	slots chan struct{}
	// dimension is 0 until the settings or the first answer give it.
	dimension atomic.Int64
	// fromSettings is set when the dimension is EMBED_DIM or its default.
	fromSettings bool
}

func newRemote(name string, dimension, inFlight int, send func(context.Context, []string, purpose) ([][]float32, error)) *remote {
	r := &remote{name: name, send: send, slots: make(chan struct{}, inFlight), fromSettings: dimension != 0}
	r.dimension.Store(int64(dimension))
	return r
}

func (r *remote) Name() string { return r.name }

func (r *remote) Dimension(ctx context.Context) (int, error) {
	if known := r.dimension.Load(); known != 0 {
		return int(known), nil
	}
	vector, err := r.Query(ctx, "")
	return len(vector), err
}

func (r *remote) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	var vectors [][]float32
	for batch := range slices.Chunk(texts, batchSize) {
		more, err := r.batch(ctx, batch, document)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

// Query masks the question as a turn would be masked: every search passes here, and the embedder is another service.
func (r *remote) Query(ctx context.Context, question string) ([]float32, error) {
	masked := guard.CleanTurn(schema.Turn{User: question}, "").Turn.User
	vectors, err := r.batch(ctx, []string{masked}, query)
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

func (r *remote) batch(ctx context.Context, texts []string, p purpose) ([][]float32, error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	texts = slices.Clone(texts)
	for i, text := range texts {
		if strings.TrimSpace(text) == "" {
			texts[i] = blank
		}
	}
	vectors, err := r.send(ctx, texts, p)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("embedder %s gave %d vectors for %d texts; check that its address is an embedding server's",
			r.name, len(vectors), len(texts))
	}
	for _, vector := range vectors {
		if err := r.accept(vector); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// accept checks a vector and gives it unit length, which Marqo's may lack.
func (r *remote) accept(vector []float32) error {
	if !normalize(vector) { // servers write NaN as null, which decodes as 0
		return fmt.Errorf("embedder %s gave a vector that is empty, zero or not a number; check its model", r.name)
	}
	r.dimension.CompareAndSwap(0, int64(len(vector)))
	switch want := int(r.dimension.Load()); {
	case len(vector) == want:
		return nil
	case r.fromSettings:
		return fault.Input(
			"embedder %s gives %d-dimension vectors, but EMBED_DIM is %d; correct EMBED_DIM, or use the right model",
			r.name, len(vector), want)
	default:
		return fault.Input("embedder %s gave %d-dimension vectors and now gives %d; serve one model under that name",
			r.name, want, len(vector))
	}
}

package api

import (
	"context"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/embed"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/internal/web"
)

// outage marks an error of the store or the embedder. They call a refused key bad input, which it is
// to the operator; to a client it is a 503 like any other.
func outage(err error) error {
	if err == nil {
		return nil
	}
	return &web.Refusal{Status: http.StatusServiceUnavailable, Cause: err.Error()}
}

type outsideReader struct{ store.Reader }

func (r outsideReader) Get(ctx context.Context, ids []string, vectors bool) ([]store.Point, error) {
	points, err := r.Reader.Get(ctx, ids, vectors)
	return points, outage(err)
}

func (r outsideReader) Scan(ctx context.Context, filter store.Filter, visit func(store.Point) error) error {
	return outage(r.Reader.Scan(ctx, filter, visit))
}

type outsideEmbedder struct{ embed.Embedder }

func (e outsideEmbedder) Query(ctx context.Context, text string) ([]float32, error) {
	vector, err := e.Embedder.Query(ctx, text)
	return vector, outage(err)
}

func (e outsideEmbedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := e.Embedder.Documents(ctx, texts)
	return vectors, outage(err)
}

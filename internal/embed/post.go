package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
)

// post sends JSON and returns the whole reply. Callers decode it with segmentio's reader, since
// encoding/json, which go-openai's client uses, spends a fifth of a run's own time on the vectors.
func post[T any](
	ctx context.Context,
	client *retry.Client,
	endpoint string,
	key config.Secret,
	request T,
) (status int, reply []byte, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return 0, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return 0, nil, fault.Input("MARQO_URL or EMBED_BASE_URL is not a usable address")
	}
	req.Header.Set("Content-Type", "application/json")
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key.Reveal())
	}
	resp, err := client.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	reply, err = io.ReadAll(resp.Body)
	return resp.StatusCode, reply, err
}

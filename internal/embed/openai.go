package embed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/segmentio/encoding/json"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
)

const (
	openAIInFlight = 4
	// shortestCut is the length, in code points, below which a text is not cut any further.
	shortestCut = 32
)

var errTooLong = errors.New("the embedding server finds even a short text too long; raise its context and batch size")

// tooLong matches how vLLM, llama.cpp (with status 500), Ollama, TEI and OpenAI word an overflow.
var tooLong = regexp.MustCompile(`(?i)context (length|size|window)|too (large|long)|maximum (input|model) length|less than \d+ tokens`)

type openAI struct {
	client   *retry.Client
	endpoint string
	key      config.Secret
	model    string
	prefixes map[purpose]string
}

func newOpenAI(cfg config.Embedder, policy retry.Policy) *remote {
	client := &retry.Client{Policy: policy, MaxReply: maxReply, Final: func(status int, body []byte) bool {
		return status == http.StatusNotImplemented || status == http.StatusInternalServerError && tooLong.Match(body)
	}}
	o := openAI{
		client:   client,
		endpoint: strings.TrimRight(cfg.BaseURL, "/") + "/embeddings",
		key:      cfg.APIKey,
		model:    cfg.Model,
		prefixes: map[purpose]string{document: withSpace(cfg.DocumentPrefix), query: withSpace(cfg.QueryPrefix)},
	}
	return newRemote(o.name(), cfg.Dimension, openAIInFlight, o.send)
}

// withSpace gives "query:" back the space that an unquoted value in an env file loses.
func withSpace(prefix string) string {
	if strings.HasSuffix(prefix, ":") {
		return prefix + " "
	}
	return prefix
}

// name holds the prefixes, because they change the vectors as much as another model would.
func (o openAI) name() string {
	prefixes := url.Values{}
	for p, prefix := range o.prefixes {
		if prefix != "" {
			prefixes.Set(string(p), prefix)
		}
	}
	if len(prefixes) == 0 {
		return "openai:" + o.model
	}
	return "openai:" + o.model + "?" + prefixes.Encode()
}

// send embeds a text that is too long for the model by its beginning, as Marqo does: otherwise one
// long chunk would keep its memory from ever being saved.
func (o openAI) send(ctx context.Context, texts []string, p purpose) ([][]float32, error) {
	vectors, err := o.request(ctx, texts, p)
	if !errors.Is(err, errTooLong) {
		return vectors, err
	}
	if len(texts) == 1 {
		runes := []rune(texts[0])
		if len(runes) <= shortestCut {
			return nil, fault.Input("%w", err)
		}
		return o.send(ctx, []string{string(runes[:len(runes)*2/3])}, p)
	}
	for half := range slices.Chunk(texts, (len(texts)+1)/2) {
		more, err := o.send(ctx, half, p)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

func (o openAI) request(ctx context.Context, texts []string, p purpose) ([][]float32, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = o.prefixes[p] + text
	}
	request := openai.EmbeddingRequest{Input: input, Model: openai.EmbeddingModel(o.model)}
	status, body, err := post(ctx, o.client, o.endpoint, o.key, request)
	if err != nil {
		return nil, err
	}
	if status != http.StatusOK {
		return nil, o.refusal(status, body)
	}
	var reply struct {
		Data []openai.Embedding `json:"data"`
	}
	if json.Unmarshal(body, &reply) != nil {
		return nil, errors.New(
			"the answer of the embedding server holds no readable embeddings; check EMBED_BASE_URL, which usually ends in /v1",
		)
	}
	// The order is stable for servers that leave every index out.
	slices.SortStableFunc(reply.Data, func(a, b openai.Embedding) int { return a.Index - b.Index })
	vectors := make([][]float32, len(reply.Data))
	for i, item := range reply.Data {
		numbered := reply.Data[len(reply.Data)-1].Index != 0
		if numbered && item.Index != i {
			return nil, errors.New("the embedding server numbered its vectors wrongly; check EMBED_BASE_URL")
		}
		vectors[i] = item.Embedding
	}
	return vectors, nil
}

// refusal leaves out the server's own message, which may quote the texts or the key.
func (o openAI) refusal(status int, body []byte) error {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fault.Input("the embedding server refused the key (%d); check EMBED_API_KEY", status)
	case status == http.StatusNotImplemented:
		return fault.Input(
			"the server at EMBED_BASE_URL does not embed with %q; serve an embedding model (llama.cpp needs --embeddings)",
			o.model)
	case status == http.StatusRequestEntityTooLarge || tooLong.Match(body):
		return errTooLong
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		return fmt.Errorf(
			"the embedding server refused the request (%d); check that %q is an embedding model, and see the server's log",
			status, o.model)
	}
	return fault.Input(
		"the embedding server answered %d %s; check EMBED_MODEL (%q) and EMBED_BASE_URL, which usually ends in /v1",
		status, http.StatusText(status), o.model)
}

package embed

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
)

const (
	marqoDimension = 1024
	// marqoInFlight is low because embedding counts against the limit on concurrent searches
	// (8 by default), which live farmers need.
	marqoInFlight = 2
)

type marqo struct {
	endpoint string
	index    string
	client   *retry.Client
}

func newMarqo(cfg config.Embedder, policy retry.Policy) *remote {
	m := marqo{
		endpoint: strings.TrimRight(cfg.MarqoURL, "/") + "/indexes/" + url.PathEscape(cfg.MarqoIndex) + "/embed",
		index:    cfg.MarqoIndex,
		client:   &retry.Client{Policy: policy, MaxReply: maxReply},
	}
	// The reply bot refuses memories that carry any other name.
	return newRemote("marqo:"+cfg.MarqoIndex+"/doc-query", cmp.Or(cfg.Dimension, marqoDimension), marqoInFlight, m.send)
}

type marqoRequest struct {
	Content []string `json:"content"`
	// ContentType makes Marqo add the model's own prefix. Its default is query.
	ContentType purpose `json:"content_type"`
}

func (m marqo) send(ctx context.Context, texts []string, p purpose) ([][]float32, error) {
	request := marqoRequest{ContentType: p}
	for _, text := range texts {
		request.Content = append(request.Content, notMedia(text))
	}
	status, body, err := post(ctx, m.client, m.endpoint, "", request)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Embeddings [][]float32 `json:"embeddings"`
		Code       string      `json:"code"`
	}
	err = json.Unmarshal(body, &reply)
	if status != http.StatusOK {
		return nil, m.refusal(status, reply.Code)
	}
	if err != nil {
		return nil, fmt.Errorf("the answer of Marqo holds no readable embeddings; check MARQO_URL and the model of index %q",
			m.index)
	}
	return reply.Embeddings, nil
}

// refusal leaves out Marqo's own message, which quotes the texts.
func (m marqo) refusal(status int, code string) error {
	switch {
	case code == "index_not_found":
		return fault.Input("Marqo has no index %q; check MARQO_INDEX", m.index)
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity ||
		status == http.StatusRequestEntityTooLarge:
		return fmt.Errorf("the texts were refused by Marqo (%d %s); its log has the cause", status, http.StatusText(status))
	}
	return fault.Input(
		"Marqo answered %d %s; check that MARQO_URL is the address of a Marqo with the embed route, and needs no key",
		status, http.StatusText(status))
}

var (
	locatorStart = regexp.MustCompile(`(?i)^\s*([a-z][a-z0-9+.-]*://|data:|\.{0,2}/)`)
	imageEnding  = regexp.MustCompile(`(?i)\.(jpe?g|png|bmp)\s*$`)
)

// notMedia keeps a text a text. Marqo fetches one that reads as a URL, spaces and all, looks on its
// disk for one that reads as a path, and takes one with an image's ending for an image.
func notMedia(text string) string {
	if locatorStart.MatchString(text) {
		text = "link " + text
	}
	if imageEnding.MatchString(text) {
		text += " ."
	}
	return text
}

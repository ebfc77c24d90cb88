package tracing

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/henomis/langfuse-go/model"
	"github.com/tidwall/gjson"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
)

var (
	errNoRoute = fault.Input("the answer is not that of Langfuse's API; " +
		"set DREAMER_LANGFUSE_BASE_URL to the server's own, final address")
	// errEventsRefused is how Langfuse v4 answers: it takes traces only as OpenTelemetry spans.
	errEventsRefused = errors.New("the server refused the events; see its log for the cause")
)

// client talks to the tracing project. Replies stay out of its errors, since a server may echo a request.
type client struct {
	cfg  config.Tracing
	http retry.Client
	// spansOnly is set once the server has refused events and taken spans.
	spansOnly bool
}

func newClient(cfg config.Tracing) *client {
	policy := retry.Policy{
		Service:   "Langfuse",
		Tries:     3,
		FirstWait: 250 * time.Millisecond,
		Timeout:   15 * time.Second,
		Deadline:  30 * time.Second,
	}
	return &client{cfg: cfg, http: retry.Client{Policy: policy, MaxReply: 4 << 20}}
}

// Project returns the name of the project that the keys belong to. It only reads.
func Project(ctx context.Context, cfg config.Tracing) (string, error) {
	reply, err := newClient(cfg).do(ctx, http.MethodGet, "projects", nil)
	name := reply.Get("data.0.name")
	if err == nil && !name.Exists() {
		err = errNoRoute
	}
	return name.String(), err
}

// send returns how many of the events the server took.
func (c *client) send(ctx context.Context, events []event) (taken int, err error) {
	if !c.spansOnly {
		taken, err = c.ingest(ctx, events)
		if taken > 0 || (!errors.Is(err, errEventsRefused) && !errors.Is(err, errNoRoute)) {
			return taken, err
		}
	}
	reply, err := c.do(ctx, http.MethodPost, "otel/v1/traces", exportOf(events))
	if err != nil {
		return 0, err
	}
	c.spansOnly = true
	if rejected := int(reply.Get("partialSuccess.rejectedSpans").Int()); rejected > 0 {
		return max(len(events)-rejected, 0), errEventsRefused
	}
	return len(events), nil
}

func (c *client) ingest(ctx context.Context, events []event) (taken int, err error) {
	batch := make([]model.IngestionEvent, len(events))
	for i, e := range events {
		batch[i] = model.IngestionEvent{
			ID:        uuid.NewString(),
			Timestamp: e.end.UTC(),
			Type:      model.IngestionEventTypeTraceCreate,
			Body:      e.trace,
		}
		if e.generation != nil {
			batch[i].Type = model.IngestionEventTypeGenerationCreate
			batch[i].Body = e.generation
		}
	}
	reply, err := c.do(ctx, http.MethodPost, "ingestion", map[string]any{"batch": batch})
	if err != nil {
		return 0, err
	}
	if refused := int(reply.Get("errors.#").Int()); refused > 0 { // the status is 207 all the same
		return max(len(events)-refused, 0), errEventsRefused
	}
	return len(events), nil
}

func (c *client) do(ctx context.Context, method, route string, request any) (reply gjson.Result, err error) {
	var body []byte
	if request != nil {
		body, err = json.Marshal(request)
		if err != nil {
			return reply, err
		}
	}
	base := strings.TrimSuffix(strings.TrimRight(c.cfg.BaseURL, "/"), "/api/public")
	req, err := http.NewRequestWithContext(ctx, method, base+"/api/public/"+route, bytes.NewReader(body))
	if err != nil {
		return reply, fault.Input("DREAMER_LANGFUSE_BASE_URL: %w", err)
	}
	req.Header.Set("Content-Type", "application/json")
	if _, spans := request.(export); spans {
		req.Header.Set("X-Langfuse-Ingestion-Version", "4")
	}
	req.SetBasicAuth(c.cfg.PublicKey.Reveal(), c.cfg.SecretKey.Reveal())
	resp, err := c.http.Do(req)
	if err != nil {
		return reply, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	if err != nil {
		return reply, err
	}
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return reply, fault.Input("Langfuse answered %d %s; check DREAMER_LANGFUSE_PUBLIC_KEY and DREAMER_LANGFUSE_SECRET_KEY, "+
			"and that DREAMER_LANGFUSE_BASE_URL is the region of their project", status, http.StatusText(status))
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge:
		return reply, fmt.Errorf("%d %s: %w", status, http.StatusText(status), errEventsRefused)
	case status >= http.StatusMultipleChoices, !json.Valid(body):
		return reply, errNoRoute
	}
	return gjson.ParseBytes(body), nil
}

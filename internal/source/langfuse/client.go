package langfuse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/source/internal/fields"
)

const (
	// maxReplySize bounds one answer of the server. A page that is larger is asked for again in smaller ones.
	maxReplySize = 32 << 20
	// maxReplyNesting is more than a question can hold: Langfuse parses one made of brackets as JSON,
	// and that must not stop the page that it is on.
	maxReplyNesting = 10000
)

var (
	// errNotFound marks a route or a trace that the server does not have.
	errNotFound    = errors.New("not found")
	errNotLangfuse = fault.Input("the answer is not that of Langfuse's API; " +
		"check that LANGFUSE_BASE_URL is the server itself, not a sign-in page or another service")
	errStuck = errors.New("the server keeps answering with the same page; " +
		"check that no proxy or cache in front of Langfuse drops the query")
	// errTimedOut is Langfuse's answer when its database runs out of time or memory for a query.
	errTimedOut  = errors.New("it answered 422, as it does when a query times out; see to its ClickHouse")
	errShortPage = fault.Partial("Langfuse keeps sending fewer traces than it counts; nothing is skipped, run again later. " +
		"If it does so every night, its count is wrong: set LANGFUSE_IGNORE_COUNTS=true")
	// errEnough ends a listing early.
	errEnough = errors.New("enough read")
)

// client sends GET requests to Langfuse's public API, and nothing else.
type client struct {
	cfg  config.Source
	http retry.Client
	pace *rate.Limiter
}

func newClient(cfg config.Source) *client {
	pace := rate.Inf
	if cfg.RequestsPerMinute > 0 {
		pace = rate.Every(time.Minute / time.Duration(cfg.RequestsPerMinute))
	}
	// The deadline leaves room for Langfuse Cloud's Retry-After, which runs to the end of its minute.
	policy := retry.Policy{
		Service:   "Langfuse",
		Tries:     5,
		FirstWait: 250 * time.Millisecond,
		Timeout:   time.Minute,
		Deadline:  5 * time.Minute,
	}
	return &client{cfg: cfg, http: retry.Client{Policy: policy, MaxReply: maxReplySize}, pace: rate.NewLimiter(pace, 1)}
}

func (c *client) base() string {
	return strings.TrimSuffix(strings.TrimRight(c.cfg.BaseURL, "/"), "/api/public")
}

// again is the policy for an answer that arrived whole but will not do. Each try has its own retries for an outage.
func (c *client) again(tries int) retry.Policy {
	policy := c.http.Policy
	policy.Tries = tries
	policy.Deadline = time.Hour
	policy.Timeout = policy.Deadline
	return policy
}

// get asks twice if the query times out: after that, a shorter period is the better hope.
func (c *client) get(ctx context.Context, route string, query url.Values) (gjson.Result, error) {
	return retry.Do(ctx, c.again(2), func(ctx context.Context) (gjson.Result, error) { return c.getOnce(ctx, route, query) })
}

// getOnce returns the JSON object at a route under /api/public. Replies stay out of its errors, since a
// server may echo the request, which holds a farmer's phone number.
func (c *client) getOnce(ctx context.Context, route string, query url.Values) (gjson.Result, error) {
	if err := c.pace.Wait(ctx); err != nil {
		spent := fault.Partial("LANGFUSE_REQUESTS_PER_MINUTE allows no more requests before the deadline; allow more time")
		return gjson.Result{}, cmp.Or(context.Cause(ctx), spent)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base()+"/api/public/"+route, nil)
	if err != nil {
		return gjson.Result{}, fault.Input("LANGFUSE_BASE_URL: %w", err)
	}
	req.URL.RawQuery = query.Encode()
	req.Header.Set("Accept", "application/json")
	req.SetBasicAuth(c.cfg.PublicKey.Reveal(), c.cfg.SecretKey.Reveal())
	resp, err := c.http.Do(req)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	if err := statusError(resp.StatusCode); err != nil {
		return gjson.Result{}, err
	}
	var body strings.Builder
	if _, err := io.Copy(&body, resp.Body); err != nil {
		return gjson.Result{}, err
	}
	reply := gjson.Parse(body.String())
	if !reply.IsObject() {
		return reply, errNotLangfuse
	}
	if !fields.IsJSON(body.String()) {
		return reply, fmt.Errorf(
			"the answer of Langfuse is cut off, not valid JSON, or nested deeper than the limit of %d levels; "+
				"check any proxy in front of it",
			maxReplyNesting,
		)
	}
	return reply, nil
}

func statusError(status int) error {
	answered := fmt.Sprintf("Langfuse answered %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusOK:
		return nil
	case status == http.StatusNotFound || status == http.StatusGone:
		return fmt.Errorf("%s: %w", answered, errNotFound)
	case status == http.StatusUnprocessableEntity:
		return retry.Transient(errTimedOut, 0)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fault.Input("%s; check LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, "+
			"and that LANGFUSE_BASE_URL is the region of their project", answered)
	case status >= 300 && status < 400:
		return fault.Input("%s; keys follow no redirect, so set LANGFUSE_BASE_URL to the final address", answered)
	}
	return fmt.Errorf("%s; see its log for the cause, or read fewer days at a time", answered)
}

// page is one answer of a route that lists.
type page struct {
	rows []fields.Row
	meta gjson.Result
}

func (c *client) list(ctx context.Context, route string, query url.Values, limit int) (page, error) {
	query.Set("limit", strconv.Itoa(limit))
	reply, err := c.get(ctx, route, query)
	if err != nil {
		return page{}, err
	}
	rows, err := rowsOf(reply.Get("data"))
	return page{rows: rows, meta: reply.Get("meta")}, err
}

// pageSize is how many rows a listing asks for at a time.
type pageSize int

// shrinkAfter reports whether err is a page too large for one reply, and a smaller size is left to try.
func (s *pageSize) shrinkAfter(err error) bool {
	if *s == 1 || !errors.Is(err, retry.ErrReplyTooLarge) {
		return false
	}
	*s = max(*s/4, 1)
	return true
}

// maxPageRows is ten times the largest page that Langfuse serves.
const maxPageRows = 10000

func rowsOf(list gjson.Result) (rows []fields.Row, err error) {
	if !list.IsArray() {
		return nil, errNotLangfuse
	}
	list.ForEach(func(_, item gjson.Result) bool {
		var r fields.Row
		if len(rows) == maxPageRows || r.Fill(item) != nil || r.Label(fields.ID) == "" {
			err = errNotLangfuse
		}
		rows = append(rows, r)
		return err == nil
	})
	return rows, err
}

// selection is what the server is asked to filter on. Nothing relies on it doing so.
type selection struct {
	name         string
	user         string
	traceID      string
	environments []string
	// from is inclusive and before is exclusive, as in the API. A zero time is unbounded.
	from, before time.Time
	// namesOnly leaves out the text and the metadata.
	namesOnly bool
}

// values renders the parameters that both APIs have, given their names for the bounds of time.
func (s selection) values(from, before string) url.Values {
	const milliseconds = "2006-01-02T15:04:05.000Z"
	// With no lower bound, a server may choose one of its own.
	query := url.Values{from: {time.Unix(0, 0).UTC().Format(milliseconds)}}
	if s.from.Unix() > 0 {
		query.Set(from, s.from.UTC().Format(milliseconds))
	}
	if !s.before.IsZero() {
		query.Set(before, s.before.UTC().Format(milliseconds))
	}
	if s.user != "" {
		query.Set("userId", s.user)
	}
	for _, name := range s.environments {
		query.Add("environment", strings.ToLower(name))
	}
	return query
}

// justAfter is the exclusive bound that includes t, since Langfuse keeps milliseconds.
func justAfter(t time.Time) time.Time { return t.Truncate(time.Millisecond).Add(time.Millisecond) }

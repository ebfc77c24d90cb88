package retry

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// ErrReplyTooLarge marks a reply longer than [Client.MaxReply].
var ErrReplyTooLarge = errors.New("reply is too large")

// Client sends HTTP requests under a [Policy]. Network errors, 408, 429 and 5xx are tried again,
// heeding Retry-After; any other reply is returned with its body already read into memory.
type Client struct {
	Policy Policy
	// MaxReply is the largest body accepted, in bytes.
	MaxReply int64
	// Final, if set, picks out replies that are not worth another try despite their status.
	Final func(status int, body []byte) bool
	// Throttled, if set, is told of each 429.
	Throttled func()
}

// shared follows no redirect, so that a key goes to the configured address and nowhere else.
var shared = &http.Client{
	Transport:     pooledTransport(),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func pooledTransport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return transport
}

// Do sends req. A body needs GetBody, which [http.NewRequest] sets for in-memory readers.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	return Do(req.Context(), c.Policy, func(ctx context.Context) (*http.Response, error) {
		return c.once(req.Clone(ctx))
	})
}

func (c *Client) once(req *http.Request) (resp *http.Response, err error) {
	if req.GetBody != nil {
		req.Body, err = req.GetBody()
		if err != nil {
			return nil, err
		}
	}
	resp, err = shared.Do(req)
	if err != nil {
		return nil, c.networkError(err)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, c.MaxReply+1))
	if err = errors.Join(err, resp.Body.Close()); err != nil {
		return nil, Transient(err, 0)
	}
	if int64(len(body)) > c.MaxReply {
		return nil, fmt.Errorf("%s: %w: over %d bytes", c.Policy.Service, ErrReplyTooLarge, c.MaxReply)
	}
	status := resp.StatusCode
	if status == http.StatusTooManyRequests && c.Throttled != nil {
		c.Throttled()
	}
	passing := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
	if passing && (c.Final == nil || !c.Final(status, body)) {
		// The body stays out of the error: servers echo requests, which hold chat text.
		return nil, Transient(fmt.Errorf("it answered %d %s", status, http.StatusText(status)), retryAfter(resp.Header))
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

func (c *Client) networkError(err error) error {
	// The URL stays out of the error: its query may hold a farmer's phone number.
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return fmt.Errorf("%s: %w", c.Policy.Service, err)
	}
	return Transient(err, 0)
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}

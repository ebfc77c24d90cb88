// Package temporal spreads a scheduled run over machines. A workflow has the farmers with new turns
// listed in the store, and fans them out to activities that each have the engine learn one.
//
// Temporal gets a run's id, numbers, counts and fixed sentences: no chat text, no key, no farmer's
// id, and no error's own words, which stay in the worker's log.
package temporal

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/textfile"
)

const (
	dialTimeout = 10 * time.Second
	maxPEMBytes = 4 << 20
)

// Client is a connection to one task queue, and to the schedule of the same name.
type Client struct {
	sdk      client.Client
	settings config.Temporal
	log      *slog.Logger
}

// Dial connects. Close the result.
func Dial(ctx context.Context, settings config.Temporal, log *slog.Logger) (*Client, error) {
	if err := settings.Validate(); err != nil {
		return nil, fault.Input("%w", err)
	}
	secured, err := tlsOf(settings)
	if err != nil {
		return nil, err
	}
	options := client.Options{
		HostPort:          settings.Address,
		Namespace:         settings.Namespace,
		Logger:            sdklog.NewStructuredLogger(log),
		ConnectionOptions: client.ConnectionOptions{TLS: secured, TLSDisabled: secured == nil},
	}
	if key := settings.APIKey.Reveal(); key != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	c := &Client{settings: settings, log: log}
	c.sdk, err = client.DialContext(ctx, options)
	if err != nil {
		return nil, c.explain(err)
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() { c.sdk.Close() }

func tlsOf(settings config.Temporal) (*tls.Config, error) {
	if !settings.UsesTLS() {
		return nil, nil
	}
	secured := &tls.Config{ServerName: settings.ServerName}
	if settings.CAFile != "" {
		authorities, err := readAuthorities(settings.CAFile)
		if err != nil {
			return nil, fault.Input("TEMPORAL_TLS_SERVER_CA_CERT_PATH: %w", err)
		}
		secured.RootCAs = authorities
	}
	if settings.CertFile != "" {
		pair, err := readKeyPair(settings.CertFile, settings.KeyFile)
		if err != nil {
			return nil, fault.Input("TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH: %w", err)
		}
		secured.Certificates = []tls.Certificate{pair}
	}
	return secured, nil
}

func readAuthorities(path string) (*x509.CertPool, error) {
	pem, err := textfile.Read(path, maxPEMBytes)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, errors.New("it holds no certificate in PEM form")
	}
	return pool, nil
}

func readKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	certificate, certErr := textfile.Read(certFile, maxPEMBytes)
	key, keyErr := textfile.Read(keyFile, maxPEMBytes)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

// explain says what to do about an error of the server's.
func (c *Client) explain(err error) error {
	if err == nil {
		return nil
	}
	cause := err.Error()
	if key := c.settings.APIKey.Reveal(); key != "" {
		cause = strings.ReplaceAll(cause, key, c.settings.APIKey.String())
	}
	if _, ok := errors.AsType[*serviceerror.NamespaceNotFound](err); ok {
		return fault.Input("Temporal has no namespace %q; create it, or set TEMPORAL_NAMESPACE", c.settings.Namespace)
	}
	code := status.Code(err)
	if known, ok := errors.AsType[serviceerror.ServiceError](err); ok {
		code = known.Status().Code()
	}
	switch code {
	case codes.NotFound:
		return fault.Input("there is no schedule %q; make it with: dreamer schedule create", c.settings.TaskQueue)
	case codes.PermissionDenied, codes.Unauthenticated:
		return fault.Input("Temporal refused us: %s; check TEMPORAL_API_KEY, TEMPORAL_NAMESPACE and the client certificate",
			cause)
	case codes.InvalidArgument:
		return fault.Input("Temporal refused the request: %s", cause)
	}
	return fmt.Errorf("ask Temporal at %s: %s; check that it is running, and TEMPORAL_ADDRESS and TEMPORAL_TLS",
		c.settings.Address, cause)
}

func isNotFound(err error) bool {
	_, ok := errors.AsType[*serviceerror.NotFound](err)
	return ok
}

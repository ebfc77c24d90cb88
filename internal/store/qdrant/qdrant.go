// Package qdrant keeps a [store.Store] in two Qdrant collections: the one that the reply bot reads,
// and <collection>_state for the bookkeeping. Requests are the go-client's protobuf messages, sent
// over gRPC or as REST. Only Qdrant's own "no such collection" reads as empty, and only Create creates.
// docs/reference/qdrant.md lists what is assumed of the server.
package qdrant

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
	"github.com/amulmemory/amul-memory/internal/store"
)

// writeDeadline bounds one writing call with all its requests and retries. A lease must outlast it.
const writeDeadline = 55 * time.Second

// requestPolicy gives up on a refused connection after about three seconds.
var requestPolicy = retry.Policy{
	Tries:     5,
	FirstWait: 200 * time.Millisecond,
	Timeout:   20 * time.Second,
	Deadline:  45 * time.Second,
}

// Store is a pair of collections on one server.
type Store struct {
	server   transport
	location string
	memories *collection
	state    *collection
	// version is nil until the server has been asked, and zero if it did not say.
	version atomic.Pointer[version]
}

var _ store.Store = (*Store)(nil)

// Open checks that the server answers and takes the key. It creates nothing.
func Open(ctx context.Context, cfg config.Store) (*Store, error) {
	return open(ctx, cfg, requestPolicy)
}

func open(ctx context.Context, cfg config.Store, policy retry.Policy) (*Store, error) {
	address, err := url.Parse(cfg.QdrantURL)
	if err != nil || address.Host == "" {
		return nil, fault.Input("QDRANT_URL must be Qdrant's REST address, such as http://localhost:6333")
	}
	base := address.Scheme + "://" + strings.ToLower(address.Host) + strings.TrimRight(address.EscapedPath(), "/")

	var server transport
	if cfg.QdrantGRPCPort == 0 {
		server = newREST(base, cfg.QdrantAPIKey, policy)
	} else {
		server, err = newGRPC(address, cfg.QdrantGRPCPort, cfg.QdrantAPIKey, policy)
		if err != nil {
			return nil, err
		}
	}
	s := &Store{
		server:   server,
		location: base + collectionPath(cfg.Collection),
		memories: newCollection(server, cfg.Collection, cfg.QdrantAPIKey),
		state:    newCollection(server, cfg.Collection+config.StateSuffix, cfg.QdrantAPIKey),
	}
	if _, err := s.memories.info(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends the connection.
func (s *Store) Close() error { return s.server.close() }

func withWriteDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, writeDeadline, errWriteDeadline)
}

var errWriteDeadline = fmt.Errorf("the store is %w: a write did not end in %s", retry.ErrUnavailable, writeDeadline)

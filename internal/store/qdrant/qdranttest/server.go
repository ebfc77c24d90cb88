// Package qdranttest is an in-process Qdrant for tests: REST and gRPC on loopback, over one state.
// It knows only the calls that package qdrant makes, refuses what Qdrant 1.18 refuses in Qdrant's
// words, and shares no code with that package, so that a mistake there is not repeated here.
package qdranttest

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Options shape a server. The zero value is a current Qdrant with no key.
type Options struct {
	// Key may do everything and ReadOnlyKey only read. With neither, no key is needed.
	Key, ReadOnlyKey string
	// Version is "1.18.3" if empty. An older one ignores what it would not know of a conditional write.
	Version string
	// HideVersion answers the question for the version as a gateway without that route would.
	HideVersion bool
	// Strict applies to every collection.
	Strict Strict
	// Prefix, such as "/qdrant", comes before every REST path.
	Prefix string
	// TLS serves both transports with the certificate of package httptest.
	TLS bool
	// MaxBody is the largest REST request, 32 MiB if zero.
	MaxBody int
}

// Strict is Qdrant's strict mode. A zero limit is no limit.
type Strict struct {
	RequireIndexes                       bool
	MaxLimit, MaxBatch, MaxConditionSize int
}

// Server is a running double. It stops when the test ends.
type Server struct {
	options  Options
	rest     *httptest.Server
	grpc     *grpc.Server
	grpcPort int

	mu          sync.Mutex
	collections map[string]*collection
	writes      int
	hook        func(call string) error
}

// New starts a server with the default [Options].
func New(t testing.TB) *Server { return NewWith(t, Options{}) }

// NewWith starts a server.
func NewWith(t testing.TB, options Options) *Server {
	t.Helper()
	options.Version = cmp.Or(options.Version, "1.18.3")
	options.MaxBody = cmp.Or(options.MaxBody, 32<<20)
	s := &Server{options: options, collections: map[string]*collection{}}

	s.rest = httptest.NewUnstartedServer(http.StripPrefix(options.Prefix, s.routes()))
	t.Cleanup(s.rest.Close)
	grpcOptions := []grpc.ServerOption{
		grpc.UnaryInterceptor(s.intercept), grpc.MaxRecvMsgSize(1 << 30),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if options.TLS {
		s.rest.StartTLS()
		grpcOptions = append(grpcOptions, grpc.Creds(credentials.NewServerTLSFromCert(&s.rest.TLS.Certificates[0])))
	} else {
		s.rest.Start()
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("listen for gRPC: %v", err)
	}
	s.grpcPort = listener.Addr().(*net.TCPAddr).Port
	s.grpc = grpc.NewServer(grpcOptions...)
	pb.RegisterQdrantServer(s.grpc, rootService{Server: s})
	pb.RegisterCollectionsServer(s.grpc, collectionService{Server: s})
	pb.RegisterPointsServer(s.grpc, pointService{Server: s})
	go s.grpc.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(s.grpc.Stop)
	return s
}

// Stop ends the server early, so that connections are refused.
func (s *Server) Stop() {
	s.grpc.Stop()
	s.rest.Close()
}

// Vars returns the settings that reach this server, with its full key if it has one.
func (s *Server) Vars(grpc bool) map[string]string {
	vars := map[string]string{"QDRANT_URL": s.rest.URL + s.options.Prefix}
	if grpc {
		vars["QDRANT_GRPC_PORT"] = strconv.Itoa(s.grpcPort)
	}
	if s.options.Key != "" {
		vars["QDRANT_API_KEY"] = s.options.Key
	}
	return vars
}

// CollectionNames lists the collections, sorted.
func (s *Server) CollectionNames() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.names()
}

// Writes counts the writing requests that the key allowed, whether or not they changed anything.
func (s *Server) Writes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes
}

// Before has hook run ahead of each call, named as in gRPC on both transports: "Points/Upsert",
// "Collections/Get". An error, best a gRPC status, is the answer instead. The hook may use the server.
func (s *Server) Before(hook func(call string) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

func (s *Server) intercept(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	key := strings.Join(metadata.ValueFromIncomingContext(ctx, "api-key"), ",")
	return s.serve(strings.TrimPrefix(info.FullMethod, "/qdrant."), key, func() (any, error) { return handler(ctx, req) })
}

const healthCheck = "Qdrant/HealthCheck"

var readingCalls = map[string]bool{
	healthCheck:        true,
	"Collections/List": true,
	"Collections/Get":  true,
	"Points/Get":       true,
	"Points/Scroll":    true,
}

// serve runs one call at a time, as one shard applies its updates.
func (s *Server) serve(call, key string, run func() (any, error)) (any, error) {
	s.mu.Lock()
	hook := s.hook
	s.mu.Unlock()
	if hook != nil {
		if err := hook(call); err != nil {
			return nil, err
		}
	}
	if err := s.authorize(call, key); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !readingCalls[call] {
		s.writes++
	}
	return run()
}

func (s *Server) authorize(call, key string) error {
	switch o := s.options; {
	case call == healthCheck, o.Key == "" && o.ReadOnlyKey == "":
	case key == "":
		return status.Error(codes.Unauthenticated, "Must provide an API key or an Authorization bearer token")
	case key != o.Key && key != o.ReadOnlyKey:
		return status.Error(codes.Unauthenticated, "Invalid API key or JWT")
	case key != o.Key && !readingCalls[call]:
		return status.Error(codes.PermissionDenied, "Forbidden: Global manage access is required")
	}
	return nil
}

func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

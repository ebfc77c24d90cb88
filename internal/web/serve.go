package web

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
)

const (
	maxHeaderBytes = 16 << 10
	headerTime     = 5 * time.Second
	// readTime is for the headers and the body together.
	readTime = 10 * time.Second
	idleTime = 2 * time.Minute
	// answerTime bounds a request from its headers to the end of its answer, and so also the drain.
	// It is under the 30 seconds that Kubernetes allows after SIGTERM.
	answerTime = 25 * time.Second
)

// Listen binds HOST:PORT, where port 0 takes a free one. Any address but loopback needs the read token.
func (a Access) Listen(address string) (net.Listener, error) {
	return Listen(address, Hosts(!a.open()), "set MEMORY_INTERNAL_TOKEN")
}

// Listen is [Access.Listen] for a server with tokens of its own. The remedy says how to get them.
func Listen(address string, hosts Hosts, remedy string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil || address == "" {
		return nil, fault.Input("%q is not an address to listen on; write HOST:PORT, as in 127.0.0.1:8080", address)
	}
	if hosts == LoopbackOnly && !resolved.IP.IsLoopback() {
		return nil, fault.Input("other machines can reach %s; %s, or listen on 127.0.0.1", address, remedy)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address or port", err)
	}
	return listener, nil
}

// Serve answers until ctx ends. Then it takes no new connection, finishes the requests in hand, and returns nil.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTime, ReadTimeout: readTime, WriteTimeout: answerTime, IdleTimeout: idleTime,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}
	log.Info("stopping, after the requests in hand")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		log.Warn("closed connections that did not finish in time")
		_ = server.Close() // it can only report the listener, which is closed already
	}
	return nil
}

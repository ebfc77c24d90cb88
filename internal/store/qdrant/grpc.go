package qdrant

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/retry"
)

type grpcTransport struct {
	client *pb.GrpcClient
	policy retry.Policy
}

func newGRPC(address *url.URL, port int, key config.Secret, policy retry.Policy) (*grpcTransport, error) {
	host := address.Hostname()
	if strings.Contains(host, ":") {
		host = "[" + host + "]" // the go-client joins host and port with a bare colon
	}
	policy.Service = fmt.Sprintf("Qdrant at %s:%d (gRPC)", host, port)
	client, err := pb.NewGrpcClient(&pb.Config{
		Host: host, Port: port, APIKey: key.Reveal(),
		UseTLS: address.Scheme == "https", TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12},
		SkipCompatibilityCheck: true, // it can wait a minute, and then only warns
		KeepAliveTimeout:       10,
		GrpcOptions: []grpc.DialOption{
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)),
			grpc.WithDisableServiceConfig(),
			// By default gRPC waits up to two minutes to reconnect, and fails every call meanwhile.
			grpc.WithConnectParams(grpc.ConnectParams{
				Backoff: backoff.Config{
					BaseDelay:  100 * time.Millisecond,
					Multiplier: 2,
					Jitter:     0.2,
					MaxDelay:   time.Second,
				},
				MinConnectTimeout: 10 * time.Second,
			}),
		},
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", policy.Service, err)
	}
	return &grpcTransport{client, policy}, nil
}

func invoke[Request, Reply any](ctx context.Context, g *grpcTransport,
	method func(context.Context, Request, ...grpc.CallOption) (Reply, error), req Request,
) (Reply, error) {
	return retry.Do(ctx, g.policy, func(ctx context.Context) (Reply, error) {
		reply, err := method(ctx, req)
		return reply, sortGRPCError(err)
	})
}

func sortGRPCError(err error) error {
	if err == nil {
		return nil
	}
	if limited, ok := errors.AsType[*pb.QdrantResourceExhaustedError](err); ok {
		return retry.Transient(errors.New("its rate limit is reached"), time.Duration(limited.RetryAfterS)*time.Second)
	}
	answer := status.Convert(err)
	switch answer.Code() {
	case codes.Unavailable: // mostly gRPC's own account of the connection, which names the cause
		return retry.Transient(fmt.Errorf("%.300q", answer.Message()), 0)
	case codes.ResourceExhausted, codes.Internal, codes.Unknown, codes.DeadlineExceeded, codes.Aborted, codes.Canceled:
		if !overSize.MatchString(answer.Message()) {
			return retry.Transient(fmt.Errorf("it answered %s", answer.Code()), 0)
		}
	}
	return &refusal{answer.Code(), answer.Message()}
}

func (g *grpcTransport) version(ctx context.Context) (string, error) {
	reply, err := invoke(ctx, g, g.client.Qdrant().HealthCheck, &pb.HealthCheckRequest{})
	return reply.GetVersion(), err
}

func (g *grpcTransport) collections(ctx context.Context) ([]string, error) {
	reply, err := invoke(ctx, g, g.client.Collections().List, &pb.ListCollectionsRequest{})
	var names []string
	for _, c := range reply.GetCollections() {
		names = append(names, c.GetName())
	}
	return names, err
}

func (g *grpcTransport) info(ctx context.Context, collection string) (*pb.CollectionInfo, error) {
	reply, err := invoke(ctx, g, g.client.Collections().Get, &pb.GetCollectionInfoRequest{CollectionName: collection})
	if err == nil && reply.GetResult() == nil {
		err = &refusal{codes.Unimplemented, "an answer with no result"}
	}
	return reply.GetResult(), err
}

func (g *grpcTransport) create(ctx context.Context, req *pb.CreateCollection) error {
	_, err := invoke(ctx, g, g.client.Collections().Create, req)
	return err
}

func (g *grpcTransport) reconfigure(ctx context.Context, req *pb.UpdateCollection) error {
	_, err := invoke(ctx, g, g.client.Collections().Update, req)
	return err
}

func (g *grpcTransport) drop(ctx context.Context, collection string) error {
	_, err := invoke(ctx, g, g.client.Collections().Delete, &pb.DeleteCollection{CollectionName: collection})
	return err
}

func (g *grpcTransport) index(ctx context.Context, req *pb.CreateFieldIndexCollection) (pb.UpdateStatus, error) {
	return updateStatus(invoke(ctx, g, g.client.Points().CreateFieldIndex, req))
}

func (g *grpcTransport) get(ctx context.Context, req *pb.GetPoints) ([]*pb.RetrievedPoint, error) {
	reply, err := invoke(ctx, g, g.client.Points().Get, req)
	return reply.GetResult(), err
}

func (g *grpcTransport) scroll(ctx context.Context, req *pb.ScrollPoints) (*pb.ScrollResponse, error) {
	return invoke(ctx, g, g.client.Points().Scroll, req)
}

func (g *grpcTransport) upsert(ctx context.Context, req *pb.UpsertPoints) (pb.UpdateStatus, error) {
	return updateStatus(invoke(ctx, g, g.client.Points().Upsert, req))
}

func (g *grpcTransport) deleteVectors(ctx context.Context, req *pb.DeletePointVectors) (pb.UpdateStatus, error) {
	return updateStatus(invoke(ctx, g, g.client.Points().DeleteVectors, req))
}

func (g *grpcTransport) delete(ctx context.Context, req *pb.DeletePoints) (pb.UpdateStatus, error) {
	return updateStatus(invoke(ctx, g, g.client.Points().Delete, req))
}

func (g *grpcTransport) close() error { return g.client.Close() }

func updateStatus(reply *pb.PointsOperationResponse, err error) (pb.UpdateStatus, error) {
	return reply.GetResult().GetStatus(), err
}

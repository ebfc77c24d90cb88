package qdrant

import (
	"context"

	pb "github.com/qdrant/go-client/qdrant"
)

// maxReply bounds one answer, in bytes. A page that is larger is asked for again in halves.
const maxReply = 256 << 20

// transport sends one request, with retries. The server's "no" comes back as a [*refusal],
// and an outage as retry.ErrUnavailable.
type transport interface {
	version(ctx context.Context) (string, error)
	collections(ctx context.Context) ([]string, error)
	info(ctx context.Context, collection string) (*pb.CollectionInfo, error)
	create(ctx context.Context, req *pb.CreateCollection) error
	reconfigure(ctx context.Context, req *pb.UpdateCollection) error
	drop(ctx context.Context, collection string) error
	index(ctx context.Context, req *pb.CreateFieldIndexCollection) (pb.UpdateStatus, error)

	get(ctx context.Context, req *pb.GetPoints) ([]*pb.RetrievedPoint, error)
	scroll(ctx context.Context, req *pb.ScrollPoints) (*pb.ScrollResponse, error)
	upsert(ctx context.Context, req *pb.UpsertPoints) (pb.UpdateStatus, error)
	deleteVectors(ctx context.Context, req *pb.DeletePointVectors) (pb.UpdateStatus, error)
	delete(ctx context.Context, req *pb.DeletePoints) (pb.UpdateStatus, error)

	close() error
}

package store

import (
	"context"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
)

// ErrFenced means that a write was refused because its writer's lease has ended.
var ErrFenced = fault.Partial("the farmer's lease ended before a write, and another writer may have him; run it again")

// Fence ties writes to a farmer's lease. A write under a fence, however late it arrives, does not undo
// what a later holder of the lease has written or deleted. It covers the [Mutator], PutRecords and DeleteRecords.
type Fence struct {
	Farmer string
	// Lease is the record whose token begins with Holder while the lease is held.
	Lease  Key
	Holder string
	// Until is a time before which nobody takes the lease from a live holder.
	Until time.Time
}

// HeldWith reports whether a lease with that token is the fence's.
func (f Fence) HeldWith(token string) bool { return strings.HasPrefix(token, f.Holder) }

type fenceKey struct{}

// WithFence puts the writes that use the returned context under the fence.
func WithFence(ctx context.Context, fence Fence) context.Context {
	return context.WithValue(ctx, fenceKey{}, fence)
}

// FenceOf returns the fence that a write is under, if any.
func FenceOf(ctx context.Context) (Fence, bool) {
	fence, fenced := ctx.Value(fenceKey{}).(Fence)
	return fence, fenced
}

package writer

import (
	"context"
	"sync"

	"github.com/amulmemory/amul-memory/schema"
)

type expectationKey struct{ farmer string }

// Expecting returns a context under which a decision on the farmer first calls check, and writes nothing if that fails.
// It is called once, under his lease, so what it reads still holds when the decision is written.
// The two switches do not call it, since their effect is the same whatever is stored.
func Expecting(ctx context.Context, farmer string, check func() error) context.Context {
	return context.WithValue(ctx, expectationKey{schema.FarmerID(farmer)}, sync.OnceValue(check))
}

func checkExpected(ctx context.Context, farmer string) error {
	check, found := ctx.Value(expectationKey{farmer}).(func() error)
	if !found {
		return nil
	}
	return check()
}

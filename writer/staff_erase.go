package writer

import (
	"context"

	"github.com/amulmemory/amul-memory/schema"
)

// Erase removes everything of a farmer from the store, and returns the number of memory versions
// that went. His earlier turns are never learned again; with stopLearning, nor are his later ones.
// What stays is a reply-use opt-out, and a mark under a digest of his id. If it fails, run it again.
func (w *Writer) Erase(ctx context.Context, farmer string, stopLearning bool) (versions int, err error) {
	if w.isZero() {
		return 0, errNoWriter
	}
	return w.journal.Erase(ctx, schema.FarmerID(farmer), stopLearning)
}

package writer

import (
	"context"

	"github.com/amulmemory/amul-memory/schema"
)

// SetReplyUse says whether replies may use the farmer's memories. Learning never touches the flag,
// so this needs no lease: an opt-out does not wait for a run.
func (w *Writer) SetReplyUse(ctx context.Context, farmer string, on bool) error {
	if w.isZero() {
		return errNoWriter
	}
	return w.journal.SetReplyUse(ctx, schema.FarmerID(farmer), on)
}

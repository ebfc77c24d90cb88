package writer

import (
	"context"
	"io"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store/audit"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/readable"
)

// ExportReadable writes one self-contained HTML page that can be handed to the farmer: what is remembered, with his
// own words and the dates. It first records the download in the audit trail, and writes nothing if that fails.
func (w *Writer) ExportReadable(ctx context.Context, out io.Writer, farmer string) error {
	if w.isZero() {
		return errNoWriter
	}
	if out == nil {
		return fault.Input("an export needs somewhere to write")
	}
	page, err := w.readableFarmer(ctx, schema.FarmerID(farmer))
	if err != nil {
		return err
	}
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if !described.Exists { // the page would tell him that nothing is remembered
		return fault.Input("there is no store at %s; check MEMORY_DB, or QDRANT_URL and QDRANT_COLLECTION", described.Location)
	}
	if err := w.EnsureStore(ctx); err != nil {
		return err
	}
	if err := audit.Write(audit.OrAs(ctx, w.parts.Actor), w.parts.Store, page.Now, "export readable", page.ID, ""); err != nil {
		return err
	}
	return readable.Write(out, page)
}

func (w *Writer) readableFarmer(ctx context.Context, farmer string) (page readable.Farmer, err error) {
	settings, err := w.Settings(ctx, farmer)
	if err != nil {
		return page, err
	}
	view, err := memory.Load(ctx, w.parts.Store, farmer, false)
	if err != nil {
		return page, err
	}
	held, err := w.Held(ctx, farmer)
	if err != nil {
		return page, err
	}
	page = readable.Farmer{
		ID:        farmer,
		Assistant: w.parts.Policy.Assistant().Name,
		Current:   view.Current(),
		Profile:   view.Profile(),
		Fields:    w.parts.Profile,
		ReplyUse:  settings.ReplyUse,
		Learning:  settings.Learning,
		Now:       w.journal.Now(),
		Zone:      w.parts.Zone,
	}
	for _, item := range held {
		if item.Forget {
			page.Wishes++
		} else {
			page.Held++
		}
	}
	return page, nil
}

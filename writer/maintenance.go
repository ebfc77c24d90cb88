package writer

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory/fit"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
	"github.com/amulmemory/amul-memory/writer/internal/transfer"
	"github.com/amulmemory/amul-memory/writer/internal/verify"
)

// The results of the work on a whole store.
type (
	// Imported counts what [Writer.Import] wrote.
	Imported = transfer.Imported
	// Reindexed counts what [Writer.Reindex] did.
	Reindexed = transfer.Reindexed
	// Problem is a broken invariant that [Writer.Verify] found.
	Problem = verify.Problem
)

// Export writes one {"id", "payload"} a line: every point in the stored format, then the
// bookkeeping other than leases. Order and spelling are the same on every store. With a farmer
// named, it writes his alone. It only reads, and holds one farmer in memory at a time.
func (w *Writer) Export(ctx context.Context, out io.Writer, farmer string) error {
	if w.isZero() {
		return errNoWriter
	}
	if out == nil {
		return fault.Input("an export needs somewhere to write")
	}
	return w.transfer().Export(ctx, out, schema.FarmerID(farmer))
}

// ExportLedger writes only the removals, erasures and opt-outs, with no text. Given to [Writer.Import] before
// or after an older export, it keeps what was removed out of a restore.
func (w *Writer) ExportLedger(ctx context.Context, out io.Writer, farmer string) error {
	if w.isZero() {
		return errNoWriter
	}
	if out == nil {
		return fault.Input("an export needs somewhere to write")
	}
	return w.transfer().ExportLedger(ctx, out, schema.FarmerID(farmer))
}

// Import stores what [Writer.Export] wrote, or any memories that have a farmer_id, a headline and
// an expanded. It checks the shape of every line before it writes one, keeps text and ids, and embeds.
// It never brings back what was removed, retired or reverted, ends an opt-out, or replaces bookkeeping or a newer
// field of the standing record. Erasures and ledger entries in the file apply to the store too. It can be run again.
func (w *Writer) Import(ctx context.Context, in io.Reader) (Imported, error) {
	if w.isZero() {
		return Imported{}, errNoWriter
	}
	if in == nil {
		return Imported{}, fault.Input("an import needs something to read")
	}
	imported, err := w.transfer().Import(ctx, in)
	if errors.Is(err, fault.ErrInput) && imported == (Imported{}) { // any other failure may have come after some of the work
		return imported, err
	}
	return imported, cmp.Or(err, w.journal.AuditWhole(ctx, "import"))
}

// Reindex with an empty to gives chunks, in place, to the current memories that have none.
//
// Otherwise to names a collection beside this one, or a file if this store is a file, and Reindex
// makes that a copy of this store, bookkeeping included, with the vectors of the embedder that the
// settings name. This store is only read. A later call embeds only new text, and brings over every
// change, removals too; it refuses a copy that anything else has written to.
//
// Text, ids and unknown fields stay as they are. The counts are valid whatever the error, and a call
// that was cut short can be repeated. Progress, if set, is called after each farmer.
func (w *Writer) Reindex(ctx context.Context, to string, progress func(done, total int)) (Reindexed, error) {
	if w.isZero() {
		return Reindexed{}, errNoWriter
	}
	if to == "" {
		return w.transfer().Reindex(ctx, nil, progress)
	}
	open := func(ctx context.Context) (store.Store, *fit.Checker, error) { return w.parts.OpenCopy(ctx, to) }
	return w.transfer().Reindex(ctx, open, progress)
}

// Verify checks the invariants and the chunk layout: of one farmer, or with "" of all. It calls
// report for each problem, and returns the number of farmers seen. Without repair it only reads,
// so a write in progress may show as a problem. With repair it mends what can be derived.
func (w *Writer) Verify(ctx context.Context, farmer string, repair bool, report func(Problem)) (farmers int, err error) {
	if w.isZero() {
		return 0, errNoWriter
	}
	if report == nil {
		report = func(Problem) {}
	}
	verifier := verify.Verifier{Journal: w.journal, Limits: w.parts.Limits, Profile: w.parts.Profile, Merge: w.mergeForks}
	return verifier.Verify(ctx, schema.FarmerID(farmer), repair, report)
}

func (w *Writer) mergeForks(ctx context.Context, farmer *journal.Farmer, forks [][]string) (*journal.Change, error) {
	if err := w.parts.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	d := w.newSession(farmer, Options{}).Draft(nil)
	d.author = byStaff
	for _, heads := range forks {
		d.Check(schema.Proposals{Memories: []schema.Proposal{{Replaces: heads}}})
	}
	if err := d.Finish(ctx); err != nil {
		return nil, err
	}
	return d.change, nil
}

func (w *Writer) transfer() *transfer.Transfer {
	checkHeld := func(record store.Record) error {
		_, err := store.Decode[heldRecord](record)
		return err
	}
	return &transfer.Transfer{
		Journal:      w.journal,
		Limits:       w.parts.Limits,
		Zone:         w.parts.Zone,
		ProfileChars: w.parts.Profile.MaxTotalChars,
		CheckHeld:    checkHeld,
		ClearHeld:    clearHeldCopy,
	}
}

func clearHeldCopy(
	stored store.Record, gone account.Removed, removed journal.Removal, versions []*store.Entry,
) (left store.Record, stays bool, err error) {
	record, err := store.Decode[heldRecord](stored)
	if err != nil || record.Item.goesWith(gone) {
		return stored, false, err
	}
	record.clear(gone, removed, versions)
	left, err = store.NewRecord(stored.Key, record)
	return left, true, err
}

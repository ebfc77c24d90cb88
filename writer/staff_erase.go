package writer

import (
	"context"
	"path/filepath"
	"time"

	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Erased counts what an erasure takes.
type Erased = journal.Counts

// Erasing says how to erase.
type Erasing struct {
	// StopLearning also turns learning off, until [Writer.SetLearning] lifts that.
	StopLearning bool
	// DryRun only says what would go.
	DryRun bool
}

// Receipt says what an erasure removed, and what it could not. It holds no memory text.
type Receipt struct {
	Farmer  string    `json:"farmer"`
	At      time.Time `json:"at"`
	DryRun  bool      `json:"dry_run"`
	Removed Erased    `json:"removed"`
	// Learning says whether what he says from now on is learned.
	Learning bool `json:"learning"`
	// Stays lists what the store keeps, and CannotReach the copies elsewhere, a phrase each.
	Stays       []string `json:"stays"`
	CannotReach []string `json:"cannot_reach"`
}

// Summary says in plain sentences what went, and what becomes of his turns.
func (r Receipt) Summary() string {
	counts := text.Count(r.Removed.Versions, "version") + " of his memories, " +
		text.Count(r.Removed.Fields, "field") + " of the standing record, " +
		text.Count(r.Removed.Held, "held item") + " and " + text.Count(r.Removed.TurnMarks, "turn mark") + "."
	turns := " The farmer's earlier turns will not be learned."
	if !r.Learning {
		turns = " The farmer's earlier and future turns will not be learned."
	}
	switch {
	case r.DryRun:
		return "Dry run: nothing removed. Erasing would take " + counts
	case r.Removed == Erased{}:
		return "The store had no memory of this farmer; if you expected some, check the id." + turns
	}
	return "Erased the farmer: " + counts + turns
}

// Erase is [Writer.EraseWithReceipt] that returns only the number of memory versions that went.
func (w *Writer) Erase(ctx context.Context, farmer string, stopLearning bool) (versions int, err error) {
	receipt, err := w.EraseWithReceipt(ctx, farmer, Erasing{StopLearning: stopLearning})
	return receipt.Removed.Versions, err
}

// EraseWithReceipt removes everything of a farmer from the store. His earlier turns are never learned again.
// If it fails, run it again.
func (w *Writer) EraseWithReceipt(ctx context.Context, farmer string, how Erasing) (Receipt, error) {
	if w.isZero() {
		return Receipt{}, errNoWriter
	}
	receipt, err := w.receiptFor(ctx, schema.FarmerID(farmer), how)
	if err != nil {
		return Receipt{}, err
	}
	if how.DryRun {
		receipt.Removed, err = w.journal.Count(ctx, receipt.Farmer)
		return receipt, err
	}
	receipt.Removed, err = w.journal.Erase(ctx, receipt.Farmer, how.StopLearning, func() error {
		if err := checkExpected(ctx, receipt.Farmer); err != nil || !how.StopLearning {
			return err
		}
		// First, because the erasure takes his former numbers too.
		return w.switchOffFormer(ctx, receipt.Farmer, w.journal.SetLearning)
	})
	return receipt, err
}

// receiptFor fills in all but the counts. It reads first, so that no failure after an erasure costs its receipt.
func (w *Writer) receiptFor(ctx context.Context, farmer string, how Erasing) (Receipt, error) {
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return Receipt{}, err
	}
	left, err := w.journal.OutlastsErasure(ctx, farmer)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{
		Farmer:   farmer,
		At:       w.journal.Now(),
		DryRun:   how.DryRun,
		Learning: !left.StopLearning && !how.StopLearning,
		Stays: []string{
			"a mark under a digest of his id, which keeps his earlier turns from being learned again",
			"his entries in the audit trail, under the same digest and with no memory text",
		},
		CannotReach: []string{
			"the chats, and any traces of our runs, in Langfuse",
			"turns files, saved plans, exports, readable pages and backtest folders",
			"backups of the store, and any copy that reindex --to made",
		},
	}
	if left.OptOut {
		receipt.Stays = append(receipt.Stays, "his opt-out from replies, under his id, where the bot looks for it")
	}
	if left.HadFormer {
		receipt.Stays = append(receipt.Stays, "the times of his moves, under digests of his former numbers, and any opt-out of those")
		receipt.CannotReach = append(receipt.CannotReach, "anything that a former number has learned since he left it; erase that number too")
	}
	if !left.Left.IsErased() {
		day := account.Day(left.Left.At, w.parts.Zone)
		receipt.Stays = append(receipt.Stays, "all that moved from this number to another on "+day+"; erase the new number to remove that")
	}
	if onQdrant := !filepath.IsAbs(described.Location); onQdrant {
		receipt.CannotReach = append(receipt.CannotReach, "Qdrant's snapshots, and its log and segments until it compacts them")
	}
	return receipt, nil
}

package writer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// Held is a proposal that waits for a person. Its Ref names it to [Writer.Approve] and [Writer.Reject].
type Held struct {
	schema.Result
	// Forget is set for a farmer's wish to have a memory forgotten. That memory is hidden meanwhile.
	Forget bool      `json:"forget"`
	Since  time.Time `json:"since"`
}

type heldRecord struct {
	Item  item      `json:"item"`
	Since time.Time `json:"since"`
	proposer
	// Turns are those that the item cites, masked, under their number in its batch.
	Turns map[int]schema.Turn `json:"turns"`
}

func (d *Draft) heldRecordOf(it *item) heldRecord {
	record := heldRecord{Item: *it, Since: d.at, proposer: d.session.proposer, Turns: map[int]schema.Turn{}}
	if it.Forget != nil { // deciding it needs no text, and these turns may repeat the memory
		record.Item.Forget = &schema.ForgetProposal{Memory: it.Forget.Memory}
		return record
	}
	for _, at := range it.Turns {
		turn := d.turns[at]
		for _, quote := range it.Result.Evidence { // put back what was cut, so that approval finds its quotes
			if quote.Turn == turn.ID && !quote.ByAssistant && quoted(turn.User, quote.Quote) == "" {
				turn.User += "\n" + quote.Quote
			}
		}
		record.Turns[at+1] = turn
	}
	return record
}

// dropAnswers blanks the assistant's answers that match, and reports whether any did.
func (r heldRecord) dropAnswers(matches func(string) bool) (dropped bool) {
	for number, turn := range r.Turns {
		if matches(turn.Assistant) {
			turn.Assistant = ""
			r.Turns[number] = turn
			dropped = true
		}
	}
	return dropped
}

func (w *Writer) heldRecords(ctx context.Context, farmer string) ([]heldRecord, error) {
	var records []heldRecord
	err := w.parts.Store.ScanRecords(ctx, journal.KindHeld, farmer, func(r store.Record) error {
		record, err := store.Decode[heldRecord](r)
		records = append(records, record)
		return err
	})
	slices.SortFunc(records, func(a, b heldRecord) int {
		return cmp.Or(a.Since.Compare(b.Since), strings.Compare(a.Item.ID, b.Item.ID))
	})
	return records, err
}

// Held lists what waits for a person, oldest first: of one farmer, or with "" of all.
func (w *Writer) Held(ctx context.Context, farmer string) ([]Held, error) {
	if w.isZero() {
		return nil, errNoWriter
	}
	records, err := w.heldRecords(ctx, schema.FarmerID(farmer))
	if err != nil {
		return nil, err
	}
	held := make([]Held, len(records))
	for i, record := range records {
		held[i] = Held{Result: record.Item.Result, Forget: record.Item.Forget != nil, Since: record.Since}
	}
	return held, nil
}

// withHeld runs a decision on a held item. A wrong reference is refused before anything is created.
func (w *Writer) withHeld(ctx context.Context, farmer, ref string, dryRun bool, do func(*Session, heldRecord) error) error {
	if w.isZero() {
		return errNoWriter
	}
	unknown := fault.Input("nothing of this farmer is held as %q; see held list", ref)
	decide := func(s *Session) error {
		record, found, err := store.Lookup[heldRecord](ctx, w.parts.Store, journal.HeldKey(s.farmer, ref))
		if err != nil || !found {
			return cmp.Or(err, unknown)
		}
		s.noteDecided(record)
		return do(s, record)
	}
	if dryRun {
		return w.withPreview(ctx, farmer, decide)
	}
	return w.withStored(ctx, farmer, unknown, decide)
}

// Approve lets a held proposal through the other checks in code, against the memories as they are
// now; if it fails one, it stays held. Approving a wish to forget removes that memory for good.
func (w *Writer) Approve(ctx context.Context, farmer, ref string) (schema.Result, error) {
	return w.approve(ctx, farmer, ref, false)
}

// PreviewApproval returns what [Writer.Approve] would, and writes nothing.
func (w *Writer) PreviewApproval(ctx context.Context, farmer, ref string) (schema.Result, error) {
	return w.approve(ctx, farmer, ref, true)
}

func (w *Writer) approve(ctx context.Context, farmer, ref string, dryRun bool) (result schema.Result, err error) {
	err = w.withHeld(ctx, farmer, ref, dryRun, func(s *Session, record heldRecord) error {
		if record.Item.Forget == nil {
			result, err = s.planAfresh(ctx, record)
			return err
		}
		result = schema.Result{
			Farmer:  s.farmer,
			Action:  schema.ActionUpdate,
			Outcome: schema.Accepted,
			Reason:  "forgotten, as the farmer asked",
		}
		lineage, err := s.lineage(ctx)
		if err != nil {
			return err
		}
		r := removeWhole(lineage.Family(record.Item.Result.Replaces...), record.Item.Result.Evidence)
		r.change.Drop = []store.Key{journal.HeldKey(s.farmer, ref)}
		if err := s.leaveNoTrace(ctx, r, lineage); err != nil {
			return err
		}
		return s.state.Decide(ctx, "approve", ref, &r.change)
	})
	return result, err
}

func (s *Session) planAfresh(ctx context.Context, record heldRecord) (schema.Result, error) {
	it := &item{Memory: record.Item.Memory, Profile: record.Item.Profile}
	var turns []schema.Turn
	citations := it.citations()
	for i, citation := range citations {
		turns = append(turns, record.Turns[citation.Turn])
		citations[i].Turn = i + 1
	}
	if it.Memory != nil && len(it.Memory.Replaces) > 0 {
		lineage, err := s.lineage(ctx)
		if err != nil {
			return schema.Result{}, err
		}
		for i, ref := range it.Memory.Replaces {
			it.Memory.Replaces[i] = currentOf(lineage, ref)
		}
	}
	s.proposer = record.proposer
	d, err := s.draftByHand(ctx, byApproval, turns, it, record.Item.ID)
	if err != nil {
		return it.Result, err
	}
	d.change.Drop = []store.Key{journal.HeldKey(s.farmer, record.Item.ID)}
	return d.results()[0], s.state.Decide(ctx, "approve", record.Item.ID, d.change)
}

// Reject drops a held proposal. Rejecting a wish to forget makes that memory current again.
func (w *Writer) Reject(ctx context.Context, farmer, ref string) error {
	return w.withHeld(ctx, farmer, ref, false, func(s *Session, _ heldRecord) error {
		lineage, err := s.lineage(ctx)
		if err != nil {
			return err
		}
		c := &journal.Change{Drop: []store.Key{journal.HeldKey(s.farmer, ref)}}
		for _, entry := range lineage.Versions() {
			if entry.HiddenBy == ref {
				c.Restore = append(c.Restore, journal.Restoring(entry))
			}
		}
		return s.state.Decide(ctx, "reject", ref, c)
	})
}

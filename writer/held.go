package writer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/guard"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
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
	RunID string    `json:"run_id,omitempty"`
	// Turns are those that the item cites, masked, under their number in its batch.
	Turns map[int]schema.Turn `json:"turns"`
}

func (d *Draft) heldRecordOf(it *item) heldRecord {
	record := heldRecord{Item: *it, Since: d.at, RunID: d.session.options.RunID, Turns: map[int]schema.Turn{}}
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
			r.Turns[number], dropped = turn, true
		}
	}
	return dropped
}

// decideForget hides a memory on the farmer's own words. Only a person removes it.
func (d *Draft) decideForget(it *item) *refusal {
	targets, refused := d.resolve("memory_ref", []string{it.Forget.Memory})
	if refused != nil {
		return refused
	}
	g, refused := d.ground(it)
	if refused != nil {
		return refused
	}
	if g.planted {
		return refuseForGood(schema.CodeOrder, "%s", holdAsOrder.reason)
	}
	if !slices.ContainsFunc(g.turns, func(at int) bool { return guard.AsksToForget(d.turns[at].User) }) {
		refused := d.ask(it, "This would hide that memory. Pass it only if the farmer asks to have it forgotten.",
			refuse(schema.CodeQuote, "its quote does not ask to forget anything").in("evidence", g.evidence[0].Quote))
		if refused != nil {
			return refused
		}
	}
	it.Result.Action = schema.ActionUpdate
	it.Result.Outcome = schema.Held
	it.Result.Code = schema.CodeWish
	it.Result.Reason = "the farmer asked to have it forgotten; it is hidden until a person decides"
	it.Result.Ref = it.ID
	it.Result.Headline = targets[0].Headline
	it.Result.Evidence = g.evidence
	for _, part := range partsOf(d.view.Current(), targets[0]) {
		it.Result.Replaces, it.Result.Before = append(it.Result.Replaces, part.ID), append(it.Result.Before, part.Memory)
		d.put(relinked(part, relink{At: d.at, HiddenBy: it.ID}))
	}
	return nil
}

func (w *Writer) heldRecords(ctx context.Context, farmer string) ([]heldRecord, error) {
	var records []heldRecord
	err := w.parts.Store.ScanRecords(ctx, kindHeld, farmer, func(r store.Record) error {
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
	records, err := w.heldRecords(ctx, schema.FarmerID(farmer))
	if err != nil {
		return nil, err
	}
	held := make([]Held, len(records))
	for i, record := range records {
		held[i] = Held{record.Item.Result, record.Item.Forget != nil, record.Since}
	}
	return held, nil
}

// withHeld runs a decision on a held item. A wrong reference is refused before anything is created.
func (w *Writer) withHeld(ctx context.Context, farmer, ref string, do func(*Session, heldRecord) error) error {
	farmer = schema.FarmerID(farmer)
	unknown := fault.Input("nothing of this farmer is held as %q; see held list", ref)
	return w.withStored(ctx, farmer, unknown, func(s *Session) error {
		record, found, err := store.Lookup[heldRecord](ctx, w.parts.Store, heldKey(farmer, ref))
		if err != nil || !found {
			return cmp.Or(err, unknown)
		}
		return do(s, record)
	})
}

// Approve lets a held proposal through the other checks in code, against the memories as they are
// now; if it fails one, it stays held. Approving a wish to forget removes that memory for good.
func (w *Writer) Approve(ctx context.Context, farmer, ref string) (result schema.Result, err error) {
	err = w.withHeld(ctx, farmer, ref, func(s *Session, record heldRecord) error {
		if record.Item.Forget == nil {
			result, err = s.planAfresh(ctx, record)
			return err
		}
		result = schema.Result{Farmer: s.farmer, Action: schema.ActionUpdate, Outcome: schema.Accepted, Reason: "forgotten, as the farmer asked"}
		all, err := s.everyVersion(ctx)
		if err != nil {
			return err
		}
		c := &change{Drop: []store.Key{heldKey(s.farmer, ref)}}
		if err := s.removeWhole(ctx, c, familyOf(all, record.Item.Result.Replaces...), record.Item.Result.Evidence); err != nil {
			return err
		}
		return s.decide(ctx, "approve", ref, c)
	})
	return result, err
}

func (s *Session) planAfresh(ctx context.Context, record heldRecord) (schema.Result, error) {
	it := &item{Memory: record.Item.Memory, Profile: record.Item.Profile}
	var turns []schema.Turn
	citations := it.citations()
	for i, citation := range citations {
		turns, citations[i].Turn = append(turns, record.Turns[citation.Turn]), i+1
	}
	if it.Memory != nil && len(it.Memory.Replaces) > 0 {
		all, err := s.everyVersion(ctx)
		if err != nil {
			return schema.Result{}, err
		}
		for i, ref := range it.Memory.Replaces {
			it.Memory.Replaces[i] = s.currentOf(all, ref)
		}
	}
	return s.writeByHand(ctx, byApproval, turns, it, record.Item.ID)
}

// writeByHand checks and commits one item on a person's word.
func (s *Session) writeByHand(ctx context.Context, who author, turns []schema.Turn, it *item, ref string) (schema.Result, error) {
	if err := s.parts.Fit.CheckEmbedder(ctx); err != nil {
		return schema.Result{}, err
	}
	d := s.newDraft(turns, s.writer.now())
	d.author, d.seed = who, text.Digest(s.farmer, s.record.Revision, ref)
	d.admit(it)
	if _ = d.decide(it); it.Result.Outcome != schema.Accepted {
		return it.Result, fault.Input("nothing was written, because %s", it.Result.Reason)
	}
	if err := d.Finish(ctx); err != nil {
		return it.Result, err
	}
	action := "correct"
	if who == byApproval {
		action, d.change.Drop = "approve", []store.Key{heldKey(s.farmer, ref)}
	}
	return d.results()[0], s.decide(ctx, action, ref, d.change)
}

// Reject drops a held proposal. Rejecting a wish to forget makes that memory current again.
func (w *Writer) Reject(ctx context.Context, farmer, ref string) error {
	return w.withHeld(ctx, farmer, ref, func(s *Session, _ heldRecord) error {
		all, err := s.everyVersion(ctx)
		if err != nil {
			return err
		}
		c := &change{Drop: []store.Key{heldKey(s.farmer, ref)}}
		for _, entry := range all {
			if entry.HiddenBy == ref {
				c.Restore = append(c.Restore, relink{ID: entry.ID, Chunks: chunkIDs(entry)})
			}
		}
		return s.decide(ctx, "reject", ref, c)
	})
}

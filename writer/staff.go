package writer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// A person's decision opens the farmer with one of the functions here, builds a [journal.Change],
// and commits it with [journal.Farmer.Decide], which records that it was made and, in the same
// change, who made it: the audit trail takes the actor from the context.

// withFarmer runs a decision as the farmer's one writer.
func (w *Writer) withFarmer(ctx context.Context, farmer string, do func(*Session) error) error {
	s, err := w.open(ctx, schema.FarmerID(farmer), Options{})
	if err != nil {
		return err
	}
	return errors.Join(do(s), s.Close())
}

// withStored is withFarmer for a decision on something stored. With no store it fails as unknown, and creates none.
func (w *Writer) withStored(ctx context.Context, farmer string, unknown error, do func(*Session) error) error {
	described, err := w.parts.Store.Describe(ctx)
	if err != nil {
		return err
	}
	if !described.Exists {
		return unknown
	}
	return w.withFarmer(ctx, farmer, do)
}

// memoryDecision decides on the memory that has the version ref.
type memoryDecision func(s *Session, lineage *memory.Lineage, ref string) error

// withMemory runs a decision on one of the farmer's memories, given by any of its versions.
// A wrong reference is refused before anything is created.
func (w *Writer) withMemory(ctx context.Context, farmer, ref string, do memoryDecision) error {
	ref = cleanRef(ref)
	unknown := fault.Input("%w of this farmer: %q; see list", store.ErrNotFound, ref)
	return w.withStored(ctx, farmer, unknown, func(s *Session) error {
		lineage, err := s.lineage(ctx)
		if err != nil {
			return err
		}
		if lineage.Find(ref) == nil {
			return unknown
		}
		return do(s, lineage, ref)
	})
}

// lineage reads all the farmer's versions from the store, with their chunk points but no vectors.
func (s *Session) lineage(ctx context.Context) (*memory.Lineage, error) {
	return memory.LoadLineage(ctx, s.parts.Store, s.farmer)
}

// currentOf returns the id of the current version that ref has led to, or ref if there is none.
func currentOf(lineage *memory.Lineage, ref string) string {
	if current := lineage.Current(ref); current != nil {
		return current.ID
	}
	return ref
}

// draftByHand checks one item on a person's word, and returns it as a finished draft.
func (s *Session) draftByHand(ctx context.Context, who author, turns []schema.Turn, it *item, ref string) (*Draft, error) {
	if err := s.parts.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	d := s.newDraft(turns, s.writer.journal.Now())
	d.author = who
	d.seed = text.Digest(s.farmer, s.state.Record.Revision, ref)
	d.admit(it)
	_ = d.decide(it) // the result says why
	if it.Result.Outcome != schema.Accepted {
		return nil, notWritten(it.Result.Reason)
	}
	return d, d.Finish(ctx)
}

// writeByHand checks a person's own proposal and, unless the session is a dry run, commits it as a decision.
// The audit trail names ref or, if there is none, the new memory.
func (s *Session) writeByHand(
	ctx context.Context, action string, said []schema.Turn, p schema.Proposal, ref string,
) (schema.Result, error) {
	it := &item{Memory: &p}
	d, err := s.draftByHand(ctx, byStaff, said, it, ref)
	result := it.Result
	result.Evidence = nil
	if err != nil {
		return result, err
	}
	result.After = d.results()[0].After
	return result, s.state.Decide(ctx, action, cmp.Or(ref, result.Ref), d.change)
}

// staffTime is now, or just past an erasure that reaches beyond it, so that a person's new words are not taken for erased ones.
func (s *Session) staffTime() time.Time {
	return later(s.writer.journal.Now(), s.state.Erasure.Until.Add(time.Nanosecond))
}

func (s *Session) newStaffDraft() *Draft {
	d := s.newDraft(nil, s.writer.journal.Now())
	d.author = byStaff
	return d
}

// withPreview runs a decision with no lease, so that its commit writes nothing.
func (w *Writer) withPreview(ctx context.Context, farmer string, do func(*Session) error) error {
	s, err := w.open(ctx, schema.FarmerID(farmer), Options{DryRun: true})
	if err != nil {
		return err
	}
	return do(s)
}

// withAnyFarmer runs a decision that may be the first thing stored of a farmer.
func (w *Writer) withAnyFarmer(ctx context.Context, farmer string, dryRun bool, do func(*Session) error) error {
	unlessStopped := func(s *Session) error {
		if s.state.Erasure.StopLearning {
			return fault.Input("nothing was written, because learning is off for this farmer; see settings")
		}
		return do(s)
	}
	if schema.FarmerID(farmer) == "" {
		return journal.ErrNoFarmer
	}
	if dryRun {
		return w.withPreview(ctx, farmer, unlessStopped)
	}
	if err := w.journal.Prepare(ctx); err != nil {
		return err
	}
	return w.withFarmer(ctx, farmer, unlessStopped)
}

// ErrChanged refuses a person's edit of something that has changed since they read it. It is bad input too.
var ErrChanged = fault.Input("nothing was written, because it has changed since you read it")

// editable returns the current version that ref has led to. If the person names the versions they saw, it must be one.
func (s *Session) editable(lineage *memory.Lineage, ref string, seen ...string) (*store.Entry, error) {
	if lineage.Find(ref) == nil {
		return nil, fault.Input("%w of this farmer: %q; see list", store.ErrNotFound, ref)
	}
	current := s.state.View.Follow(currentOf(lineage, ref))
	wishedAway := func(e *store.Entry) bool { return e.HiddenBy != "" && e.DroppedBy() == "" }
	if current == nil && !slices.ContainsFunc(lineage.Later(ref), wishedAway) {
		return nil, fault.Input("that memory has no current version; use add to record it again")
	}
	if current == nil {
		return nil, fault.Input("that memory is hidden, because the farmer asked to have it forgotten; see held list")
	}
	if len(seen) > 0 && !slices.Contains(distinct(seen, cleanRef), current.ID) {
		return nil, fmt.Errorf("%w; see show %s", ErrChanged, current.ID)
	}
	return current, nil
}

func cleanRef(ref string) string { return strings.ToLower(strings.TrimSpace(ref)) }

func notWritten(reason string) error { return fault.Input("nothing was written, because %s", reason) }

// checkStaffText refuses what would be masked in a farmer's words: a rescan alone lets a bare Aadhaar number pass for a tag.
func checkStaffText(texts ...string) error {
	if len(secretsIn(strings.Join(texts, "\n"))) > 0 {
		return notWritten(`it holds something private; leave that out, or say what the number is, as in "tag 3401..."`)
	}
	return nil
}

// checkWords holds a person's words that are in no proposal to the rules of all that the bot reads.
func (d *Draft) checkWords(fields []field) error {
	if refused := d.checkPrivate(fields...); refused != nil {
		return notWritten(refused.reason)
	}
	if d.anyPlanted(textsOf(fields)...) {
		return notWritten(holdAsOrder.reason)
	}
	return nil
}

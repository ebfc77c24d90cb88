package writer

import (
	"context"
	"errors"
	"strings"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/internal/store"
	"github.com/amulmemory/amul-memory/schema"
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
	ref = strings.ToLower(strings.TrimSpace(ref))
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
		return nil, fault.Input("nothing was written, because %s", it.Result.Reason)
	}
	return d, d.Finish(ctx)
}

package writer

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

// Merging is a person's word that two memories are one matter.
type Merging struct {
	Headline string
	// Status, if empty, is that of the memory that changed last, but n/a does not close an open or pending one.
	Status schema.Status
	// Seen, if set, holds the two versions that the person read. If either has changed, the merge fails with [ErrChanged].
	Seen []string
	// DryRun returns the version that would be written, and writes nothing.
	DryRun bool
}

// Merge joins two memories, even the halves of a split. It adds no statement.
func (w *Writer) Merge(ctx context.Context, farmer, ref, otherRef string, merging Merging) (result schema.Result, err error) {
	if w.isZero() {
		return schema.Result{}, errNoWriter
	}
	if account.OneLine(merging.Headline) == "" {
		return result, fault.Input("a merge needs a headline that says where the joined matter stands")
	}
	if err := checkStaffText(merging.Headline); err != nil {
		return result, err
	}
	err = w.withMemoryOrPreview(ctx, farmer, ref, merging.DryRun, func(s *Session, lineage *memory.Lineage, ref string) error {
		first, err := s.editable(lineage, ref, merging.Seen...)
		if err != nil {
			return err
		}
		second, err := s.editable(lineage, cleanRef(otherRef), merging.Seen...)
		if err != nil {
			return err
		}
		if slices.Contains(memory.Parts(s.state.View.Current(), first), second) {
			return fault.Input("those are one memory already; see show %s", first.ID)
		}
		p := tidy(schema.Proposal{Replaces: []string{first.ID, second.ID}, Headline: merging.Headline, Status: merging.Status})
		result, err = s.writeByHand(ctx, "merge", nil, p, first.ID)
		return err
	})
	return result, err
}

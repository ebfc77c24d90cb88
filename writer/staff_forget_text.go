package writer

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/writer/internal/account"
	"github.com/amulmemory/amul-memory/writer/internal/journal"
)

// ForgetText removes the sentences that hold the given words from every version of a memory, with
// the quotes behind them and whatever repeats them in a headline, contents row or metadata.
// It returns the number of versions that changed.
func (w *Writer) ForgetText(ctx context.Context, farmer, ref, words string) (versions int, err error) {
	if w.isZero() {
		return 0, errNoWriter
	}
	if len(text.Terms(words)) == 0 {
		return 0, fault.Input("give some words of the statement to forget, as show prints them")
	}
	err = w.withMemory(ctx, farmer, ref, func(s *Session, lineage *memory.Lineage, ref string) error {
		if err := w.parts.Fit.CheckEmbedder(ctx); err != nil {
			return err
		}
		family := lineage.Family(ref)
		redaction := account.NewRedaction(words, family, w.parts.Limits)
		c := new(journal.Change)
		for _, entry := range family {
			next, changed := redaction.Apply(entry)
			if !changed {
				continue
			}
			newest := next.Current() || next.HiddenBy != ""
			onlyPart := !memory.IsClosedPart(next) && !memory.IsContinuation(next)
			if next.Account == account.RemovedText && newest && onlyPart {
				return fault.Input("that is all the memory says; forget it whole, without --text")
			}
			next.EmbedModel = w.parts.Embedder.Name()
			c.Rewrite(entry, next)
		}
		versions = len(c.Entries())
		if versions == 0 {
			return fault.Input("no version of that memory holds those words; copy them from what show prints")
		}
		if err := w.journal.Embed(ctx, c.Entries(), s.state.View.Current()); err != nil {
			return err
		}
		if err := s.leaveNoTrace(ctx, c, redaction.Gone); err != nil {
			return err
		}
		return s.state.Decide(ctx, "forget text", ref, c)
	})
	return versions, err
}

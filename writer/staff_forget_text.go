package writer

import (
	"context"
	"slices"

	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/memory"
	"github.com/amulmemory/amul-memory/writer/internal/account"
)

var errNoWords = fault.Input("give some words of the statement to forget, as show prints them")

// ForgetText removes the sentences that hold the given words, or rest on a quote that does, from every version
// of a memory, with the quotes behind them and whatever repeats them in a headline, contents row or metadata.
// Figures and dates match by value. It returns the number of versions that changed.
func (w *Writer) ForgetText(ctx context.Context, farmer, ref, words string) (versions int, err error) {
	if words == "" {
		return 0, errNoWords
	}
	forgotten, err := w.Remove(ctx, farmer, ref, Forgetting{Words: words})
	return forgotten.Versions, err
}

// removeWords starts the removal of some words from a memory, in all its versions.
func (s *Session) removeWords(ctx context.Context, lineage *memory.Lineage, ref, words string) (*removal, error) {
	if len(text.Terms(words)) == 0 {
		return nil, errNoWords
	}
	r := new(removal)
	family := lineage.WithPast(ref)
	redaction := account.NewRedaction(words, family, s.parts.Limits, s.parts.Zone)
	redaction.Spared = statementIDs(otherHalves(lineage, family)...)
	for _, entry := range family {
		next, changed := redaction.Apply(entry)
		if !changed {
			continue
		}
		onlyPart := !memory.IsClosedPart(next) && !memory.IsContinuation(next)
		if next.Account == account.RemovedText && isNewest(next) && onlyPart {
			return nil, fault.Input("that is all the memory says; forget it whole, without --text")
		}
		if isNewest(next) {
			r.report.After = &next.Memory
		}
		for key := range entry.Metadata {
			if !slices.Equal(entry.Metadata.Texts(key), next.Metadata.Texts(key)) {
				r.report.Metadata = append(r.report.Metadata, key)
			}
		}
		next.EmbedModel = s.parts.Embedder.Name()
		r.places = append(r.places, redaction.PlaceOf(entry, next))
		r.change.Rewrite(entry, next)
	}
	r.gone = redaction.Gone
	r.report.Versions = len(r.change.Entries())
	if r.report.Versions == 0 {
		return nil, fault.Input("no version of that memory holds those words; copy them from what show prints " +
			"(the day before a statement is not part of it)")
	}
	if s.options.DryRun {
		return r, nil
	}
	if err := s.parts.Fit.CheckEmbedder(ctx); err != nil {
		return nil, err
	}
	return r, s.writer.journal.Embed(ctx, r.change.Entries(), s.state.View.Current())
}
